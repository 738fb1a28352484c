// One block's part in a sprint. The blocks meet once in a step, to add up their charge.
#pragma once

#include "kernels/cuda/line_solve.cuh"
#include "kernels/cuda/sprint_board.cuh"
#include "kernels/felt_fields.hpp"
#include "kernels/solve.hpp"

namespace tonks::cuda {

class SprintBlock : SprintMemory {
  using V = LineVariant;

 public:
  __device__ SprintBlock(const SprintArguments& arguments, char* shared, ChargeSource* sources)
      : SprintMemory(arguments, shared),
        sources_(sources),
        mine_(threadIdx.x / 32 % arguments.runners),
        rank_(threadIdx.x / 32 / arguments.runners * 32 + threadIdx.x % 32),
        team_((blockDim.x / 32 - mine_ + arguments.runners - 1) / arguments.runners * 32) {}

  __device__ void run() {
    load();
    i64 end = task_.end;
    i64 step = task_.first;
    for (;; ++step) {
      const auto frame = static_cast<int>(step - task_.first);
      std::array<double, 2> walls{};
      if (step < end) walls = {task_.potentials[2 * frame], task_.potentials[2 * frame + 1]};
      const SprintBoard board(*this, frame);
      board.offer(mine_, rank_, team_);
      list_candidates(mine_, step);
      __syncthreads();
      roll(mine_, step);
      collect_charge(board, walls);
      __syncthreads();
      if (step == end) break;
      if (at<u64>(task_.all[0].places.total)[nodes_] != 0) end = step + 1;
      if (rank_ == team_ - 1) begin_step(mine_, step);
      solve_line(at<double>(task_.source), at<double>(task_.potential), task_.cells,
                 {is_conductor(0), is_conductor(1)}, walls);
      __syncthreads();
      take_field(frame);
      __syncthreads();
      const bool leavers = task_.all[mine_].runner.flight.dynamics.push == Push::plain
                               ? move<true>(mine_, step)
                               : move<false>(mine_, step);
      if (__syncthreads_or(leavers)) finish_moves(mine_);
      collide(mine_, step, step + 1 == end);
      __syncthreads();
      deposit_from(mine_, states_[mine_].settled);
      if (rank_ == team_ - 1) end_step(mine_);
      __syncthreads();
    }
    store(step);
  }

 private:
  [[nodiscard]] __device__ bool is_conductor(int side) const {
    return task_.walls[side] == Material::conductor;
  }
  [[nodiscard]] __device__ Absorption& absorption(int s, int i) const {
    return task_.all[s].runner.absorptions[blockIdx.x * task_.all[s].runner.room + i];
  }

  [[nodiscard]] __device__ Grid grid() const {
    return {1, {task_.cells, 1, 1}, {1, 1, 1}, {}, {true, false, false}};
  }

  __device__ static void copy_particle(const ParticleView& from, i64 i, const ParticleView& to, i64 k) {
    const auto copy = [&](const void* source, void* target) {
      if (source != nullptr) static_cast<u32*>(target)[k] = static_cast<const u32*>(source)[i];
    };
    copy(from.positions[0], to.positions[0]);
    for (int axis = 0; axis < 3; ++axis) copy(from.velocities[axis], to.velocities[axis]);
    for (int half = 0; half < 2; ++half) copy(from.ids[half], to.ids[half]);
    copy(from.marks, to.marks);
  }

  __device__ void set_up(int s) {
    const auto& [runner, dynamics, places] = task_.all[s];
    RunnerState& state = *new (states_ + s) RunnerState{runner.flight};
    state.flight.particles = particles(s);
    state.flight.dynamics.field = felt_field(s);
    state.flight.accounts = state.accounts.data();
    state.phase = static_cast<int>(task_.first % max(runner.subcycle, 1));
    state.due = state.phase + 1 == runner.subcycle;
    for (int k = 0; k < runner.product_count; ++k)
      state.nurseries[k] = {particles(runner.products[k]), &states_[runner.products[k]].count};
    for (int side = 0; side < 2; ++side)
      state.absorbs[side] = runner.flight.rules[side].contact == Contact::absorb;
    sources_[s] = {at<u64>(places.total), nullptr, runner.per_share};
  }

