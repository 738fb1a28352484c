// The meshes of an openPMD file as a table.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "io/data/openpmd_input.hpp"
#include "io/data/tables/gridded.hpp"
#include "io/data/tables/text_table.hpp"
#include "io/deck/units.hpp"

namespace tonks {
namespace {

/// The SI unit with the powers of m, kg, s, A and K.
std::optional<std::string> si_unit(const std::vector<double>& powers) {
  if (powers.size() < 5) return std::nullopt;
  constexpr std::array kBase{"m", "kg", "s", "A", "K"};
  std::string unit;
  for (std::size_t k = 0; k < kBase.size(); ++k) {
    if (powers[k] != 0) unit += fmt::format("{}{}^{}", unit.empty() ? "" : " ", kBase[k], powers[k]);
  }
  for (const char* known : {"V", "V/m", "T", "J", "m/s", "C/m^3", "A/m^2", "W/m^3"}) {
    if (std::ranges::equal(parse_unit(known).dimension, std::span(powers).first(5))) return known;
  }
  return unit;
}

/// The axes of a record component, with the fastest first.
std::vector<LabelledArray> mesh_axes(const OpenPmdInput& input, const std::string& record,
                                     const std::string& component) {
  std::vector<i64> sizes = input.shape(component);
  const std::vector<std::string> labels = input.texts(record, "axisLabels");
  if (input.text(record, "geometry") == "thetaMode") {
    if (sizes.front() != 1)
      throw ValueError(fmt::format("{} has several azimuthal modes. Write only the mode 0.", record));
    sizes.erase(sizes.begin());
  }
  const std::vector<double> spacing = input.numbers(record, "gridSpacing");
  const std::vector<double> offset = input.numbers(record, "gridGlobalOffset");
  const std::vector<double> position = input.numbers(component, "position");
  const std::vector<double> units = input.numbers(record, "gridUnitSI");
  const std::size_t count = sizes.size();
  if (labels.size() != count || spacing.size() != count || offset.size() != count ||
      position.size() < count || units.empty())
    throw ValueError(fmt::format("the attributes of {} do not describe its {} axes.", record, count));
  std::vector<LabelledArray> axes;
  for (std::size_t k = count; k-- > 0;) {
    // With the order of Fortran, the attributes list the fastest axis first.
    const std::size_t own = input.text(record, "dataOrder") == "F" ? count - 1 - k : k;
    const double unit = units[units.size() == count ? own : 0];
    if (sizes[k] < 2) continue;
    if (!(spacing[own] * unit > 0))
      throw ValueError(fmt::format("the spacing of {} is not positive.", record));
    LabelledArray& axis = axes.emplace_back(LabelledArray{{label_in_header(labels[own]).name, "m"}, {}});
    for (i64 i = 0; i < sizes[k]; ++i)
      axis.numbers.push_back(unit * (offset[own] + (static_cast<double>(i) + position[own]) * spacing[own]));
  }
  return axes;
}

}  // namespace

GriddedTable read_openpmd_meshes(const std::filesystem::path& file, std::optional<i64> iteration) {
  const OpenPmdInput input(file, iteration);
  const std::optional<std::string> meshes = input.group("meshesPath");
  GriddedTable table;
  i64 numbers = 0;
  for (const std::string& name : meshes ? input.members(*meshes) : std::vector<std::string>()) {
    const std::string record = *meshes + "/" + name;
    std::vector<std::string> components = input.members(record);
    if (components.empty()) components.emplace_back();
    for (const std::string& component : components) {
      const std::string path = component.empty() ? record : fmt::format("{}/{}", record, component);
      const ColumnLabel label{
          label_in_header(fmt::format("{}_{}", name, component == "t" ? "theta" : component)).name,
          si_unit(input.numbers(record, "unitDimension"))};
      GriddedColumn column{mesh_axes(input, record, path), {label, input.values(path)}};
      numbers += std::ssize(column.values.numbers);
      if (numbers > kLargestTable)
        throw ValueError(
            "the meshes have more numbers than a table may have. Write only those that you need.");
      if (!column.values.numbers.empty()) table.columns.push_back(std::move(column));
    }
  }
  if (table.columns.empty()) throw ValueError("this iteration of the file has no meshes.");
  return table;
}

}  // namespace tonks
