#include "io/output/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "io/output/hdf5_file.hpp"
#include "io/output/numbered_files.hpp"
#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {

namespace fs = std::filesystem;

namespace {

constexpr const char* kStem = "checkpoint";
constexpr i64 kChunk = 1 << 18;

hid_t type_of(Element element) {
  const std::array types{H5T_NATIVE_UCHAR, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT,
                         H5T_NATIVE_DOUBLE};
  return types.at(static_cast<int>(element));
}

class Hdf5Archive final : public CheckpointReader, public Hdf5File {
 public:
  using Hdf5File::Hdf5File;

  [[nodiscard]] bool restores() const override { return reads(); }
  void forget(const std::string& table) override {
    std::erase_if(names_, [&](const std::string& name) { return name.starts_with(table + "/"); });
  }

  std::optional<i64> open(const std::string& name, Element element, i64 count) override {
    element_ = element;
    if (reads()) {
      if (!names_.contains(name)) return std::nullopt;
      array_ = own(H5Dopen2(id(), name.c_str(), H5P_DEFAULT), H5Dclose);
      return check(H5Sget_simple_extent_npoints(*own(H5Dget_space(*array_), H5Sclose)));
    }
    if (count == 0) return 0;
    const Handle links = own(H5Pcreate(H5P_LINK_CREATE), H5Pclose);
    check(H5Pset_create_intermediate_group(*links, 1));
    const Handle layout = own(H5Pcreate(H5P_DATASET_CREATE), H5Pclose);
    const auto chunk = static_cast<hsize_t>(std::min(count, kChunk));
    check(H5Pset_chunk(*layout, 1, &chunk));
    check(H5Pset_fletcher32(*layout));
    array_ = own(H5Dcreate2(id(), name.c_str(), type_of(element), *space({static_cast<hsize_t>(count)}),
                            *links, *layout, H5P_DEFAULT),
                 H5Dclose);
    return count;
  }

  void transfer(i64 first, i64 count, void* data) override {
    pass_part(*array_, type_of(element_), first, count, data);
  }

  void finish() {
    array_.reset();
    close();
  }

  /// Lists the arrays and reads each array, so that HDF5 verifies all checksums.
  void read_through() {
    const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/,
                         void* names) -> herr_t {
      static_cast<std::set<std::string>*>(names)->insert(name);
      return 0;
    };
    check(H5Lvisit(id(), H5_INDEX_NAME, H5_ITER_NATIVE, note, &names_));
    std::vector<double> scratch(kChunk);
    for (const std::string& name : names_) {
      if (H5Iget_type(*own(H5Oopen(id(), name.c_str(), H5P_DEFAULT), H5Oclose)) != H5I_DATASET) continue;
      const i64 count = open(name, Element::real64, 0).value_or(0);
      for (i64 first = 0; first < count; first += kChunk)
        transfer(first, std::min(kChunk, count - first), scratch.data());
    }
  }

 private:
  Handle array_;
  Element element_{};
  std::set<std::string> names_;
};

}  // namespace

std::vector<fs::path> find_checkpoints(const fs::path& folder, bool all) {
  std::vector<fs::path> files;
  for (const auto& entry : find_numbered(folder / kCheckpointFolder, kStem, {"h5", "h5.damaged"})) {
    if (all || entry.second.extension() == ".h5") files.insert(files.begin(), entry.second);
  }
  return files;
}

void write_checkpoint(const fs::path& folder, i64 step, const std::function<void(Archive&)>& save) {
  const fs::path file = folder / kCheckpointFolder / numbered_name(kStem, step, "h5");
  fs::create_directory(file.parent_path());
  replace_file(file, [&](const fs::path& partial) {
    Hdf5Archive archive(partial, false);
    i64 version = kCheckpointVersion;
    archive.serialize("format_version", version);
    save(archive);
    archive.finish();
    sync_file(partial);
  });
  sync_file(file.parent_path());
  sync_file(folder);
  const std::vector<fs::path> all = find_checkpoints(folder);
  for (std::size_t i = 2; i < all.size(); ++i) fs::remove(all[i]);
}

void drop_checkpoints(const fs::path& folder, i64 after) {
  for (const auto& [step, file] : find_numbered(folder / kCheckpointFolder, kStem, {"h5"})) {
    if (file.extension() == kPartialSuffix) {
      fs::remove(file);
    } else if (step > after) {  // keep the file, because the read error may be temporary
      fs::rename(file, file.string() + ".damaged");
    }
  }
}

std::unique_ptr<CheckpointReader> open_checkpoint(const fs::path& file) {
  auto archive = std::make_unique<Hdf5Archive>(file, true);
  archive->read_through();
  const i64 version = archive->version();
  if (version > kCheckpointVersion) {
    throw UsageError(
        fmt::format("the checkpoint '{}' has format {}, and this release reads up to {}. Resume with the "
                    "release that wrote it.",
                    printable(file.string()), version, kCheckpointVersion));
  }
  return archive;
}

}  // namespace tonks