  __device__ void load() {
    if (threadIdx.x < task_.runners) set_up(threadIdx.x);
    __syncthreads();
    for (int s = 0; s < task_.runners; ++s) {
      const auto& [runner, dynamics, places] = task_.all[s];
      for (int j = threadIdx.x; j <= nodes_; j += blockDim.x) {
        at<u64>(places.own)[j] = at<u64>(places.seen)[j] = at<u64>(places.seen)[nodes_ + 1 + j] = 0;
        if (runner.mean == nullptr || j == nodes_) continue;
        at<float>(places.sum)[j] = static_cast<const float*>(runner.sum)[j];
        at<float>(places.mean)[j] = static_cast<const float*>(runner.mean)[j];
      }
      for (int i = threadIdx.x; i < runner.room; i += blockDim.x) absorption(s, i).step = 0;
      const ParticleView& all = runner.flight.particles;
      for (i64 i = all.count * blockIdx.x / gridDim.x + threadIdx.x;
           i < all.count * (blockIdx.x + 1) / gridDim.x; i += blockDim.x) {
        if (all.alive(i))
          copy_particle(all, i, particles(s), static_cast<i64>(atomic_add(states_[s].count, 1)));
      }
    }
    __syncthreads();
    if (threadIdx.x < task_.runners) states_[threadIdx.x].loaded = count(threadIdx.x);
    deposit_from(mine_, 0);
    __syncthreads();
  }

  /// This and the rolls fill the wait for the other blocks.
  __device__ void list_candidates(int s, i64 step) const {
    const auto& [runner, dynamics, places] = task_.all[s];
    if (!states_[s].due || runner.collider.targets == nullptr) return;
    const Candidacy candidacy = runner.collider.candidacy(step);
    const int known = count(s);
    for (int i = rank_; i < known; i += team_) {
      if (candidacy(column(s, 4)[i]) && particles(s).alive(i))
        at<std::uint16_t>(places.candidates)[atomicAdd(&states_[s].candidates, 1)] =
            static_cast<std::uint16_t>(i);
    }
  }

  /// Each part goes to another warp.
  __device__ void roll(int s, i64 step) const {
    const auto& [runner, dynamics, places] = task_.all[s];
    const int wanted = min(states_[s].candidates, runner.rolled);
    for (int warp = rank_ / 32; warp / Dice::kParts * 32 < wanted; warp += team_ / 32) {
      const int k = warp / Dice::kParts * 32 + rank_ % 32;
      if (k >= wanted) continue;
      const Dice dice{runner.collider.random, particles(s).id(at<std::uint16_t>(places.candidates)[k]), step,
                      nullptr};
      dice.roll(warp % Dice::kParts, at<Dice::Rolled>(places.rolled)[k]);
    }
  }

  __device__ void collect_charge(const SprintBoard& board, const std::array<double, 2>& walls) const {
    // The last warps begin, since the first have dice to roll.
    for (int j = blockDim.x - 1 - threadIdx.x; j <= nodes_; j += blockDim.x) {
      board.collect(j);
      if (j == nodes_) continue;
      double source = ChargeView{grid(), grid().nodes(), sources_, task_.runners, task_.background, nullptr}(
          {j, 0, 0}, j);
      if (j == 1) source += walls[0];  // as Electrodes::add_to_source does
      if (j == task_.cells - 1) source += walls[1];
      at<double>(task_.source)[j] = source;
    }
  }

  __device__ void begin_step(int s, i64 step) const {
    RunnerState& state = states_[s];
    state.settled = count(s);
    if (!state.due) return;
    state.flight.step = step;
    ++state.flight.moves;
    state.entered += state.settled - state.loaded - state.lost;
  }

  __device__ void end_step(int s) const {
    RunnerState& state = states_[s];
    state.candidates = state.leavers = 0;
    state.phase = state.due ? 0 : state.phase + 1;
    state.due = state.phase + 1 == task_.all[s].runner.subcycle;
  }

