#pragma once

#include "kernels/particles/tiling.hpp"
#include "kernels/push/dynamics.hpp"

namespace tonks::cuda {

/// The field and the charge of one window, in the shared memory of a block. The nodes are stored row by row.
/// `Sum` is the type of the charge of a node.
template <class V, class Sum = typename V::Word>
class SharedWindow {
  using Word = typename V::Word;
  using Field = typename V::Field;

  /// Aligned, if the size allows it, so that one load reads a node.
  struct alignas(V::kDimensions == 2 ? sizeof(Field) : sizeof(typename V::Real)) Node {
    Field field;
  };

  /// The charge follows the field, and must be aligned.
  TONKS_HOST_DEVICE static int field_bytes(int nodes) {
    return (nodes * sizeof(Node) + sizeof(Sum) - 1) / sizeof(Sum) * sizeof(Sum);
  }

 public:
  static i64 bytes(const Extent& nodes) { return field_bytes(nodes.count()) + nodes.count() * sizeof(Sum); }

  __device__ SharedWindow(const Tiling& tiling, u32 tile, const TypedDynamics<V>& dynamics, char* shared)
      : dynamics_(dynamics),
        window_(tiling, tile),
        nodes_(static_cast<int>(tiling.window.count())),
        field_(reinterpret_cast<Node*>(shared)),
        charge_(reinterpret_cast<Sum*>(shared + field_bytes(nodes_))) {}

  /// Reads the field, and sets the charge to 0. All threads of the block call this function, and `flush`.
  __device__ void fill() const {
#pragma unroll 4
    for (int i = threadIdx.x; i < nodes_; i += blockDim.x) {
      field_[i].field = dynamics_.field[window_.grid_node(i)];
      charge_[i] = 0;
    }
  }

  /// Adds the charge to the grid.
  __device__ void flush() const {
    for (int i = threadIdx.x; i < nodes_; i += blockDim.x) {
      if (charge_[i] != 0) atomic_add(dynamics_.charge[window_.grid_node(i)], charge_[i]);
    }
  }

  [[nodiscard]] __device__ Field gather(bool staggered, const CellPosition<V>& place) const {
    const int node = window_.find(place);
    if (node < 0) return dynamics_.gather(staggered, place);
    const auto read = [this](int at) { return Node(field_[at]).field; };
    return gather_field<V>(staggered, place, window_, read, node);
  }

  /// Returns false, and does nothing, for an out-of-tile particle.
  __device__ bool deposit(const CellPosition<V>& place) const {
    const int node = window_.find(place);
    if (node < 0) return false;
    add_charge(Weights<V>(place.fraction), node, charge_);
    return true;
  }

  /// `deposit` for a particle with its own weight. It needs sums of 64 bits.
  __device__ bool deposit_weight(const CellPosition<V>& place, typename V::Real weight) const {
    const int node = window_.find(place);
    if (node < 0) return false;
    const auto add = [this](int at, u64 charge_part) { add_halves<true>(charge_ + at, charge_part); };
    scatter_weight<V>(weight, Weights<V>(place.fraction), window_, add, node);
    return true;
  }

 private:
  /// Native atomic additions in shared memory have 32 bits. So a 64-bit contribution is added in two halves.
  /// `Small` means that the high half is mostly 0.
  template <bool Small>
  __device__ static void add_halves(u64* sum, u64 charge_part) {
    u32* halves = reinterpret_cast<u32*>(sum);
    const auto low = static_cast<u32>(charge_part);
    const u32 high = static_cast<u32>(charge_part >> 32) + (atomicAdd(halves, low) > ~low);
    if (!Small || high != 0) atomicAdd(halves + 1, high);
  }

  __device__ void add_charge(const Weights<V>& weights, int node, u64* charge) const {
    const auto add = [&](int at, u64 charge_part) {
      add_halves<sizeof(Word) == 4>(charge + at, charge_part);
    };
    scatter_charge<V>(dynamics_.unit, weights, window_, add, node);
  }

  /// If a 32-bit sum overflows, which is rare, the carry is added to the global grid. The carries are handled
  /// after all additions have been issued, so that no addition waits for the previous addition.
  __device__ void add_charge(const Weights<V>& weights, int node, u32* charge) const {
    std::conditional_t<(V::kNodes > 32), u64, u32> carries = 0;
    int k = 0;
    const auto add = [&](int at, Word charge_part) {
      carries |= decltype(carries){atomicAdd(charge + at, charge_part) > ~charge_part} << k++;
    };
    scatter_charge<V>(dynamics_.unit, weights, window_, add, node);
    for (; carries != 0; carries &= carries - 1) {
      const Index3 j = Extent{{V::kWidth, V::kWidth, V::kWidth}}.point(__ffsll(carries) - 1);
      const int at = node + window_(0, j[0]) + window_(1, j[1]) + window_(2, j[2]);
      atomic_add(dynamics_.charge[window_.grid_node(at)], u64{1} << 32);
    }
  }

  const TypedDynamics<V>& dynamics_;
  const Window<V> window_;
  const int nodes_;
  Node* const field_;
  Sum* const charge_;
};

}  // namespace tonks::cuda
