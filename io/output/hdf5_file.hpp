// An HDF5 file. The result of every call to the library is checked.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace tonks {

class Hdf5File {
 public:
  using Handle = std::shared_ptr<const hid_t>;

  Hdf5File(std::filesystem::path path, bool reads);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  [[nodiscard]] hid_t id() const { return file_; }
  [[nodiscard]] bool reads() const { return reads_; }

  /// Throws a runtime_error if the result indicates a failure.
  template <class Result>
  Result check(Result result) const {
    if (result < 0) fail();
    return result;
  }

  [[nodiscard]] Handle own(hid_t id, herr_t (*release)(hid_t)) const;
  /// A dataspace. With an empty list of sizes, it is a scalar.
  [[nodiscard]] Handle space(const std::vector<hsize_t>& sizes) const;
  /// A property list that creates a group or an array without a timestamp. So a repeated run writes the same
  /// bytes.
  [[nodiscard]] Handle without_timestamps(hid_t kind) const;
  /// Reads or writes a part of a 1D array.
  void pass_part(hid_t array, hid_t type, hsize_t first, hsize_t count, void* data) const;
  /// A written file is complete only if this call succeeds. NFS and Lustre may report a full disk or quota
  /// only here. All handles of groups and arrays must have been released.
  void close();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  bool reads_;
  hid_t file_ = H5I_INVALID_HID;
};

}  // namespace tonks
