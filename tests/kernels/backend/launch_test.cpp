// The classic faults of CUDA programs. This file is compiled as CUDA where there is nvcc.
#include <algorithm>
#include <numeric>

#include "kernels/backend/atomic.hpp"
#include "kernels/backend/buffer.hpp"
#include "kernels/backend/reduce.hpp"
#include "tests/support/on_device.hpp"

namespace tonks::launch_test {

class Launch : public OnDevice {};
TONKS_ON_BOTH_DEVICES(Launch);

constexpr std::array<i64, 13> kSizes{0, 1, 2, 31, 97, 255, 256, 257, 1025, 4095, 4097, 7919, 222222};

struct AddIndex {
  u64* values;
  TONKS_HOST_DEVICE void operator()(i64 i) const { values[i] += i + 1; }
};

TEST_P(Launch, VisitsEachElementOnceAndNoneBeyond) {
  for (const i64 size : kSizes) {
    Buffer<u64> values(device(), size + 1024);
    values.fill(0);
    for_each(device(), size, AddIndex{values.data()});
    std::vector<u64> expected(size + 1024);
    std::iota(expected.begin(), expected.begin() + size, 1);
    ASSERT_EQ(values.download(), expected) << size;
  }
}

struct NotePoint {
  u64* values;
  TONKS_HOST_DEVICE void operator()(const Index3& at, i64 i) const {
    values[i] = at[0] + 1000 * at[1] + 1000000 * at[2];
  }
};

TEST_P(Launch, GivesEachPointItsCoordinates) {
  const Buffer<u64> values(device(), 37L * 41 * 13);
  for_each_point(device(), Extent{{37, 41, 13}}, NotePoint{values.data()});
  const std::vector<u64> found = values.download();
  for (u64 i = 0; i < found.size(); ++i)
    ASSERT_EQ(found[i], i % 37 + 1000 * (i / 37 % 41) + 1000000 * (i / 37 / 41));
}

struct CountRare {
  u64* total;
  TONKS_HOST_DEVICE void operator()(i64 i) const {
    if (i % (1 << 30) == 5) atomic_add(*total, i);
  }
};

TEST_P(Launch, CountsPast32Bits) {
  Buffer<u64> total(device(), 1);
  total.fill(0);
  for_each(device(), (i64{1} << 32) + 6, CountRare{total.data()});
  EXPECT_EQ(total.download()[0], (u64{10} << 30) + 25);
}

TEST_P(Launch, FillsWithValuesNotBytes) {
  for (const i64 size : kSizes) {
    Buffer<float> floats(device(), size);
    Buffer<int> integers(device(), size);
    Buffer<double> doubles(device(), size);
    floats.fill(1.5F);
    integers.fill(258);
    doubles.fill(-0.1);
    ASSERT_EQ(floats.download(), std::vector<float>(size, 1.5F));
    ASSERT_EQ(integers.download(), std::vector<int>(size, 258));
    ASSERT_EQ(doubles.download(), std::vector<double>(size, -0.1));
  }
}

struct Weighted {
  const u64* values;
  TONKS_HOST_DEVICE u64 operator()(int /*row*/, i64 i) const { return values[i] * i; }
};

TEST_P(Launch, SumsGetIndicesNotValues) {
  for (const i64 size : kSizes) {
    Buffer<u64> values(device(), size);
    values.fill(6);
    const Buffer<u64> total(device(), 1);
    Summation<u64>(device(), size)(Weighted{values.data()}, total.data());
    ASSERT_EQ(total.download()[0], 3 * size * (size - 1)) << size;
  }
}

struct Rotate {
  const u64* from;
  u64* to;
  i64 size;
  TONKS_HOST_DEVICE void operator()(i64 i) const { to[i] = from[(i + size / 2 + 1) % size] + 1; }
};

TEST_P(Launch, EachStageSeesAllThatTheOneBeforeWrote) {
  constexpr i64 kSize = 222222;
  std::array<Buffer<u64>, 2> values{Buffer<u64>(device(), kSize), Buffer<u64>(device(), kSize)};
  values[0].fill(0);
  for (int stage = 0; stage < 100; ++stage) {
    for_each(device(), kSize, Rotate{values[stage % 2].data(), values[1 - stage % 2].data(), kSize});
  }
  EXPECT_EQ(values[0].download(), std::vector<u64>(kSize, 100));
}

TEST_P(Launch, BranchesSeeWhatCameBeforeAndAreSeenAfterwardsInEveryRepetition) {
  constexpr i64 kSize = 222222;
  std::array<Buffer<u64>, 4> values;
  for (Buffer<u64>& one : values) one = Buffer<u64>(device(), kSize);
  const auto rotate = [&](int from, int to, i64 first, i64 size) {
    for_each(device(), size, Rotate{values[from].data() + first, values[to].data() + first, size});
  };
  values[0].fill(0);
  for (int round = 0; round < 50; ++round) {
    const i64 middle = 1 + 4000 * round;  // the arguments and the grids change
    rotate(0, 1, 0, kSize);
    {
      Branches branches(device());
      branches.next();
      rotate(1, 2, 0, middle);
      if (round % 7 == 0) device().wait();
      rotate(2, 3, 0, middle);
      branches.next();
      branches.next();
      rotate(1, 2, middle, kSize - middle);
      rotate(2, 3, middle, kSize - middle);
    }
    rotate(3, 0, 0, kSize);
    device().submit();
  }
  EXPECT_EQ(values[0].download(), std::vector<u64>(kSize, 200));
}

TEST_P(Launch, ScansAndRanksAtEverySize) {
  for (const i64 size : kSizes) {
    // More keys than a block's table has slots.
    constexpr u32 kKeys = 3001;
    std::vector<u32> keys(size);
    for (i64 i = 0; i < size; ++i) keys[i] = i % 3 == 0 ? 7 : mix(i) % kKeys;
    const Buffer<u32> on_device(device(), keys);
    const Buffer<u32> ranks(device(), size);
    Buffer<u32> starts(device(), kKeys);
    starts.fill(0);
    device().rank_by_key(on_device.data(), size, ranks.data(), starts.data(), kKeys);
    device().exclusive_scan(starts.data(), kKeys);

    const std::vector<u32> rank = ranks.download();
    const std::vector<u32> start = starts.download();
    std::vector<u32> placed(size, kKeys);
    for (i64 i = 0; i < size; ++i) placed.at(start[keys[i]] + rank[i]) = keys[i];
    std::sort(keys.begin(), keys.end());
    ASSERT_EQ(placed, keys) << size;
  }
}

TEST_P(Launch, RunningOutOfMemoryIsAnErrorThatLeavesTheDeviceUsable) {
  EXPECT_THROW(Buffer<char>(device(), i64{1} << 50), std::runtime_error);
  EXPECT_EQ(Buffer<int>(device(), std::vector<int>{4}).download()[0], 4);
}

#ifdef __CUDACC__
class GpuLaunch : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(On, GpuLaunch, testing::Values("gpu"), backend_name);

/// Holds so many values at once that 1024 threads would need more registers than a block may have.
__global__ void hungry(const float* input, float* output, int rounds, u64* threads) {
  float held[150];
#pragma unroll
  for (int k = 0; k < 150; ++k) held[k] = input[k];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < 150; ++k) held[k] = held[k] * held[(k + 1) % 150] + threadIdx.x;
  }
