// All that Tonks asks of MPI.
#pragma once

#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

/// Every rank makes each call. A failure ends all ranks at once, since they can no longer tell one another.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// The lowest rank on the same machine.
  [[nodiscard]] virtual int node() const = 0;
  [[nodiscard]] virtual bool reads_gpu_memory() const = 0;

  /// In place, and modulo 2⁶⁴.
  virtual void sum(u64* words, int count) = 0;
  virtual void broadcast(void* bytes, int count, int from) = 0;
  /// Puts the ranks' bytes one after another into rank 0's `all`. `counts` has each rank's.
  virtual void gather(const void* own, const std::vector<int>& counts, void* all) = 0;
};

}  // namespace tonks

/// What libtonks-mpi.so exports. The caller owns the result, and can have only one in its life.
extern "C" tonks::Transport* tonks_open_transport();
