#include "io/data/lxcat.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/constants.hpp"
#include "io/data/curve_file.hpp"
#include "io/text/csv.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

/// If the line is a keyword such as ELASTIC, returns an empty block of this kind.
std::optional<Block> block_of_keyword(std::string_view line) {
  const std::string word = lower_case(line.substr(0, 16));
  if (word == "elastic") return Block{.kind = CollisionKind::elastic};
  if (word == "effective" || word == "momentum")
    return Block{.kind = CollisionKind::elastic, .effective = true};
  if (word == "excitation") return Block{.kind = CollisionKind::excitation};
  if (word == "ionization" || word == "ionisation") return Block{.kind = CollisionKind::ionization};
  if (word == "attachment") return Block{.kind = CollisionKind::attachment};
  if (line == "ROTATION") return Block{};
  return std::nullopt;
}

bool is_rule(std::string_view line) { return line.starts_with("-----"); }

std::optional<double> first_number(std::string_view text) {
  text = trim(text);
  return parse_number(trim(text.substr(0, text.find_first_of(" \t/")), ","));
}

/// Reads a parameter from a line such as "PARAM.:  Mi = 4.0026, Mi/M = 1".
std::optional<double> parameter(std::string_view line, const std::string& name) {
  const std::size_t at = line.find(" " + name + " =");
  return at == std::string_view::npos ? std::nullopt : first_number(line.substr(at + name.size() + 3));
}

bool is_row(std::string_view line) {
  Cells cells;
  split_cells(line, separator_of(line), cells);
  return cells.size() == 2 && parse_number(cells[0]) && parse_number(cells[1]);
}

std::string_view needed_line(Lines& lines, const Block& block) {
  const std::optional<std::string_view> line = lines.next();
  if (!line || block_of_keyword(*line))
    throw ValueError(fmt::format(
        "the block of line {} breaks off. Its table ends with a line of dashes; download the file again.",
        block.line));
  return *line;
}

/// Reads the two lines after a keyword: the reaction, and the mass ratio or the energy loss. An attachment
/// has only the first line.
void read_heading(Lines& lines, Block& block) {
  const std::string_view names = needed_line(lines, block);
  block.label = names;
  block.reversible = names.find("<->") != std::string_view::npos;
  block.target = trim(names.substr(0, names.find(block.reversible ? "<->" : "->")));
  if (block.target.empty() || is_rule(names))
    throw ValueError("the line after the keyword must name the gas.");
  if (!block.kind || block.kind == CollisionKind::attachment) return;
  const std::string_view third = needed_line(lines, block);
  const std::optional<double> number = first_number(third);
  const bool elastic = block.kind == CollisionKind::elastic;
  if (!number || (*number < 0 && block.kind != CollisionKind::excitation))
    throw ValueError(fmt::format("'{}' should be {}.", shown(third),
                                 elastic ? "the ratio of the masses" : "the energy lost, in eV"));
  if (!elastic) block.loss = *number;
  if (elastic && *number > 0) block.target_mass = kElectronMass / *number;
}

/// Starts a block that has no keyword, from a line such as "SPECIES: He^+ / He".
Block block_of_species(std::string_view line) {
  line.remove_prefix(std::string_view("SPECIES:").size());
  const std::size_t slash = line.find('/');
  if (slash == std::string_view::npos) throw ValueError("this line should read SPECIES: projectile / gas.");
  Block block{.ion = std::string(trim(line.substr(0, slash))),
              .target = std::string(trim(line.substr(slash + 1))),
              .label = std::string(trim(line))};
  if (lower_case(block.ion) == "e") block.ion.clear();
  return block;
}

void read_comment(std::string_view line, Block& block) {
  const std::string text = lower_case(line);
  if (line.starts_with("PROCESS:") && !block.kind) {
    const std::string kind(trim(std::string_view(text).substr(text.find_last_of(",:") + 1)));
    if (kind.starts_with("backscat")) block.kind = CollisionKind::backward;
    if (kind == "isotropic") block.kind = CollisionKind::isotropic;
    if (kind == "charge exchange" || kind == "charge transfer") block.kind = CollisionKind::charge_exchange;
    if (block.ion.empty()) block.kind.reset();
    block.label += ", " + kind;
  } else if (line.starts_with("PARAM.:")) {
    block.stated_loss = parameter(line, "E");
    block.ion_mass = parameter(line, "Mi").value_or(0) * kAtomicMass;
    if (const double ratio = parameter(line, "Mi/M").value_or(0); ratio > 0)
      block.target_mass = block.ion_mass / ratio;
  } else if (line.starts_with("TIMES_N:")) {
    block.three_body = true;
  } else if (line.starts_with("COLUMNS:") &&
             (text.find("(ev)") == std::string::npos || text.find("(m2)") == std::string::npos)) {
    throw ValueError(
        "the columns must be an energy in eV and a cross section in m2. Download cross sections alone, "
        "without swarm data.");
  } else if (is_row(line) && block.kind) {  // in a ROTATION block, such lines describe the two states
    throw ValueError("a table must start with a line of dashes, -----.");
  }
}

void read_body(Lines& lines, Block& block) {
  for (std::string_view line; !is_rule(line = needed_line(lines, block));) read_comment(line, block);
  for (std::string_view line; !is_rule(line = needed_line(lines, block));) {
    if (!line.empty()) add_row(block.curve, line);
  }
  if (block.curve.energies.empty()) throw ValueError("the table has no rows.");
  // Newer files mark a three-body process only in free text. So it is recognised by its size: no relevant
  // two-body cross section is this small.
  const double peak = *std::max_element(block.curve.values.begin(), block.curve.values.end());
  block.three_body =
      block.three_body || (block.kind == CollisionKind::attachment && peak > 0 && peak < 1e-35);
}

}  // namespace

LxcatFile parse_lxcat(std::string_view text) {
  Lines lines(text);
  LxcatFile file;
  try {
    while (const std::optional<std::string_view> line = lines.next()) {
      if (lines.number() == 1) refuse_markup(*line);
      if (line->starts_with("DATABASE:"))
        file.databases.emplace_back(trim(line->substr(line->find(':') + 1)));
      std::optional<Block> block =
          line->starts_with("SPECIES:") ? block_of_species(*line) : block_of_keyword(*line);
      if (!block && is_row(*line)) {
        throw ValueError(file.blocks.empty() ? "this is a plain table, not an LXCat file. Name it as the "
                                               "'table' of a [collisions.NAME.process.NAME], with its 'kind'."
                                             : "this row is in no block. A block starts with ELASTIC, "
                                               "EFFECTIVE, EXCITATION, IONIZATION, ATTACHMENT or SPECIES:.");
      }
      if (!block) continue;
      block->line = lines.number();
      block->database = static_cast<int>(file.databases.size()) - 1;
      if (!line->starts_with("SPECIES:")) read_heading(lines, *block);
      read_body(lines, *block);
      file.blocks.push_back(std::move(*block));
    }
    if (file.blocks.empty())
      throw ValueError("the file has no cross sections. On LXCat, download them in the text format.");
  } catch (const ValueError& fault) {
    throw ValueError(fmt::format("{}: {}", lines.number(), fault.what()));
  }
  return file;
}

}  // namespace tonks
