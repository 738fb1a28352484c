#include "io/data/lxcat_block.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/constants.hpp"
#include "io/data/curve_file.hpp"
#include "io/data/three_body.hpp"
#include "io/text/csv.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

/// If the line is a keyword such as ELASTIC, returns an empty block of this kind.
std::optional<Block> block_of_keyword(std::string_view line) {
  line = without_comment(line);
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

bool is_molecular_keyword(std::string_view line) { return line == "ROTATIONAL" || line == "VIBRATIONAL"; }

std::optional<double> first_number(std::string_view text) {
  text = trim(text);
  return parse_number(trim(text.substr(0, text.find_first_of(" \t/")), ","));
}

/// Reads a parameter from a line such as "PARAM.:  Mi = 4.0026, Mi/M = 1".
std::optional<double> parameter(std::string_view line, const std::string& name) {
  const std::size_t at = line.find(" " + name + " =");
  return at == std::string_view::npos ? std::nullopt : first_number(line.substr(at + name.size() + 3));
}

/// Whether a line starts with a tag such as "COMMENT:".
bool is_tagged(std::string_view line) {
  const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ._");
  return end != std::string_view::npos && end > 3 && line[end] == ':';
}

/// Reads the lines of a block one by one. After a fault, the remaining lines are still read.
class BlockReader {
 public:
  void read(std::string_view line, i64 number) {
    try {
      if (block_.line == 0) return start(line, number);
      if (is_rule(line)) return read_rule();
      if (without_comment(line).empty()) return read_column_titles(line, number);
      if (part_ == Part::table) return read_row(line, number);
      if (is_tagged(line)) start_comments();
      if (part_ == Part::reaction) return read_reaction(line);
      if (part_ == Part::parameter) return read_parameter(line, number);
      read_comment(line, number);
    } catch (const ValueError& fault) {
      fail(number, fault.what());
    }
  }

  Block finish(i64 last_line, bool closed) {
    if (!closed) {
      fail(last_line + 1,
           fmt::format("the block of line {} breaks off. Its table ends with a line of dashes; download the "
                       "file again.",
                       block_.line));
    }
    if (rows_.empty()) fail(last_line, "the table has no rows.");
    std::ranges::stable_sort(rows_, {}, &CurveRow::energy);
    for (const CurveRow& row : rows_) block_.curve.add(row.energy, row.value);
    if (molecular_ && block_.fault.empty() && block_.disorder.empty()) take_as_excitation();
    if (!block_.kind) block_.fault.clear();  // the block is never used
    if (block_.fault.empty() && block_.kind) recognize_three_body(comments_, block_);
    return std::move(block_);
  }

 private:
  /// The line after the keyword has the reaction. The next line has the mass ratio or the energy loss,
  /// except in an attachment.
  enum class Part { reaction, parameter, comments, table };

  void fail(i64 number, std::string_view message) {
    if (block_.fault.empty()) block_.fault = fmt::format("{}: {}", number, message);
  }

  /// A rotational or vibrational block starts at its SPECIES line, and need not give its energy.
  void take_as_excitation() {
    block_.kind = CollisionKind::excitation;
    block_.guesses_loss = !block_.stated_loss;
    const auto first = std::ranges::find_if(rows_, [](const CurveRow& row) { return row.value > 0; });
    block_.loss = block_.stated_loss.value_or((first == rows_.begin() ? first : first - 1)->energy);
  }

  void start(std::string_view line, i64 number) {
    const std::optional<Block> keyword =
        is_molecular_keyword(line) ? Block{.kind = CollisionKind::excitation} : block_of_keyword(line);
    block_ = keyword.value_or(Block{});
    block_.line = number;
    if (is_molecular_keyword(line)) molecular_keyword_ = lower_case(line);
    if (keyword) return;
    part_ = Part::comments;
    read_species(line);
  }

  /// Reads a line such as "SPECIES: He^+ / He".
  void read_species(std::string_view line) {
    line.remove_prefix(std::string_view("SPECIES:").size());
    const std::size_t slash = line.find('/');
    if (slash == std::string_view::npos) return;
    block_.ion = trim(line.substr(0, slash));
    block_.target = trim(line.substr(slash + 1));
    block_.label = trim(line);
    if (lower_case(block_.ion) == "e") block_.ion.clear();
  }

  void start_comments() {
    if (part_ == Part::reaction) fail(block_.line + 1, "the line after the keyword must name the gas.");
    // An elastic block needs no mass ratio, because the deck gives the mass of the gas.
    if (part_ == Part::parameter) block_.lacks_loss = block_.kind != CollisionKind::elastic;
    part_ = Part::comments;
  }

  void read_rule() {
    if (part_ != Part::table) start_comments();
    part_ = Part::table;
  }

  void read_reaction(std::string_view line) {
    if (parse_number(line)) return start_comments();
    block_.label = line;
    block_.reversible = line.find("<->") != std::string_view::npos;
    block_.target = target_of_reaction(line);
    comments_ = line;
    part_ = !block_.kind || block_.kind == CollisionKind::attachment ? Part::comments : Part::parameter;
  }

  void read_parameter(std::string_view line, i64 number) {
    part_ = Part::comments;
    const std::optional<double> value = first_number(line);
    const bool elastic = block_.kind == CollisionKind::elastic;
    // After the number, a unit has the place that it has after the title of a column.
    CurveUnits units;
    if (const std::size_t end = line.find_first_of(" \t/"); !elastic && end != std::string_view::npos)
      units.read(fmt::format("energy {}", line.substr(end)), number);
    if (!value || (*value < 0 && block_.kind != CollisionKind::excitation) || units.energy.declared)
      throw ValueError(fmt::format("'{}' should be {}.", shown(line),
                                   elastic ? "the ratio of the masses" : "the energy lost, in eV"));
    if (!elastic) block_.loss = *value;
    if (elastic && *value > 0) block_.target_mass = kElectronMass / *value;
  }

  void read_process(const std::string& text) {
    const std::string kind(trim(std::string_view(text).substr(text.find_last_of(",:") + 1)));
    if (kind.starts_with("backscat")) block_.kind = CollisionKind::backward;
    if (kind == "isotropic") block_.kind = CollisionKind::isotropic;
    if (kind == "charge exchange" || kind == "charge transfer") block_.kind = CollisionKind::charge_exchange;
    if (block_.ion.empty()) block_.kind.reset();
    molecular_ = block_.ion.empty() && (kind == "rotational" || kind == "vibrational");
    block_.label += ", " + kind;
  }

  void read_comment(std::string_view line, i64 number) {
    if (line.starts_with("SPECIES:") && !molecular_keyword_.empty()) {
      block_.species_line = number;
      block_.species_label = fmt::format("{}, {}", trim(line.substr(line.find(':') + 1)), molecular_keyword_);
    } else if (line.starts_with("SPECIES:") && block_.target.empty()) {
      read_species(line);
    } else if (line.starts_with("PROCESS:") && !block_.kind) {
      read_process(lower_case(line));
    } else if (line.starts_with("PARAM.:")) {
      block_.stated_loss = parameter(line, "E");
      block_.ion_mass = parameter(line, "Mi").value_or(0) * kAtomicMass;
      if (const double ratio = parameter(line, "Mi/M").value_or(0); ratio > 0)
        block_.target_mass = block_.ion_mass / ratio;
    } else if (is_row(line)) {
      throw ValueError("a table must start with a line of dashes, -----.");
    } else {
      const bool tagged = line.starts_with("COMMENT:");
      const std::string_view text = trim(line.substr(tagged ? line.find(':') + 1 : 0));
      if (tagged && block_.comment.empty()) block_.comment = text;
      comments_.append(" ").append(text);
      read_column_titles(line, number);
    }
  }

  /// Checks the units in a COLUMNS line, in a line that starts like the titles of the columns, and in a line
  /// that has a comment mark. Other comments often give the units of the publication and not of the table.
  void read_column_titles(std::string_view line, i64 number) const {
    const std::string text = lower_case(line);
    if (!without_comment(line).empty() && !text.starts_with("columns") && !text.starts_with("energy") &&
        !text.starts_with("unit") && !text.starts_with("e (") && !text.starts_with("e ["))
      return;
    CurveUnits units;
    units.read(line, number);
    for (const StatedUnit& unit : {units.energy, units.area, units.rate}) {
      if (unit.declared) {
        throw ValueError(fmt::format(
            "the columns must be an energy in eV and a cross section in m2, but this line gives {}. Convert "
            "the table.",
            unit.other));
      }
    }
    if (line.starts_with("COLUMNS:") && !(units.energy.has_expected && units.area.has_expected)) {
      throw ValueError(
          "the columns must be an energy in eV and a cross section in m2. Download cross sections alone, "
          "without swarm data.");
    }
  }

  void read_row(std::string_view line, i64 number) {
    const CurveRow row = parse_row(line);
    if (!rows_.empty() && row.energy < rows_.back().energy && block_.disorder.empty()) {
      block_.disorder =
          fmt::format("{}: the energy falls from {} to {} eV.", number, rows_.back().energy, row.energy);
    }
    rows_.push_back(row);
  }

  Block block_;
  Part part_ = Part::reaction;
  bool molecular_ = false;  ///< whether the PROCESS line calls the process rotational or vibrational
  std::string molecular_keyword_;
  std::string comments_;
  std::vector<CurveRow> rows_;
};

}  // namespace

