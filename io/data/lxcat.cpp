// Divides an LXCat file into blocks, and examines the text between the blocks.
#include "io/data/lxcat.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/data/curve_file.hpp"
#include "io/data/lxcat_block.hpp"
#include "io/text/csv.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

constexpr std::string_view kRowInNoBlock =
    "this row is in no block. A block starts with ELASTIC, EFFECTIVE, EXCITATION, IONIZATION, ATTACHMENT or "
    "SPECIES:.";

bool starts_block(std::string_view line) { return line.starts_with("SPECIES:") || is_lxcat_keyword(line); }

/// Whether a line is the start of a block behind a comment mark, such as "#ATTACHMENT".
bool starts_switched_off_block(std::string_view line) {
  const std::size_t start = line.find_first_not_of("#!%/*; \t");
  return start > 0 && start != std::string_view::npos && starts_block(line.substr(start));
}

class LxcatParser {
 public:
  explicit LxcatParser(std::span<const std::string_view> lines) : lines_(lines) {}

  LxcatFile parse() {
    while (at_ < lines_.size()) {
      if (starts_block(lines_[at_]) || starts_molecular_block(lines_.subspan(at_))) {
        add_block();
      } else if (is_rule(lines_[at_]) && at_ + 1 < lines_.size() && is_row(lines_[at_ + 1]) &&
                 !after_table_) {
        add_table_without_keyword();
      } else {
        read_other_line(lines_[at_]);
        ++at_;
      }
    }
    if (!has_block_ && first_row_ > 0 && file_.notes.empty()) {
      throw ValueError(
          fmt::format("{}: this is a plain table, not an LXCat file. Name it as the 'table' of a "
                      "[collisions.NAME.process.NAME], with its 'kind'.",
                      first_row_));
    }
    if (file_.blocks.empty()) {
      throw ValueError(!file_.warnings.empty()
                           ? file_.warnings.front()
                           : fmt::format("{}: the file has no cross sections. On LXCat, download them in the "
                                         "text format.",
                                         number()));
    }
    if (from_bolsig_) {
      file_.notes.emplace_back(
          "left out: the extra points and the results that BOLSIG+ has added to the file");
    } else if (loose_row_ > 0) {
      file_.warnings.push_back(fmt::format("{}: {}", loose_row_, kRowInNoBlock));
    }
    return std::move(file_);
  }

 private:
  [[nodiscard]] i64 number() const { return static_cast<i64>(at_) + 1; }

  void add(Block block) {
    block.database = static_cast<int>(file_.databases.size()) - 1;
    file_.blocks.push_back(std::move(block));
  }

  void continue_at(std::size_t end) {
    at_ = paragraph_ = end;
    switched_off_ = 0;
  }

  void add_block() {
    const BlockExtent extent = extent_of_block(lines_, at_);
    Block block = read_block(lines_, at_, extent);
    block.switched_off = switched_off_ > 0 && !block.kind;
    has_block_ = true;
    after_table_ = extent.closed && !block.target.empty();
    if (block.target.empty()) {
      file_.warnings.push_back(fmt::format(
          "{}: this block names no gas. Name the gas in the line after the keyword, or write SPECIES: "
          "projectile / gas.",
          block.line));
    } else {
      if (!extent.closed && extent.end == lines_.size()) {
        file_.warnings.push_back(fmt::format(
            "{}: the file ends inside this block, so more blocks may be missing. Download the file again.",
            block.line));
      }
      add(std::move(block));
    }
    continue_at(extent.end);
  }

  /// The reaction in the paragraph above a table: a line with an arrow, or else the last single word.
  [[nodiscard]] std::string_view reaction_above() const {
    std::string_view reaction;
    for (const std::string_view line : lines_.subspan(paragraph_, at_ - paragraph_)) {
      if (line.empty() || line.find(':') != std::string_view::npos || starts_with_number(line)) continue;
      if (line.find("->") != std::string_view::npos) return line;
      if (line.find_first_of(" \t") == std::string_view::npos) reaction = line;
    }
    return reaction;
  }

  /// The keyword of this table is switched off, unknown or missing.
  void add_table_without_keyword() {
    const std::string fault = fmt::format("{}: {}", number() + 1, kRowInNoBlock);
    const std::string_view reaction = reaction_above();
    if (first_row_ == 0) first_row_ = number() + 1;
    if (loose_row_ > static_cast<i64>(paragraph_)) loose_row_ = 0;  // it is the third line of this block
    if (switched_off_ > 0) {
      file_.notes.push_back(
          fmt::format("left out: the block of line {}, which is switched off", switched_off_));
    } else if (const std::string target = target_of_reaction(reaction); target.empty()) {
      file_.warnings.push_back(fault);
    } else {
      add({.line = static_cast<i64>(paragraph_) + 1,
           .target = target,
           .label = std::string(reaction),
           .fault = fault});
    }
    std::size_t end = at_ + 1;
    while (end < lines_.size() && !is_rule(lines_[end]) && !starts_block(lines_[end]) &&
           !lines_[end].starts_with("DATABASE:"))
      ++end;
    continue_at(end < lines_.size() && is_rule(lines_[end]) ? end + 1 : end);
  }

  void read_other_line(std::string_view line) {
    if (line.empty()) return;
    if (at_ > 0 && lines_[at_ - 1].empty()) continue_at(at_);
    if (line.starts_with("DATABASE:")) file_.databases.emplace_back(trim(line.substr(line.find(':') + 1)));
    from_bolsig_ =
        from_bolsig_ || line.starts_with("BOLSIG+ version") || line.starts_with("Extra points added");
    if (starts_switched_off_block(line) && switched_off_ == 0) switched_off_ = number();
    if (!is_row(line)) {
      after_table_ = after_table_ && switched_off_ == 0 && (without_comment(line).empty() || is_rule(line));
      return;
    }
    if (first_row_ == 0) first_row_ = number();
    if (!after_table_) {
      if (loose_row_ == 0 && switched_off_ == 0) loose_row_ = number();
    } else if (Block& block = file_.blocks.back(); block.fault.empty() && block.kind) {
      block.fault = fmt::format(
          "{}: this row is in no block, because a line of dashes ends the table above it. Remove that line, "
          "or "
          "the rows below it.",
          number());
    }
  }

  std::span<const std::string_view> lines_;
  std::size_t at_ = 0;
  std::size_t paragraph_ = 0;  ///< the index of the first line after the last block or empty line
  LxcatFile file_;
  bool has_block_ = false;
  bool after_table_ = false;  ///< no text lies between the table of the last block and this line
  bool from_bolsig_ = false;
  // Line numbers, or 0 for none.
  i64 switched_off_ = 0;  ///< a keyword with a comment mark in this paragraph
  i64 first_row_ = 0;     ///< the first row outside the blocks
  i64 loose_row_ = 0;     ///< the first row that belongs to no table
};

}  // namespace

LxcatFile parse_lxcat(std::string_view text) {
  Lines source(text);
  std::vector<std::string_view> lines;
  try {
    while (const std::optional<std::string_view> line = source.next()) {
      if (lines.empty()) refuse_markup(*line);
      lines.push_back(*line);
    }
  } catch (const ValueError& fault) {
    throw ValueError(fmt::format("{}: {}", source.number(), fault.what()));
  }
  return LxcatParser(lines).parse();
}

}  // namespace tonks
