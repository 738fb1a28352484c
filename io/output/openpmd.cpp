#include "io/output/openpmd.hpp"

#include <algorithm>
#include <cmath>

#include "core/problem/field_names.hpp"
#include "io/output/hdf5_file.hpp"
#include "io/output/numbered_files.hpp"
#include "io/text/files.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

/// The powers of m, kg, s, A, K, mol and cd.
using Powers = std::array<double, 7>;

struct MeshUnit {
  Powers powers;
  double in_si = 1;
};

MeshUnit mesh_unit(const FieldEntry& entry) {
  const std::map<FieldQuantity, Powers> plain{{FieldQuantity::potential, {2, 1, -3, -1}},
                                              {FieldQuantity::electric_field, {1, 1, -3, -1}},
                                              {FieldQuantity::charge_density, {-3, 0, 1, 1}},
                                              {FieldQuantity::density, {-3}},
                                              {FieldQuantity::fluid_density, {-3}},
                                              {FieldQuantity::object, {}},
                                              {FieldQuantity::rate, {-3, 0, -1}},
                                              {FieldQuantity::gas_density, {-3}}};
  if (entry.quantity != FieldQuantity::moment) return {plain.at(entry.quantity)};
  if (entry.moment == Moment::velocity) return {{1, 0, -1}};
  if (entry.moment == Moment::current_density) return {{-2, 0, 0, 1}};
  if (entry.moment == Moment::power_density) return {{-1, 1, -3}};
  return {{2, 1, -2}, kElementaryCharge};
}

/// The shape of a mesh in the file. A cylindrical grid is the geometry "thetaMode", with the one mode m = 0.
struct MeshLayout {
  std::string geometry = "cartesian";
  std::string components = "xyz";
  std::string labels;
  std::vector<hsize_t> sizes;
  std::vector<double> spacing;
  std::vector<double> offset;
  Extent nodes;

  explicit MeshLayout(const Grid& grid) : nodes(grid.closed_nodes()) {
    const auto add = [&](int axis) {
      sizes.push_back(nodes.points[axis]);
      spacing.push_back(grid.spacing(axis));
      offset.push_back(grid.lower[axis]);
      labels += axis_name(grid, axis);
    };
    if (grid.geometry == Geometry::cylindrical) {
      geometry = "thetaMode";
      components = "rtz";
      sizes = {1};
      add(0);
      add(1);
      return;
    }
    if (grid.geometry == Geometry::spherical) {
      geometry = "spherical";
      components = "rtp";
    }
    for (int axis = grid.dimensions - 1; axis >= 0; --axis) add(axis);  // the x index varies fastest
  }

  /// The index of a node in the file.
  [[nodiscard]] i64 place(i64 node) const {
    return labels == "rz" ? node % nodes.points[0] * nodes.points[1] + node / nodes.points[0] : node;
  }
};

/// The power of the metre in the unit of a weight.
double weight_power(const Grid& grid) {
  return grid.geometry == Geometry::spherical ? 0 : grid.dimensions - (grid.is_round() ? 2 : 3);
}

class OpenPmdFile : public Hdf5File {
 public:
  OpenPmdFile(const fs::path& path, const Problem& problem, i64 step)
      : Hdf5File(path, false), problem_(problem) {
    for (const auto& [name, value] :
         std::map<std::string, std::string>{{"openPMD", "1.1.0"},
                                            {"basePath", "/data/%T/"},
                                            {"iterationEncoding", "fileBased"},
                                            {"iterationFormat", "openpmd_%06T.h5"},
                                            {"software", "Tonks"},
                                            {"softwareVersion", TONKS_VERSION}})
      text(id(), name, value);
    const u32 no_extension = 0;
    attribute(id(), "openPMDextension", H5T_NATIVE_UINT32, {}, &no_extension);
    iteration_ = group(*group(id(), "data"), std::to_string(step));
    number(*iteration_, "time", problem.time_at(step));
    number(*iteration_, "dt", problem.time_step);
    number(*iteration_, "timeUnitSI", 1);
  }

  void add_fields(const std::vector<FieldArray>& arrays) const {
    text(id(), "meshesPath", "meshes/");
    const Handle meshes = group(*iteration_, "meshes");
    const std::vector<FieldEntry> entries = field_entries(problem_, problem_.output.fields.front());
    for (std::size_t i = 0; i < arrays.size(); ++i) add_mesh(*meshes, arrays[i], mesh_unit(entries[i]));
  }

