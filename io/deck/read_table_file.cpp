// Applies the keys `file`, `columns` and `of` of a table.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/table_lookup.hpp"
#include "io/data/openpmd_input.hpp"
#include "io/data/tables/text_table.hpp"
#include "io/deck/spelling.hpp"
#include "io/deck/tables.hpp"
#include "io/text/strings.hpp"

namespace tonks {
namespace {

std::vector<ColumnLabel> read_labels(const Section& section) {
  std::vector<ColumnLabel> labels;
  for (const Entry& entry : section.has("columns") ? section["columns"].items() : std::vector<Entry>()) {
    const ColumnLabel& label = labels.emplace_back(label_in_deck(entry.text()));
    try {
      parse_unit(label.unit.value_or(""));
    } catch (const ValueError&) {
      entry.fail(fmt::format(
          "in '{}', '{}' is not a unit. Write a name of one word and then its unit, such as \"Br T\".",
          entry.text(), label.unit.value_or("")));
    }
  }
  return labels;
}

std::vector<std::string> read_argument_names(const Section& section) {
  std::vector<std::string> names;
  const Entry list = section["of"];
  for (const Entry& entry : list.items()) {
    const std::string name = label_in_header(entry.text()).name;
    if (list.is_valid() && std::ranges::count(names, name) > 0)
      list.fail(fmt::format("'{}' is named twice. Name it once.", name));
    names.push_back(name);
  }
  if (list.is_valid() && (names.empty() || names.size() > kTableArguments))
    list.fail(fmt::format("name one to four columns, not {}.", names.size()));
  return names;
}

/// A label of the deck without a unit takes that of the file, and otherwise means a plain number.
void relabel(const Section& section, const ColumnLabel& given, ColumnLabel& own) {
  try {
    const Unit stated = parse_unit(own.unit.value_or(""));
    const Unit wanted = parse_unit(given.unit.value_or(""));
    if (given.unit && own.unit &&
        (stated.dimension != wanted.dimension || std::abs(stated.factor / wanted.factor - 1) > 1e-9)) {
      section.warn("columns", fmt::format("the file gives '{}' the unit '{}', but Tonks uses '{}', as the "
                                          "deck says. Check the order of the columns.",
                                          own.name, *own.unit, *given.unit));
    }
  } catch (const ValueError&) {  // the deck replaces a unit that Tonks does not know
  }
  own = {given.name, given.unit ? given.unit : own.unit.value_or("")};
}

std::vector<std::string> names_of(const std::vector<LabelledArray>& arrays) {
  std::vector<std::string> names(arrays.size());
  std::ranges::transform(arrays, names.begin(), [](const LabelledArray& one) { return one.label.name; });
  return names;
}

/// Removes an array from a list, and returns it.
LabelledArray take_named(std::vector<LabelledArray>& arrays, const std::string& name,
                         const std::vector<std::string>& all) {
  const auto found = std::ranges::find(arrays, name, [](const LabelledArray& one) { return one.label.name; });
  if (found == arrays.end()) {
    throw ValueError(
        fmt::format("it has no column '{}', which 'of' names. {}", name,
                    suggestion_or(name, all, fmt::format("Choose among {}.", fmt::join(all, ", ")))));
  }
  LabelledArray taken = std::move(*found);
  arrays.erase(found);
  return taken;
}

GriddedTable from_text(const Section& section, TextTable text, const std::vector<ColumnLabel>& labels,
                       const std::vector<std::string>& of) {
  const std::size_t count = text.columns.size();
  if (labels.empty() ? text.labels.empty() : labels.size() != count) {
    throw ValueError(
        fmt::format("its rows have {} numbers, but {}. Give 'columns' a name and a unit for each, such as "
                    "[\"time ns\", \"voltage V\"].",
                    count,
                    labels.empty() ? "no header names that many columns"
                                   : fmt::format("'columns' has {} entries", labels.size())));
  }
  text.labels.resize(count);
  for (std::size_t k = 0; k < labels.size(); ++k) {
    if (text.labels[k].name == labels[k].name ||
        std::ranges::count(text.labels, labels[k].name, &ColumnLabel::name) == 0)
      continue;
    section.warn("columns", fmt::format("the header names column {} '{}', but Tonks calls it '{}', as the "
                                        "deck says. List the columns in the order of the file.",
                                        k + 1, text.labels[k].name, labels[k].name));
    break;
  }
  std::vector<LabelledArray> values;
  for (std::size_t k = 0; k < count; ++k) {
    if (!labels.empty()) relabel(section, labels[k], text.labels[k]);
    values.push_back({text.labels[k], std::move(text.columns[k])});
  }
  const std::vector<std::string> names = names_of(values);
  std::vector<LabelledArray> arguments;
  arguments.reserve(of.size());
  for (const std::string& name : of) arguments.push_back(take_named(values, name, names));
  if (values.empty())
    throw ValueError("all its columns are arguments, so it has no values. Take one out of 'of'.");
  std::vector<int> lattice;
  for (const Entry& entry : section.has("resample") ? section["resample"].items(static_cast<int>(of.size()),
                                                                                "one for each entry of 'of'")
                                                    : std::vector<Entry>())
    lattice.push_back(static_cast<int>(entry.integer()));
  return section.is_valid() ? arrange_rows(arguments, std::move(values), lattice) : GriddedTable{};
}

/// Puts the axes of a column into the order of `of`.
void transpose(GriddedColumn& column, const std::vector<std::string>& of) {
  const std::vector<std::string> names = names_of(column.axes);
  if (names == of) return;
  if (!std::ranges::is_permutation(names, of))
    throw ValueError(
        fmt::format("its axes are {}. Name these in 'of', in any order.", fmt::join(names, ", ")));
  std::map<std::string, std::size_t> strides;
  for (std::size_t k = 0, stride = 1; k < names.size(); stride *= column.axes[k++].numbers.size())
    strides[names[k]] = stride;
  std::vector<std::size_t> places{0};
  std::vector<LabelledArray> axes;
  for (const std::string& name : of) {
    const std::size_t before = places.size();
    places.resize(before * axes.emplace_back(take_named(column.axes, name, names)).numbers.size());
    const std::size_t stride = strides[name];
    for (std::size_t i = before; i < places.size(); ++i) places[i] = places[i - before] + stride;
  }
  std::vector<double> values(places.size());
  std::ranges::transform(places, values.begin(),
                         [&](std::size_t place) { return column.values.numbers[place]; });
  column = {std::move(axes), {column.values.label, std::move(values)}};
}

/// The arrays of an image have names, so `columns` may list any of them, in any order.
GriddedTable from_image(const Section& section, GriddedTable table, const std::vector<ColumnLabel>& labels,
                        const std::vector<std::string>& of) {
  section.forbid({"skip", "resample"}, "the file is not text");
  std::vector<LabelledArray*> arrays;
  for (GriddedColumn& column : table.columns) {
    transpose(column, of);
    for (LabelledArray& axis : column.axes) arrays.push_back(&axis);
    arrays.push_back(&column.values);
  }
  for (const ColumnLabel& label : labels) {
    std::vector<std::string> names;
    for (LabelledArray* array : arrays) {
      if (std::ranges::count(names, array->label.name) == 0) names.push_back(array->label.name);
      if (array->label.name == label.name) relabel(section, label, array->label);
    }
    if (std::ranges::count(names, label.name) == 0)
      throw ValueError(fmt::format("it has no array '{}', which 'columns' names. Choose among {}.",
                                   label.name, fmt::join(names, ", ")));
  }
  return table;
}

}  // namespace

GriddedTable read_table_file(const Section& section) {
  const std::vector<ColumnLabel> labels = read_labels(section);
  const std::vector<std::string> of = read_argument_names(section);
  const i64 skipped = section.has("skip") ? section["skip"].integer() : 0;
  const NamedFile* file = section.file("file");
  if (file == nullptr) return {};
  const std::filesystem::path path = file->source;
  const std::string_view text = file->text;
  const bool hdf5 = is_hdf5(text);
  const bool vtk =
      text.substr(0, 1000).find("<VTKFile") != std::string_view::npos || text.starts_with("# vtk DataFile");
  if (!hdf5) section.forbid({"iteration"}, "the file is not openPMD");
  const char* joint = ": ";
  try {
    if (!section.is_valid()) return {};
    if (vtk) return from_image(section, read_vtk_image(path), labels, of);
    if (hdf5) {
      const auto iteration =
          section.has("iteration") ? std::optional(section["iteration"].integer()) : std::nullopt;
      return from_image(section, read_openpmd_meshes(path, iteration), labels, of);
    }
    joint = ":";  // the line number follows
    TextTable rows = parse_text_table(text, skipped);
    joint = ": ";
    return from_text(section, std::move(rows), labels, of);
  } catch (const std::runtime_error& fault) {
    section.fail("file", path.string() + joint + fault.what());
  }
  return {};
}

}  // namespace tonks