  __device__ void take_field(int frame) const {
    const double* potential = at<double>(task_.potential);
    const double* source = at<double>(task_.source);
    const Frames& frames = task_.frames;
    const bool records = frames.potential != nullptr && blockIdx.x + 1 == gridDim.x;
    for (int j = threadIdx.x; j < nodes_; j += blockDim.x) {
      const RealView field{at<float>(task_.field), Precision::float32};
      // PotentialView::node_field on a line. That keeps its indices in local memory, which would double a
      // step's time.
      const double drop = potential[max(j - 1, 0)] - potential[min(j + 1, task_.cells)];
      field.set(j, j == 0             ? (is_conductor(0) ? drop - 0.5 * source[j] : 0)
                   : j == task_.cells ? (is_conductor(1) ? drop + 0.5 * source[j] : 0)
                                      : 0.5 * drop);
#pragma unroll
      for (int s = 0; s < kMostRunners; ++s) {
        if (s >= task_.runners) break;
        const auto& [runner, dynamics, places] = task_.all[s];
        if (states_[s].due) at<u64>(places.own)[j] = 0;
        if (runner.mean != nullptr)
          AddToMean{field,
                    {at<float>(places.sum), field.precision},
                    {at<float>(places.mean), field.precision},
                    states_[s].phase,
                    runner.subcycle}(j);
        if (records) frames.shares[s][frame * nodes_ + j] = at<u64>(places.total)[j];
      }
      if (!records) continue;
      frames.potential[frame * nodes_ + j] = potential[j];
      frames.source[frame * nodes_ + j] = source[j];
    }
  }

  /// Shared memory adds 32 bits natively, and the rare carry goes into the upper half.
  __device__ void deposit(int s, u32 position) const {
    const TypedDynamics<V>& dynamics = task_.all[s].dynamics;
    const Place<V> place = dynamics.place({{position}});
    u32* halves = at<u32>(task_.all[s].places.own) + 2 * place.cell[0];
    const Vec<u32, 2> shares = split(dynamics.unit, Weights<V>(place.fraction).along[0]);
    const Vec<u32, 2> before{{atomicAdd(halves, shares[0]), atomicAdd(halves + 2, shares[1])}};
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      if (before[k] > ~shares[k]) atomicAdd(halves + 2 * k + 1, 1);
    }
  }

  __device__ void deposit_from(int s, int first) const {
    for (int i = first + rank_; i < count(s); i += team_) deposit(s, column(s, 0)[i]);
  }

  /// Makes a hole of a leaver that Flight is certain to find absorbed.
  __device__ bool absorb(int s, int i, float vx, i64 step) const {
    const bool high = vx > 0;
    const auto distance = static_cast<float>(high ? ~column(s, 0)[i] : column(s, 0)[i]);
    const float path = std::abs(vx * task_.all[s].dynamics.counts_per_velocity[0]);
    if (!states_[s].absorbs[high] || !(path > 1.0001F * distance + 4 && path < 1e30F)) return false;
    const float* field = felt_field(s) + (high ? task_.cells - 1 : 0);
    absorption(s, i) = {vx, {field[0], field[1]}, static_cast<int>(step - task_.first) + 1};
    particles(s).remove(i);
    return true;
  }

  __device__ void book_absorptions(int s) const {
    const Runner& runner = task_.all[s].runner;
    for (int i = threadIdx.x; i < count(s); i += blockDim.x) {
      const Absorption one = absorption(s, i);
      if (one.step == 0) continue;
      Flight flight = states_[s].flight;
      flight.step = task_.first + one.step - 1;
      flight.moves =
          runner.flight.moves + (flight.step + 1) / runner.subcycle - task_.first / runner.subcycle;
      flight.dynamics.field = absorption(s, i).field.data() - (one.vx > 0 ? task_.cells - 1 : 0);
      flight.particles.velocity(0).set(i, one.vx);
      finish_move(flight, i);
    }
  }

  /// Out of line, to keep the step's code together.
  __device__ __noinline__ static void finish_move(const Flight& flight, int i) { flight.finish_move(i); }

