// The counting pass of the counting sort. The particles are already nearly sorted, so the particles of a
// block belong to few tiles. The block counts them in a hash table in shared memory. It then needs one global
// atomic operation per tile, instead of one per particle.
#include "kernels/backend/cuda/launch.cuh"

namespace tonks::cuda {
namespace {

constexpr int kSlots = 512;
constexpr int kGroup = 4096;
constexpr u32 kVacant = ~u32{0};

__device__ u32 slot_of(u32 key) { return __umulhi(key * 0x9e3779b9U, kSlots); }

__global__ void __launch_bounds__(512)
    rank_group(const u32* __restrict__ keys, i64 count, u32* __restrict__ ranks, u32* totals) {
  __shared__ u32 owner[kSlots];
  __shared__ u32 counter[kSlots];
  __shared__ u32 key[kGroup];
  __shared__ unsigned short rank[kGroup];
  const i64 first = i64{blockIdx.x} * kGroup;
  const auto size = static_cast<int>(min(i64{kGroup}, count - first));

  for (int slot = threadIdx.x; slot < kSlots; slot += blockDim.x) {
    owner[slot] = kVacant;
    counter[slot] = 0;
  }
#pragma unroll 8
  for (int i = threadIdx.x; i < size; i += blockDim.x) key[i] = keys[first + i];
  __syncthreads();

  // If several keys hash to one slot, the smallest key gets the slot. The other keys are counted in global
  // memory.
  for (int i = threadIdx.x; i < size; i += blockDim.x) {
    if (i == 0 || key[i] != key[i - 1]) atomicMin(&owner[slot_of(key[i])], key[i]);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < size; i += blockDim.x) {
    const u32 slot = slot_of(key[i]);
    if (owner[slot] == key[i]) rank[i] = static_cast<unsigned short>(atomicAdd(&counter[slot], 1));
  }
  __syncthreads();
  for (int slot = threadIdx.x; slot < kSlots; slot += blockDim.x) {
    if (owner[slot] != kVacant) counter[slot] = atomicAdd(&totals[owner[slot]], counter[slot]);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < size; i += blockDim.x) {
    const u32 slot = slot_of(key[i]);
    ranks[first + i] = owner[slot] == key[i] ? counter[slot] + rank[i] : atomicAdd(&totals[key[i]], 1);
  }
}

}  // namespace

void CudaDevice::rank_by_key(const u32* keys, i64 count, u32* ranks, u32* totals, i64 /*key_count*/) {
  launch(*this, rank_group, {divide_up(count, kGroup)}, keys, count, ranks, totals);
}

}  // namespace tonks::cuda
