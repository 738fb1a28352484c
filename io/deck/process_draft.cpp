#include "io/deck/process_draft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/text/strings.hpp"

namespace tonks {
namespace {

/// The kind of a block, as a value of the key `kind`. Empty for a kind that Tonks does not support.
std::string kind_of(const Block& block) {
  return block.effective ? "effective" : block.kind ? name_in(kCollisionKindNames, *block.kind) : "";
}

std::string without_blanks(std::string text) {
  std::erase(text, ' ');
  return text;
}

void refuse_reaction(const Section& own, const std::vector<std::string>& labels) {
  const std::string wanted = without_blanks(own["reaction"].text());
  const auto longer = std::find_if(labels.begin(), labels.end(), [&](const std::string& label) {
    return without_blanks(label).starts_with(wanted);
  });
  const std::string meant = longer != labels.end() ? *longer : nearest(own["reaction"].text(), labels);
  const bool close = longer != labels.end() || is_typo(wanted, without_blanks(meant));
  own.fail("reaction",
           fmt::format("'cross_sections' has no such process{}{}. {}", own.has("kind") ? " of that kind" : "",
                       own.has("line") ? " at that line" : "",
                       close ? fmt::format("Did you mean '{}'?", meant)
                             : "Without this table, `tonks check` lists the processes."));
}

/// Reads the key `line`. Each entry must be the first line of a block.
std::set<i64> read_block_lines(const Section& own, const std::vector<Draft>& drafts) {
  std::set<i64> starts;
  for (const Draft& draft : drafts) starts.insert({draft.block.line, draft.block.species_line});
  starts.erase(0);
  std::set<i64> lines;
  for (const Entry& item : own["line"].items()) lines.insert(item.integer());
  if (lines.empty() && own.is_valid("line")) own.fail("line", "the list is empty. Give the line of a block.");
  for (const i64 line : lines) {
    if (starts.contains(line) || !own.is_valid("line")) continue;
    own.fail("line", starts.empty() ? "no process here comes from a file. Use 'reaction'."
                                    : fmt::format("no block of this set starts at line {}. The blocks start "
                                                  "at the lines {}.",
                                                  line, fmt::join(starts, ", ")));
  }
  return lines;
}

void review_faults(const Section& section, const std::string& source, Draft& draft, Collisions& collisions) {
  Block& block = draft.block;
  const auto refuse = [&](const std::string& fault) {
    section.fail("cross_sections", fmt::format("{}:{} To run without {}, add {}.", source, fault,
                                               name_of(block), disabling_table(section, block)));
  };
  if (!block.fault.empty()) return refuse(block.fault);
  if ((block.lacks_loss || block.guesses_loss) && draft.own && draft.own->has("threshold")) {
    block.guesses_loss = false;
    block.loss = (*draft.own)["threshold"].real() / kElementaryCharge;
  } else if (block.lacks_loss) {
    refuse(fmt::format(
        "{0}: the block does not give the energy lost in its third line. Give it in a [{1}.process.NAME] of "
        "line = {0} and 'threshold'.",
        block.line, section.path()));
  } else if (draft.own && selects_blocks(*draft.own)) {
    draft.own->forbid({"threshold"}, "'cross_sections' gives the energy lost");
  }
  if (block.disorder.empty()) return;
  if (section.has("sort_rows") && section["sort_rows"].boolean()) {
    collisions.notes.push_back(fmt::format("the rows of {} are sorted by energy", name_of(block)));
  } else {
    refuse(fmt::format("{} Put the rows in rising order, or add sort_rows = true under [{}].", block.disorder,
                       section.path()));
  }
}

/// The name of a block with its first comment, which often tells blocks of one name apart.
std::string with_comment(const Block& block) {
  return name_of(block) + (block.comment.empty() ? "" : fmt::format(" ({})", trim(block.comment, ".")));
}

}  // namespace

std::string name_of(const Block& block) {
  return block.line > 0 ? fmt::format("'{}' of line {}", block.label, block.line)
                        : fmt::format("'{}'", block.label);
}

std::string disabling_table(const Section& section, const Block& block) {
  return fmt::format(
      "a [{}.process.NAME] of {} and enabled = false", section.path(),
      block.line > 0 ? fmt::format("line = {}", block.line) : fmt::format("reaction = \"{}\"", block.label));
}

bool selects_blocks(const Section& own) { return own.has("reaction") || own.has("line"); }

void select_blocks(const Section& own, std::vector<Draft>& drafts) {
  const std::string key = own.has("reaction") ? "reaction" : "line";
  own.forbid({"table", "formula", "rate", "degeneracy"},
             fmt::format("'{}' names a process of 'cross_sections'", key));
  const std::set<i64> lines = own.has("line") ? read_block_lines(own, drafts) : std::set<i64>{};
  const std::string wanted = own.has("reaction") ? without_blanks(own["reaction"].text()) : "";
  const std::string kind = own.has("kind") ? own["kind"].choice() : "";
  std::vector<std::string> labels;
  std::set<std::string> kinds;
  for (Draft& draft : drafts) {
    if (draft.block.target.empty() || (!kind.empty() && kind != kind_of(draft.block))) continue;
    if (own.has("line") && !lines.contains(draft.block.line) && !lines.contains(draft.block.species_line))
      continue;
    labels.push_back(draft.block.label);
    const bool has_alias =
        draft.block.species_line > 0 && without_blanks(draft.block.species_label) == wanted;
    if (own.has("reaction") && without_blanks(draft.block.label) != wanted && !has_alias) continue;
    if (draft.own) own.fail(key, fmt::format("[{}] names it too. Keep one.", draft.own->path()));
    draft.own = own;
    kinds.insert(kind_of(draft.block));
    if (!draft.block.kind) own.forbid({"scale", "threshold"}, "Tonks lacks that kind of process");
  }
  if (kinds.size() > 1 && !own.has("line"))
    own.fail("reaction", "processes of different kinds have that name. Say which one with 'kind'.");
  if (!kinds.empty() || !own.is_valid()) return;
  if (own.has("reaction")) return refuse_reaction(own, labels);
  own.fail("kind", "the block of that line is of another kind. Remove 'kind'.");
}

void keep_usable(const Section& section, const std::string& source, std::vector<Draft>& drafts,
                 Collisions& collisions) {
  std::vector<Draft> usable;
  for (Draft& draft : drafts) {
    const Block& block = draft.block;
    const bool enabled = (!draft.own || !draft.own->has("enabled") || (*draft.own)["enabled"].boolean()) &&
                         !block.switched_off;
    if (enabled && (block.kind || !block.fault.empty())) {
      review_faults(section, source, draft, collisions);
      usable.push_back(std::move(draft));
      continue;
    }
    if (enabled) {
      section.warn("cross_sections",
                   fmt::format("{} is of a kind that Tonks lacks, and is not taken. If you can do without "
                               "it, this warning goes with {}.",
                               name_of(block), disabling_table(section, block)));
    }
    collisions.notes.push_back("left out: " + name_of(block));
  }
  drafts = std::move(usable);
}

void review_duplicates(const Section& section, const std::vector<Draft>& drafts, Collisions& collisions) {
  std::vector<std::string> elastic;
  std::map<std::string, std::vector<i64>> lines;
  std::map<std::pair<std::string, double>, const Block*> ionizations;
  for (const Draft& draft : drafts) {
    const Block& block = draft.block;
    if (block.kind == CollisionKind::elastic)
      elastic.push_back((block.effective ? "the effective " : "the elastic ") + with_comment(block));
    if (block.line == 0) continue;
    lines[fmt::format("{} '{}'", kind_of(block), block.label)].push_back(block.line);
    // Databases split excitations and attachments into parts of one name. They do not split an ionization.
    if (block.kind != CollisionKind::ionization) continue;
    if (const auto [first, is_new] = ionizations.try_emplace({block.label, block.loss}, &block); !is_new) {
      section.warn(
          "cross_sections",
          fmt::format("{} and {} are both taken, so the ionization may count twice. Leave out one of "
                      "them, for example with {}.",
                      with_comment(*first->second), with_comment(block), disabling_table(section, block)));
    }
  }
  for (const auto& [name, starts] : lines) {
    if (starts.size() > 1)
      collisions.notes.push_back(fmt::format("the {} is at the lines {}", name, fmt::join(starts, ", ")));
  }
  if (elastic.size() > 1) {
    section.fail("",
                 fmt::format("there are {} sets for one gas, or a cross section that would count twice: {}. "
                             "Keep the one for momentum transfer. Leave out the others with a "
                             "[{}.process.NAME] of line = [their lines] and enabled = false.",
                             elastic.size(), fmt::join(elastic, ", "), section.path()));
  }
  if (elastic.empty() && !drafts.empty() && collisions.of_electrons && section.has("cross_sections"))
    section.warn("",
                 "there is no elastic process, so the electrons are hardly scattered. Take a complete set.");
}

}  // namespace tonks