  /// Lists the leavers, and deposits the others. Returns whether this thread has listed any.
  template <bool Plain>
  __device__ bool move(int s, i64 step) const {
    RunnerState& state = states_[s];

    const int settled = state.settled;
    if (!state.due || rank_ >= settled) return false;
    const auto& [runner, dynamics, places] = task_.all[s];
    const Push push = Plain ? Push::plain : runner.flight.dynamics.push;
    bool listed = false;
    const auto read = [field = felt_field(s)](int node) { return V::Field{{field[node]}}; };
    const auto velocities = [&](int axis) { return reinterpret_cast<float*>(column(s, 1 + axis)); };
    for (int i = rank_; i < settled; i += team_) {
      auto velocity = make_vec<3>(
          [&](int axis) { return axis == 0 || push != Push::plain ? velocities(axis)[i] : 0.0F; });
      if (is_hole(velocity[0])) continue;
      const V::Position from{{column(s, 0)[i]}};
      V::Position position = from;
      const Place<V> place = dynamics.place(from);
      dynamics.advance(push, position, velocity,
                       dynamics.forces(push, from,
                                       gather_field<V>(
                                           false, place, [](int, int j) { return j; }, read, place.cell[0])));
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        if (axis == 0 || push != Push::plain) velocities(axis)[i] = velocity[axis];
      }
      if (!dynamics.passes_wall(from, position, velocity)) {
        deposit(s, column(s, 0)[i] = position[0]);
      } else if (push == Push::relativistic || !absorb(s, i, velocity[0], step)) {
        at<std::uint16_t>(places.leavers)[atomicAdd(&state.leavers, 1)] = static_cast<std::uint16_t>(i);
        listed = true;
      }
    }
    return listed;
  }

  __device__ void finish_moves(int s) const {
    for (int k = rank_; k < states_[s].leavers; k += team_) {
      const int i = at<std::uint16_t>(task_.all[s].places.leavers)[k];
      finish_move(states_[s].flight, i);
      if (particles(s).alive(i)) deposit(s, column(s, 0)[i]);
    }
    __syncthreads();
  }

  __device__ void collide(int s, i64 step, bool last) const {
    RunnerState& state = states_[s];
    const auto& [runner, dynamics, places] = task_.all[s];
    for (int k = rank_; k < state.candidates; k += team_) {
      const int i = at<std::uint16_t>(places.candidates)[k];
      if (!runner.collider(particles(s), i, step, state.nurseries.data(), last,
                           k < runner.rolled ? at<Dice::Rolled>(places.rolled) + k : nullptr))
        continue;
      atomicAdd(&state.lost, 1);
      const Place<V> place = dynamics.place({{column(s, 0)[i]}});
      const auto withdraw = [own = at<u64>(places.own)](int node, u32 share) {
        atomic_add(own[node], -u64{share});
      };
      share_out<V>(
          dynamics.unit, Weights<V>(place.fraction), [](int, int j) { return j; }, withdraw, place.cell[0]);
    }
  }

  __device__ void report(int s) const {
    const RunnerState& state = states_[s];
    const Runner& runner = task_.all[s].runner;
    SprintResult::OfRunner& result = task_.result->runners[s];
    atomic_add(task_.result->overflows, state.count > static_cast<u64>(runner.room));
    atomic_add(result.born, count(s) - state.loaded);
    atomic_add(result.lost, state.lost);
    atomic_add(result.entered, state.entered);
    for (int side = 0; side < 2; ++side) runner.flight.accounts[side].add(state.accounts[side]);
  }

  __device__ void store(i64 step) const {
    for (int s = 0; s < task_.runners; ++s) book_absorptions(s);
    __syncthreads();
    if (threadIdx.x < task_.runners) report(threadIdx.x);
    if (threadIdx.x == 0 && blockIdx.x == 0) task_.result->end = step;
    for (int s = 0; s < task_.runners; ++s) {
      const auto& [runner, dynamics, places] = task_.all[s];
      const ParticleView own = particles(s);
      for (int i = threadIdx.x; i < count(s); i += blockDim.x) {
        if (own.alive(i))
          copy_particle(own, i, runner.flight.particles,
                        static_cast<i64>(atomic_add(task_.result->runners[s].kept, 1)));
      }
      for (int j = threadIdx.x; blockIdx.x == 0 && j < nodes_; j += blockDim.x) {
        dynamics.charge[j] = at<u64>(places.total)[j];
        if (runner.mean == nullptr) continue;
        static_cast<float*>(runner.sum)[j] = at<float>(places.sum)[j];
        static_cast<float*>(runner.mean)[j] = at<float>(places.mean)[j];
      }
    }
  }

  ChargeSource* const sources_;
  /// A step's time is that of its longest chain of instructions. So each species has its own team of warps.
  const int mine_;
  const int rank_;  ///< within the team
  const int team_;  ///< its threads
};

}  // namespace tonks::cuda
