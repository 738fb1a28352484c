// The queue of the launches of a GPU.
//
// One launch costs the host about 3 µs, and a step of a small run has 20 launches. So the queue records the
// launches, and submits them together. A sequence that has occurred before is submitted as a CUDA graph. This
// costs the host 1 µs, and 1 µs for each kernel whose arguments have changed. In a graph, the Branches of a
// device run at the same time.
#pragma once

#include <cuda_runtime.h>

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/backend/tuning.hpp"

namespace tonks::cuda {

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears a non-sticky error, so that the next call does not report it again
  throw std::runtime_error(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
}

using Graph = std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)>;

/// A call of a library, such as cuFFT, that always launches the same kernels with the same arguments.
struct LibraryCall {
  std::function<void()> run;
  u64 number = 0;  ///< set by the queue
  Graph graph{nullptr, cudaGraphDestroy};
};

struct KernelLaunch {
  const void* kernel;
  unsigned blocks;
  unsigned threads;
  unsigned shared_bytes;
  bool awaits;  ///< whether the kernel calls `await_predecessor`, and so may start early
};

class LaunchQueue {
 public:
  /// Without Tuning::graphs, all launches run one after another.
  LaunchQueue(cudaStream_t stream, const Tuning& tuning) : stream_(stream), tuning_(tuning) {}

  void add(const KernelLaunch& launch, std::initializer_list<std::span<const std::byte>> arguments);
  /// The call must exist until the next `submit`.
  void add(LibraryCall& call);

  // See Branches.
  void fork();
  void branch();
  void join();

  void submit();
  /// For a caller that cannot throw. After a failure, launches are lost, so every later `submit` throws.
  void try_submit() noexcept;

 private:
  struct Node {
    KernelLaunch launch;
    LibraryCall* call;
    int first_argument;  ///< the ranges in Batch::offsets and in Batch::predecessors
    int arguments;
    int first_predecessor;
    int predecessors;
  };

  /// The launches since the last `submit`.
  struct Batch {
    std::vector<Node> nodes;
    std::vector<std::byte> bytes;
    std::vector<int> offsets{0};  ///< where each argument begins in `bytes`, and where the last one ends
    std::vector<int> predecessors;
    std::vector<u64> pattern;  ///< all that a graph cannot change after it is made

    void clear();
  };

  struct CachedGraph {
    int sightings = 0;
    Graph graph{nullptr, cudaGraphDestroy};
    std::unique_ptr<CUgraphExec_st, cudaError_t (*)(cudaGraphExec_t)> executable{nullptr,
                                                                                 cudaGraphExecDestroy};
    std::vector<cudaGraphNode_t> handles;
    Batch last;
  };

  struct Fork {
    std::vector<int> start;
    std::vector<int> ends;
  };

  void append(Node node, u64 identity);
  cudaKernelNodeParams parameters_of(const Node& node);
  void launch_in_order();
  void build(CachedGraph& cached);
  void capture(LibraryCall& call) const;
  void update(CachedGraph& cached);

  cudaStream_t stream_;
  Tuning tuning_;
  std::exception_ptr failure_;
  Batch batch_;
  std::vector<int> frontier_;  ///< the nodes for which the next launch waits
  std::vector<Fork> forks_;
  std::vector<void*> pointers_;
  std::map<std::vector<u64>, CachedGraph> cache_;
  u64 calls_ = 0;
};

}  // namespace tonks::cuda