bool is_lxcat_keyword(std::string_view line) { return block_of_keyword(line).has_value(); }

bool starts_molecular_block(std::span<const std::string_view> lines) {
  return lines.size() > 2 && is_molecular_keyword(lines[0]) && !is_tagged(lines[1]) && first_number(lines[2]);
}

bool is_rule(std::string_view line) { return line.starts_with("-----"); }

bool is_row(std::string_view line) {
  Cells cells;
  split_cells(line, separator_of(line), cells);
  return cells.size() == 2 && parse_number(cells[0]) && parse_number(cells[1]);
}

std::string target_of_reaction(std::string_view reaction) {
  return std::string(trim(reaction.substr(0, std::min(reaction.find("<->"), reaction.find("->")))));
}

BlockExtent extent_of_block(std::span<const std::string_view> lines, std::size_t first) {
  bool in_table = false;
  bool has_species = lines[first].starts_with("SPECIES:");
  for (std::size_t at = first + 1; at < lines.size(); ++at) {
    const std::string_view line = lines[at];
    if (is_lxcat_keyword(line) || starts_molecular_block(lines.subspan(at)) || line.starts_with("DATABASE:"))
      return {.end = at};
    if (line.starts_with("SPECIES:")) {
      const bool of_ion = !line.substr(0, line.find('/') + 1).ends_with(" e /");
      if (in_table || (lines[at - 1].empty() && (has_species || of_ion))) return {.end = at};
      has_species = true;
    }
    if (is_rule(line) && in_table) return {.end = at + 1, .closed = true};
    in_table = in_table || is_rule(line);
  }
  return {.end = lines.size()};
}

Block read_block(std::span<const std::string_view> lines, std::size_t first, BlockExtent extent) {
  BlockReader reader;
  for (std::size_t at = first; at < extent.end; ++at) reader.read(lines[at], static_cast<i64>(at) + 1);
  return reader.finish(static_cast<i64>(extent.end), extent.closed);
}

}  // namespace tonks
