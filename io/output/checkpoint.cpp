#include "io/output/checkpoint.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "core/error.hpp"
#include "io/files.hpp"
#include "io/text.hpp"

namespace tonks {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStem = "checkpoint_";
constexpr i64 kChunk = 1 << 18;

using Handle = std::shared_ptr<const hid_t>;

hid_t type_of(Element element) {
  const std::array types{H5T_NATIVE_UCHAR, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT,
                         H5T_NATIVE_DOUBLE};
  return types.at(static_cast<int>(element));
}

class Hdf5Archive final : public CheckpointReader {
 public:
  Hdf5Archive(fs::path path, bool restores) : path_(std::move(path)), restores_(restores) {
    // After a failed write the library would try again as the program exits, and crash.
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    errno = 0;
    const Handle access = own(H5Pcreate(H5P_FILE_ACCESS), H5Pclose);
    check(H5Pset_libver_bounds(*access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    // The run locks its whole folder, and many clusters' file systems have no locks.
    check(H5Pset_file_locking(*access, false, true));
    file_ = own(restores ? H5Fopen(path_.c_str(), H5F_ACC_RDONLY, *access)
                         : H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *access),
                H5Fclose);
  }

  [[nodiscard]] bool restores() const override { return restores_; }
  void forget(const std::string& table) override {
    std::erase_if(names_, [&](const std::string& name) { return name.starts_with(table + "/"); });
  }

  std::optional<i64> open(const std::string& name, Element element, i64 count) override {
    element_ = element;
    if (restores_) {
      if (!names_.contains(name)) return std::nullopt;
      array_ = own(H5Dopen2(*file_, name.c_str(), H5P_DEFAULT), H5Dclose);
      return check(H5Sget_simple_extent_npoints(*own(H5Dget_space(*array_), H5Sclose)));
    }
    if (count == 0) return 0;
    if (array_) check(H5Dflush(*array_));
    const Handle links = own(H5Pcreate(H5P_LINK_CREATE), H5Pclose);
    check(H5Pset_create_intermediate_group(*links, 1));
    const Handle layout = own(H5Pcreate(H5P_DATASET_CREATE), H5Pclose);
    const auto chunk = static_cast<hsize_t>(std::min(count, kChunk));
    check(H5Pset_chunk(*layout, 1, &chunk));
    check(H5Pset_fletcher32(*layout));
    array_ =
        own(H5Dcreate2(*file_, name.c_str(), type_of(element), *space(count), *links, *layout, H5P_DEFAULT),
            H5Dclose);
    return count;
  }

  void pass(i64 first, i64 count, void* data) override {
    const Handle part = own(H5Dget_space(*array_), H5Sclose);
    const auto start = static_cast<hsize_t>(first);
    const auto size = static_cast<hsize_t>(count);
    check(H5Sselect_hyperslab(*part, H5S_SELECT_SET, &start, nullptr, &size, nullptr));
    check(restores_ ? H5Dread(*array_, type_of(element_), *space(count), *part, H5P_DEFAULT, data)
                    : H5Dwrite(*array_, type_of(element_), *space(count), *part, H5P_DEFAULT, data));
  }

  void flush() const { check(H5Fflush(*file_, H5F_SCOPE_GLOBAL)); }

  /// Lists the arrays, and has HDF5 test all their checksums.
  void read_through() {
    const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/,
                         void* names) -> herr_t {
      static_cast<std::set<std::string>*>(names)->insert(name);
      return 0;
    };
    check(H5Lvisit(*file_, H5_INDEX_NAME, H5_ITER_NATIVE, note, &names_));
    std::vector<double> scratch(kChunk);
    for (const std::string& name : names_) {
      if (H5Iget_type(*own(H5Oopen(*file_, name.c_str(), H5P_DEFAULT), H5Oclose)) != H5I_DATASET) continue;
      const i64 count = open(name, Element::real64, 0).value_or(0);
      for (i64 first = 0; first < count; first += kChunk)
        pass(first, std::min(kChunk, count - first), scratch.data());
    }
  }

 private:
  template <class Result>
  Result check(Result result) const {
    if (result >= 0) return result;
    if (!restores_) throw_file_error("write", path_);
    throw std::runtime_error(
        fmt::format("the checkpoint '{}' is damaged or cannot be read", printable(path_.string())));
  }

  [[nodiscard]] Handle own(hid_t id, herr_t (*close)(hid_t)) const {
    return {new hid_t(check(id)), [close](const hid_t* owned) {
              close(*owned);
              delete owned;
            }};
  }

  [[nodiscard]] Handle space(i64 count) const {
    const auto size = static_cast<hsize_t>(count);
    return own(H5Screate_simple(1, &size, nullptr), H5Sclose);
  }

  fs::path path_;
  bool restores_;
  Handle file_;
  Handle array_;
  Element element_{};
  std::set<std::string> names_;
};

/// By step.
std::multimap<i64, fs::path, std::greater<>> checkpoints_of(const fs::path& folder, bool partial) {
  std::multimap<i64, fs::path, std::greater<>> found;
  if (!fs::is_directory(folder / kCheckpointFolder)) return found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / kCheckpointFolder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kStem)) continue;
    i64 step = -1;
    const std::string end = std::from_chars(name.data() + kStem.size(), name.data() + name.size(), step).ptr;
    if (step >= 0 && (end == ".h5" || (partial && end == ".h5" + std::string(kPartialSuffix))))
      found.emplace(step, entry.path());
  }
  return found;
}

}  // namespace

std::vector<fs::path> find_checkpoints(const fs::path& folder, bool partial) {
  std::vector<fs::path> files;
  for (const auto& entry : checkpoints_of(folder, partial)) files.push_back(entry.second);
  return files;
}

fs::path write_checkpoint(const fs::path& folder, i64 step, const std::function<void(Archive&)>& save) {
  fs::path file = folder / kCheckpointFolder / fmt::format("{}{:06}.h5", kStem, step);
  fs::create_directory(file.parent_path());
  replace_file(file, [&](const fs::path& partial) {
    {
      Hdf5Archive archive(partial, false);
      i64 version = kCheckpointVersion;
      archive.keep("format_version", version);
      save(archive);
      archive.flush();
    }
    sync_file(partial);
  });
  sync_file(file.parent_path());
  const std::vector<fs::path> all = find_checkpoints(folder);
  for (std::size_t i = 2; i < all.size(); ++i) fs::remove(all[i]);
  return file;
}

void drop_checkpoints(const fs::path& folder, i64 after) {
  for (const auto& [step, file] : checkpoints_of(folder, true)) {
    if (step > after || file.extension() == kPartialSuffix) fs::remove(file);
  }
}

std::unique_ptr<CheckpointReader> open_checkpoint(const fs::path& file) {
  auto archive = std::make_unique<Hdf5Archive>(file, true);
  archive->read_through();
  i64 version = 0;
  archive->keep("format_version", version);
  if (version > kCheckpointVersion) {
    throw UsageError(
        fmt::format("the checkpoint '{}' has format {}, and this release reads up to {}. Resume with the "
                    "release that wrote it.",
                    printable(file.string()), version, kCheckpointVersion));
  }
  return archive;
}

}  // namespace tonks
