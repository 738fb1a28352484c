#include "io/data/openpmd_input.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <map>

#include "io/text/csv.hpp"
#include "io/text/strings.hpp"
#include "io/text/value_error.hpp"

namespace tonks {

OpenPmdInput::OpenPmdInput(const std::filesystem::path& file, std::optional<i64> iteration)
    : file_(file, true) {
  base_ = "/" + std::string(trim(text("/", "basePath"), "/"));
  if (texts("/", "openPMD").empty()) throw ValueError("this HDF5 file does not follow the openPMD standard.");
  const std::size_t mark = base_.find("/%T");
  if (mark == std::string::npos) {
    if (iteration) throw ValueError("the file has no iterations. Remove 'iteration'.");
    return;
  }
  const std::string parent = base_.substr(0, mark + 1);
  std::map<i64, std::string> names;
  for (const std::string& name : exists(parent) ? members(parent) : std::vector<std::string>()) {
    if (const std::optional<double> number = parse_number(name)) names[static_cast<i64>(*number)] = name;
  }
  if (names.empty()) throw ValueError("the file has no iteration.");
  const auto found = names.find(iteration.value_or(names.rbegin()->first));
  if (found == names.end()) {
    throw ValueError(fmt::format("the file has no such iteration. Its first is {}, and its last is {}.",
                                 names.begin()->first, names.rbegin()->first));
  }
  base_.replace(mark + 1, 2, found->second);
}

std::optional<std::string> OpenPmdInput::group(const char* attribute) const {
  const std::vector<std::string> relative = texts("/", attribute);
  if (relative.empty()) return std::nullopt;
  const std::string path = base_ + "/" + std::string(trim(relative.front(), "./"));
  return exists(path) ? std::optional(path) : std::nullopt;
}

bool OpenPmdInput::exists(const std::string& path) const {
  return H5Oexists_by_name(file_.id(), path.c_str(), H5P_DEFAULT) > 0;
}

bool OpenPmdInput::is_array(const std::string& path) const {
  return H5Iget_type(*file_.own(H5Oopen(file_.id(), path.c_str(), H5P_DEFAULT), H5Oclose)) == H5I_DATASET;
}

std::vector<std::string> OpenPmdInput::members(const std::string& path) const {
  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  if (!is_array(path))
    file_.check(H5Literate_by_name(file_.id(), path.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names,
                                   H5P_DEFAULT));
  return names;
}

Hdf5File::Handle OpenPmdInput::attribute(const std::string& path, const char* name) const {
  if (H5Aexists_by_name(file_.id(), path.c_str(), name, H5P_DEFAULT) <= 0) return nullptr;
  return file_.own(H5Aopen_by_name(file_.id(), path.c_str(), name, H5P_DEFAULT, H5P_DEFAULT), H5Aclose);
}

i64 OpenPmdInput::count_of(hid_t attribute) const {
  return file_.check(H5Sget_simple_extent_npoints(*file_.own(H5Aget_space(attribute), H5Sclose)));
}

std::vector<double> OpenPmdInput::numbers(const std::string& path, const char* name) const {
  const Hdf5File::Handle own = attribute(path, name);
  std::vector<double> values(own ? count_of(*own) : 0);
  if (!values.empty()) file_.check(H5Aread(*own, H5T_NATIVE_DOUBLE, values.data()));
  return values;
}

std::vector<std::string> OpenPmdInput::texts(const std::string& path, const char* name) const {
  const Hdf5File::Handle own = attribute(path, name);
  if (!own) return {};
  const Hdf5File::Handle type = file_.own(H5Aget_type(*own), H5Tclose);
  if (H5Tget_class(*type) != H5T_STRING) return {};
  std::vector<std::string> values(count_of(*own));
  if (file_.check(H5Tis_variable_str(*type)) > 0) {
    std::vector<char*> pointers(values.size());
    file_.check(H5Aread(*own, *type, pointers.data()));
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = pointers[k] != nullptr ? pointers[k] : "";
      H5free_memory(pointers[k]);
    }
    return values;
  }
  const std::size_t size = H5Tget_size(*type);
  std::vector<char> letters(size * values.size());
  file_.check(H5Aread(*own, *type, letters.data()));
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k].assign(&letters[k * size], strnlen(&letters[k * size], size));
  return values;
}

double OpenPmdInput::number(const std::string& path, const char* name, double otherwise) const {
  const std::vector<double> all = numbers(path, name);
  return all.empty() ? otherwise : all.front();
}

std::string OpenPmdInput::text(const std::string& path, const char* name) const {
  const std::vector<std::string> all = texts(path, name);
  return all.empty() ? "" : all.front();
}

std::vector<i64> OpenPmdInput::shape(const std::string& path) const {
  std::vector<double> sizes = numbers(path, "shape");
  if (is_array(path)) {
    const Hdf5File::Handle array = file_.own(H5Dopen2(file_.id(), path.c_str(), H5P_DEFAULT), H5Dclose);
    const Hdf5File::Handle space = file_.own(H5Dget_space(*array), H5Sclose);
    std::vector<hsize_t> own(file_.check(H5Sget_simple_extent_ndims(*space)));
    file_.check(H5Sget_simple_extent_dims(*space, own.data(), nullptr));
    sizes.assign(own.begin(), own.end());
  }
  double count = 1;
  for (const double size : sizes) count *= size >= 0 ? std::max(size, 1.0) : NAN;
  if (sizes.empty() || !(count <= 0x1p32))
    throw ValueError(fmt::format("{} has no valid shape, or is too large.", path));
  return {sizes.begin(), sizes.end()};
}

std::vector<double> OpenPmdInput::values(const std::string& path) const {
  i64 count = 1;
  for (const i64 size : shape(path)) count *= size;
  const double unit = number(path, "unitSI", NAN);
  if (std::isnan(unit))
    throw ValueError(fmt::format("{} has no attribute unitSI, so its unit is unknown.", path));
  std::vector<double> all(count, number(path, "value", NAN));
  if (count > 0 && is_array(path)) {
    file_.check(H5Dread(*file_.own(H5Dopen2(file_.id(), path.c_str(), H5P_DEFAULT), H5Dclose),
                        H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, all.data()));
  }
  for (double& value : all) value *= unit;
  return all;
}

}  // namespace tonks