  void add_particles(const std::vector<ParticleSample>& samples) const {
    text(id(), "particlesPath", "particles/");
    const Handle particles = group(*iteration_, "particles");
    for (std::size_t i = 0; i < samples.size(); ++i)
      add_species(*group(*particles, problem_.species[i].name), problem_.species[i], samples[i]);
  }

  void finish() {
    iteration_.reset();
    close();
  }

 private:
  void attribute(hid_t owner, const std::string& name, hid_t type, const std::vector<hsize_t>& sizes,
                 const void* data) const {
    check(H5Awrite(
        *own(H5Acreate2(owner, name.c_str(), type, *space(sizes), H5P_DEFAULT, H5P_DEFAULT), H5Aclose), type,
        data));
  }

  void number(hid_t owner, const char* name, double value) const {
    attribute(owner, name, H5T_NATIVE_DOUBLE, {}, &value);
  }

  template <class List>
  void numbers(hid_t owner, const char* name, const List& values) const {
    attribute(owner, name, H5T_NATIVE_DOUBLE, {values.size()}, values.data());
  }

  /// Writes a string attribute. With `list`, writes a list that has one string for each letter.
  void text(hid_t owner, const std::string& name, const std::string& value, bool list = false) const {
    const Handle type = own(H5Tcopy(H5T_C_S1), H5Tclose);
    check(H5Tset_size(*type, list ? 1 : value.size()));
    check(H5Tset_strpad(*type, H5T_STR_NULLPAD));
    attribute(owner, name, *type, std::vector<hsize_t>(list ? 1 : 0, value.size()), value.data());
  }

