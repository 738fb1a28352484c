// All calls to MPI. This file is a separate module, so that a run without a launcher never loads MPI.
#include "kernels/parallel/transport.hpp"

#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <numeric>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace tonks {
namespace {

void check(int status, const char* doing) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> cause{};
  int length = 0;
  MPI_Error_string(status, cause.data(), &length);
  std::fprintf(stderr, "tonks: MPI failed while %s: %s\n", doing, cause.data());
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::_Exit(1);
}

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int provided = 0;  // other threads push particles and write files, but only this thread calls MPI
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "starting");
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "starting");
    check(MPI_Comm_rank(MPI_COMM_WORLD, &rank_), "starting");
    check(MPI_Comm_size(MPI_COMM_WORLD, &size_), "starting");
    MPI_Comm machine = MPI_COMM_NULL;
    check(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine),
          "finding the nodes");
    check(MPI_Allreduce(&rank_, &node_, 1, MPI_INT, MPI_MIN, machine), "finding the nodes");
    check(MPI_Comm_free(&machine), "finding the nodes");
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;

  /// A launcher kills all ranks when one rank exits with an error status. So no rank exits before all ranks
  /// have finished.
  ~MpiTransport() override {
    check(MPI_Barrier(MPI_COMM_WORLD), "ending");
    check(MPI_Finalize(), "ending");
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int node() const override { return node_; }

  [[nodiscard]] bool reads_gpu_memory() const override {
// Before Open MPI 5, the query reports only whether CUDA support was compiled in, and not whether it is
// enabled.
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT && OMPI_MAJOR_VERSION >= 5
    return MPIX_Query_cuda_support() == 1;
#else
    return false;
#endif
  }

  void reduce(u64* words, int count, Reduction kind) override {
    check(MPI_Allreduce(MPI_IN_PLACE, words, count, MPI_UINT64_T, kind == Reduction::sum ? MPI_SUM : MPI_MAX,
                        MPI_COMM_WORLD),
          "summing");
  }

  void broadcast(void* bytes, int count, int from) override {
    check(MPI_Bcast(bytes, count, MPI_BYTE, from, MPI_COMM_WORLD), "broadcasting");
  }

  void gather(const void* own, const std::vector<int>& counts, void* all) override {
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    check(MPI_Gatherv(own, counts[rank_], MPI_BYTE, all, counts.data(), starts.data(), MPI_BYTE, 0,
                      MPI_COMM_WORLD),
          "gathering");
  }

 private:
  int rank_ = 0;
  int size_ = 1;
  int node_ = 0;
};

}  // namespace
}  // namespace tonks

tonks::Transport* tonks_open_transport() { return new tonks::MpiTransport; }