#pragma unroll
  for (int k = 0; k < 150; ++k) output[(blockIdx.x * 1024 + threadIdx.x) * 150 + k] = held[k];
  atomic_add(*threads, 1);
}

TEST_P(GpuLaunch, ShrinksTheBlockOfAKernelWithManyRegisters) {
  Buffer<float> input(device(), 150);
  const Buffer<float> output(device(), 3 * 1024 * 150);
  Buffer<u64> threads(device(), 1);
  input.fill(1);
  threads.fill(0);
  cuda::launch(static_cast<cuda::CudaDevice&>(device()), hungry, {3}, input.data(), output.data(), 2,
               threads.data());
  EXPECT_GE(threads.download()[0], 3 * 32);
  EXPECT_LT(threads.download()[0], 3 * 1024);
}

TEST_P(GpuLaunch, ALaunchBeyondTheDevicesLimitsThrows) {
  auto& gpu = static_cast<cuda::CudaDevice&>(device());
  EXPECT_THROW(cuda::launch(gpu, hungry, {1, 0, 1 << 20}, nullptr, nullptr, 0, nullptr), std::runtime_error);
  EXPECT_THROW(cuda::launch(gpu, hungry, {i64{1} << 32}, nullptr, nullptr, 0, nullptr), std::runtime_error);
}
#endif

}  // namespace tonks::launch_test