  [[nodiscard]] Handle group(hid_t parent, const std::string& name) const {
    return own(
        H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, *without_timestamps(H5P_GROUP_CREATE), H5P_DEFAULT),
        H5Gclose);
  }

  [[nodiscard]] Handle component(hid_t parent, const std::string& name, Precision precision,
                                 const std::vector<hsize_t>& sizes, const std::vector<double>& values,
                                 double in_si = 1) const {
    Handle array =
        own(H5Dcreate2(parent, name.c_str(),
                       precision == Precision::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, *space(sizes),
                       H5P_DEFAULT, *without_timestamps(H5P_DATASET_CREATE), H5P_DEFAULT),
            H5Dclose);
    if (!values.empty())
      check(H5Dwrite(*array, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    number(*array, "unitSI", in_si);
    return array;
  }

  [[nodiscard]] Handle constant(hid_t parent, const std::string& name, double value, u64 count) const {
    Handle made = group(parent, name);
    number(*made, "value", value);
    attribute(*made, "shape", H5T_NATIVE_UINT64, {1}, &count);
    number(*made, "unitSI", 1);
    return made;
  }

  void describe(hid_t record, const Powers& powers) const {
    numbers(record, "unitDimension", powers);
    number(record, "timeOffset", 0);
  }

  void add_mesh(hid_t meshes, const FieldArray& array, const MeshUnit& unit) const {
    const Grid& grid = problem_.grid;
    const MeshLayout layout(grid);
    const std::string name = array.name == "potential"        ? "phi"
                             : array.name == "charge_density" ? "rho"
                                                              : array.name;
    const bool scalar = array.components == 1;
    Handle record = scalar ? nullptr : group(meshes, name);
    std::vector<double> values(grid.closed_nodes().count());
    for (int k = 0; k < array.components; ++k) {
      for (i64 i = 0; i < std::ssize(values); ++i)
        values[layout.place(i)] = array.values[i * array.components + k];
      const Handle made = component(scalar ? meshes : *record, scalar ? name : layout.components.substr(k, 1),
                                    array.values.precision, layout.sizes, values, unit.in_si);
      numbers(*made, "position", std::vector<double>(layout.labels.size()));
      if (scalar) record = made;
    }
    describe(*record, unit.powers);
    text(*record, "geometry", layout.geometry);
    if (grid.geometry == Geometry::cylindrical) text(*record, "geometryParameters", "m=1;imag=+");
    text(*record, "dataOrder", "C");
    text(*record, "axisLabels", layout.labels, true);
    numbers(*record, "gridSpacing", layout.spacing);
    numbers(*record, "gridGlobalOffset", layout.offset);
    number(*record, "gridUnitSI", 1);
  }

  void fill_columns(const std::array<Handle, 3>& positions, const std::array<Handle, 3>& momenta,
                    const Handle& weights, double reference_weight, const ParticleSample& sample) const {
    for (i64 piece = 0, first = 0; piece < sample.pieces; ++piece) {
      const std::vector<ParticleRecord> records = sample.piece(piece);
      std::vector<double> values(records.size());
      const auto fill = [&](const Handle& column, const auto& value) {
        std::transform(records.begin(), records.end(), values.begin(), value);
        pass_part(*column, H5T_NATIVE_DOUBLE, first, std::ssize(values), values.data());
      };
      for (int axis = 0; axis < 3 && !records.empty(); ++axis) {
        fill(momenta[axis], [&](const ParticleRecord& one) {
          const double speed = std::hypot(one.velocity[0], one.velocity[1], one.velocity[2]);
          return one.velocity[axis] / std::sqrt(1 - speed * speed * problem_.numerics.inverse_c_squared());
        });
        if (positions[axis])
          fill(positions[axis], [&](const ParticleRecord& one) { return one.position[axis]; });
      }
      if (weights && !records.empty())
        fill(weights, [&](const ParticleRecord& one) { return reference_weight * one.weight; });
      first += std::ssize(records);
    }
  }

  void add_species(hid_t parent, const Species& species, const ParticleSample& sample) const {
    const auto count = static_cast<hsize_t>(sample.count);
    // All values refer to one real particle, except for the record "weighting".
    const auto of_particles = [&](const Handle& record, const Powers& powers, double weighting_power,
                                  u32 macro_weighted = 0) {
      describe(*record, powers);
      number(*record, "weightingPower", weighting_power);
      attribute(*record, "macroWeighted", H5T_NATIVE_UINT32, {}, &macro_weighted);
      return record;
    };
    const Handle position = of_particles(group(parent, "position"), {1}, 0);
    const Handle offset = of_particles(group(parent, "positionOffset"), {1}, 0);
    const Handle momentum = of_particles(group(parent, "momentum"), {1, 1, -1}, 1);
    std::array<Handle, 3> momenta;
    std::array<Handle, 3> positions;
    for (int axis = 0; axis < 3; ++axis) {
      momenta[axis] =
          component(*momentum, kCartesianAxes[axis], problem_.numerics.precision, {count}, {}, species.mass);
      // On a round grid, all particles lie in the half plane y = 0, x > 0.
      if (axis >= problem_.grid.dimensions && !problem_.grid.is_round()) continue;
      if (problem_.grid.file_component(axis) < problem_.grid.dimensions) {
        positions[axis] = component(*position, kCartesianAxes[axis], Precision::float64, {count}, {});
      } else {
        std::ignore = constant(*position, kCartesianAxes[axis], 0, count);
      }
      std::ignore = constant(*offset, kCartesianAxes[axis], 0, count);
    }
    const double weight =
        species.weight * static_cast<double>(sample.total) / std::max(static_cast<double>(count), 1.0);
    const Handle weights =
        species.weighted ? component(parent, "weighting", Precision::float64, {count}, {}) : nullptr;
    fill_columns(positions, momenta, weights, weight, sample);
    of_particles(weights ? weights : constant(parent, "weighting", weight, count),
                 {weight_power(problem_.grid)}, 1, 1);
    of_particles(constant(parent, "charge", species.charge, count), {0, 0, 1, 1}, 1);
    of_particles(constant(parent, "mass", species.mass, count), {0, 1}, 1);
  }

  const Problem& problem_;
  Handle iteration_;
};

}  // namespace

fs::path write_openpmd(const fs::path& folder, const Problem& problem, i64 step,
                       const std::vector<FieldArray>& fields, const std::vector<ParticleSample>& samples) {
  fs::path path = folder / kOpenPmdFolder / numbered_name(kOpenPmdFolder, step, "h5");
  fs::create_directory(path.parent_path());
  replace_file(path, [&](const fs::path& partial) {
    OpenPmdFile file(partial, problem, step);
    if (!fields.empty()) file.add_fields(fields);
    if (!samples.empty()) file.add_particles(samples);
    file.finish();
  });
  return path;
}

std::multimap<i64, fs::path> find_openpmd(const fs::path& folder) {
  return find_numbered(folder / kOpenPmdFolder, kOpenPmdFolder, {"h5"});
}

}  // namespace tonks
