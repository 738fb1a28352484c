#include "io/output/hdf5_file.hpp"

#include <utility>

#include "io/text/files.hpp"
#include "io/text/strings.hpp"

namespace tonks {

Hdf5File::Hdf5File(std::filesystem::path path, bool reads) : path_(std::move(path)), reads_(reads) {
  // After a failed write, the exit handler of HDF5 would repeat the write and crash.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;
  const Handle access = own(H5Pcreate(H5P_FILE_ACCESS), H5Pclose);
  check(H5Pset_libver_bounds(*access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  // The run locks its whole folder, and the file systems of many clusters do not support locks.
  check(H5Pset_file_locking(*access, false, true));
  // Disable the caches. A cached write would fail only when the array is closed, and the error would be
  // missed.
  check(H5Pset_cache(*access, 0, 0, 0, 0));
  check(H5Pset_sieve_buf_size(*access, 0));
  // By default, an open array would delay the closing of the file, and the result would be lost.
  check(H5Pset_fclose_degree(*access, H5F_CLOSE_SEMI));
  file_ =
      check(reads ? H5Fopen(path_.c_str(), H5F_ACC_RDONLY, *access)
                  : H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, *without_timestamps(H5P_FILE_CREATE), *access));
}

Hdf5File::~Hdf5File() {
  if (file_ >= 0) H5Fclose(file_);
}

void Hdf5File::close() {
  errno = 0;
  check(H5Fflush(file_, H5F_SCOPE_GLOBAL));
  // HDF5 frees the file even if closing fails, so the destructor must not close it again.
  check(H5Fclose(std::exchange(file_, H5I_INVALID_HID)));
}

void Hdf5File::fail() const {
  if (!reads_) throw_file_error("write", path_);
  throw std::runtime_error("'" + printable(path_.string()) + "' is damaged or cannot be read");
}

Hdf5File::Handle Hdf5File::own(hid_t id, herr_t (*release)(hid_t)) const {
  return {new hid_t(check(id)), [release](const hid_t* owned) {
            release(*owned);
            delete owned;
          }};
}

Hdf5File::Handle Hdf5File::space(const std::vector<hsize_t>& sizes) const {
  return own(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr), H5Sclose);
}

void Hdf5File::pass_part(hid_t array, hid_t type, hsize_t first, hsize_t count, void* data) const {
  const Handle part = own(H5Dget_space(array), H5Sclose);
  check(H5Sselect_hyperslab(*part, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  check(reads_ ? H5Dread(array, type, *space({count}), *part, H5P_DEFAULT, data)
               : H5Dwrite(array, type, *space({count}), *part, H5P_DEFAULT, data));
}

Hdf5File::Handle Hdf5File::without_timestamps(hid_t kind) const {
  Handle list = own(H5Pcreate(kind), H5Pclose);
  check(H5Pset_obj_track_times(*list, false));
  return list;
}

}  // namespace tonks
