#include <algorithm>
#include <cstring>

#include "kernels/backend/cuda/launch_queue.cuh"

namespace tonks::cuda {
namespace {

constexpr std::size_t kFewestNodes = 4;
constexpr std::size_t kMaxCachedGraphs = 512;
constexpr std::size_t kMaxNodes = 256;

}  // namespace

void LaunchQueue::Batch::clear() {
  nodes.clear();
  bytes.clear();
  offsets.resize(1);
  predecessors.clear();
  pattern.clear();
}

void LaunchQueue::add(const KernelLaunch& launch,
                      std::initializer_list<std::span<const std::byte>> arguments) {
  const Node node{launch, nullptr, static_cast<int>(batch_.offsets.size()) - 1,
                  static_cast<int>(arguments.size())};
  for (const std::span<const std::byte> argument : arguments) {
    batch_.bytes.insert(batch_.bytes.end(), argument.begin(), argument.end());
    batch_.offsets.push_back(static_cast<int>(batch_.bytes.size()));
  }
  batch_.pattern.push_back(u64{launch.threads} << 32 | launch.shared_bytes);
  append(node, reinterpret_cast<std::uintptr_t>(launch.kernel));
}

void LaunchQueue::add(LibraryCall& call) {
  if (call.number == 0) call.number = ++calls_;
  batch_.pattern.push_back(0);
  append({{}, &call}, call.number);
}

void LaunchQueue::append(Node node, u64 identity) {
  node.first_predecessor = static_cast<int>(batch_.predecessors.size());
  node.predecessors = static_cast<int>(frontier_.size());
  batch_.predecessors.insert(batch_.predecessors.end(), frontier_.begin(), frontier_.end());
  batch_.pattern.insert(batch_.pattern.end(), {identity, frontier_.size()});
  batch_.pattern.insert(batch_.pattern.end(), frontier_.begin(), frontier_.end());
  frontier_.assign(1, static_cast<int>(batch_.nodes.size()));
  batch_.nodes.push_back(node);
  if (batch_.nodes.size() == kMaxNodes) submit();
}

void LaunchQueue::fork() { forks_.push_back({frontier_, {}}); }

void LaunchQueue::branch() {
  Fork& fork = forks_.back();
  if (frontier_ != fork.start) fork.ends.insert(fork.ends.end(), frontier_.begin(), frontier_.end());
  frontier_ = fork.start;
}

void LaunchQueue::join() {
  branch();
  if (!forks_.back().ends.empty()) frontier_ = std::move(forks_.back().ends);
  forks_.pop_back();
}

void LaunchQueue::try_submit() noexcept {
  try {
    submit();
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
}

void LaunchQueue::submit() {
  if (failure_) std::rethrow_exception(failure_);
  if (batch_.nodes.empty()) return;
  // The stream runs the next batch after all of this one.
  frontier_.clear();
  for (Fork& fork : forks_) fork = {};
  const std::unique_ptr<Batch, void (*)(Batch*)> clears(&batch_, [](Batch* batch) { batch->clear(); });
  if (!tuning_.graphs || batch_.nodes.size() < kFewestNodes) return launch_in_order();
  if (cache_.size() == kMaxCachedGraphs) cache_.clear();
  CachedGraph& cached = cache_[batch_.pattern];
  if (cached.executable == nullptr && ++cached.sightings < tuning_.repeats_for_graph)
    return launch_in_order();
  cached.executable == nullptr ? build(cached) : update(cached);
  check(cudaGraphLaunch(cached.executable.get(), stream_), "launching a graph");
  std::swap(cached.last, batch_);
}

cudaKernelNodeParams LaunchQueue::parameters_of(const Node& node) {
  pointers_.clear();
  for (int k = 0; k < node.arguments; ++k)
    pointers_.push_back(&batch_.bytes[batch_.offsets[node.first_argument + k]]);
  const KernelLaunch& launch = node.launch;
  return {const_cast<void*>(launch.kernel),
          launch.blocks,
          launch.threads,
          launch.shared_bytes,
          pointers_.data(),
          nullptr};
}

void LaunchQueue::launch_in_order() {
  for (const Node& node : batch_.nodes) {
    if (node.call != nullptr) {
      node.call->run();
      continue;
    }
    const cudaKernelNodeParams own = parameters_of(node);
    check(
        cudaLaunchKernel(own.func, own.gridDim, own.blockDim, own.kernelParams, own.sharedMemBytes, stream_),
        "launching a kernel");
  }
}

void LaunchQueue::capture(LibraryCall& call) const {
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed), "capturing a graph");
  call.run();
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream_, &graph), "capturing a graph");
  call.graph.reset(graph);
}

void LaunchQueue::build(CachedGraph& cached) {
  constexpr const char* kDoing = "making a graph";
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), kDoing);
  cached.graph.reset(graph);
  cached.handles.assign(batch_.nodes.size(), nullptr);
  for (std::size_t i = 0; i < batch_.nodes.size(); ++i) {
    const Node& node = batch_.nodes[i];
    const int* predecessors = batch_.predecessors.data() + node.first_predecessor;
    std::vector<cudaGraphNode_t> before;
    for (int k = 0; k < node.predecessors; ++k) before.push_back(cached.handles[predecessors[k]]);
    cudaGraphNode_t* handle = &cached.handles[i];
    if (node.call != nullptr) {
      if (node.call->graph == nullptr) capture(*node.call);
      check(cudaGraphAddChildGraphNode(handle, graph, before.data(), before.size(), node.call->graph.get()),
            kDoing);
      continue;
    }
    const cudaKernelNodeParams own = parameters_of(node);
#if CUDART_VERSION >= 13000
    // Programmatic dependent launch: the kernel starts while its predecessor still runs, and then waits for
    // it.
    if (node.launch.awaits && before.size() == 1 && batch_.nodes[predecessors[0]].launch.awaits &&
        std::ranges::count(batch_.predecessors, predecessors[0]) == 1) {
      cudaGraphEdgeData edge{};
      edge.from_port = cudaGraphKernelNodePortProgrammatic;
      edge.type = cudaGraphDependencyTypeProgrammatic;
      check(cudaGraphAddKernelNode(handle, graph, nullptr, 0, &own), kDoing);
      check(cudaGraphAddDependencies(graph, before.data(), handle, &edge, 1), kDoing);
      continue;
    }
#endif
    check(cudaGraphAddKernelNode(handle, graph, before.data(), before.size(), &own), kDoing);
  }
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph, 0), kDoing);
  cached.executable.reset(executable);
}

void LaunchQueue::update(CachedGraph& cached) {
  for (std::size_t i = 0; i < batch_.nodes.size(); ++i) {
    const Node& node = batch_.nodes[i];
    if (node.call != nullptr) continue;
    const int first = batch_.offsets[node.first_argument];
    const int size = batch_.offsets[node.first_argument + node.arguments] - first;
    if (node.launch.blocks == cached.last.nodes[i].launch.blocks &&
        std::memcmp(&batch_.bytes[first], &cached.last.bytes[first], size) == 0)
      continue;
    const cudaKernelNodeParams own = parameters_of(node);
    check(cudaGraphExecKernelNodeSetParams(cached.executable.get(), cached.handles[i], &own),
          "updating a graph");
  }
}

}  // namespace tonks::cuda
