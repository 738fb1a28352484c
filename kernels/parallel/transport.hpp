// The interface to MPI: all operations that Tonks needs.
#pragma once

#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

enum class Reduction { sum, maximum };

/// Every rank must make each call. An MPI error aborts all ranks at once, because the ranks then cannot
/// exchange an error flag.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// The lowest rank on the same machine.
  [[nodiscard]] virtual int node() const = 0;
  [[nodiscard]] virtual bool reads_gpu_memory() const = 0;

  /// Combines the words of all ranks, in place. A sum is modulo 2⁶⁴.
  virtual void reduce(u64* words, int count, Reduction kind) = 0;
  virtual void broadcast(void* bytes, int count, int from) = 0;
  /// Concatenates the bytes of all ranks into `all` on rank 0. `counts` has the number of bytes of each rank.
  virtual void gather(const void* own, const std::vector<int>& counts, void* all) = 0;
};

}  // namespace tonks

/// The function that libtonks-mpi.so exports. The caller owns the result. A process may call it only once.
extern "C" tonks::Transport* tonks_open_transport();
