// The work of one block of the persistent kernel. The blocks synchronize once in each step, to sum their
// charge.
#pragma once

#include "kernels/engine/persistent/cuda/block_results.cuh"
#include "kernels/engine/persistent/cuda/block_row.cuh"
#include "kernels/engine/persistent/cuda/reduction_buffer.cuh"
#include "kernels/fields/field_solver.hpp"
#include "kernels/fields/poisson/cuda/solve_1d.cuh"
#include "kernels/push/gather_fields.hpp"

namespace tonks::cuda {

class PersistentBlock : BlockResults {
  using V = Variant1d;

 public:
  __device__ PersistentBlock(const PersistentArguments& arguments, char* shared, ChargeSource* sources)
      : BlockResults(arguments, shared),
        sources_(sources),
        own_species_(threadIdx.x / 32 % arguments.species_count),
        rank_(threadIdx.x / 32 / arguments.species_count * 32 + threadIdx.x % 32),
        team_((blockDim.x / 32 - own_species_ + arguments.species_count - 1) / arguments.species_count * 32) {
  }

  __device__ void run() {
    load();
    i64 end = task_.end;
    i64 step = task_.first;
    for (int next_row = task_.history.first_row;; ++step) {
      const auto frame = static_cast<int>(step - task_.first);
      std::array<double, 2> walls{};
      if (step < end) walls = {task_.potentials[2 * frame], task_.potentials[2 * frame + 1]};
      const ReductionBuffer reduction(*this, frame);
      reduction.contribute(own_species_, rank_, team_);
      // The velocity sums of a sub-cycled species need the mean field before this step changes it.
      const auto measure_if = [&](bool has_mean) {
        if (frame == next_row && step < end && (task_.all[own_species_].species.mean != nullptr) == has_mean)
          BlockRow::measure(task_, shared_, own_species_, frame, rank_, team_);
      };
      measure_if(true);
      list_candidates(own_species_, step);
      if (step > task_.first) count_unstable(own_species_, step - 1);
      __syncthreads();
      predraw(own_species_, step);
      collect_charge(reduction, walls);
      __syncthreads();
      if (step == end) break;
      if (at<u64>(task_.all[0].places.total)[nodes_] != 0) end = step + 1;
      if (rank_ == team_ - 1) begin_step(own_species_, step);
      solve_1d(at<double>(task_.source), at<double>(task_.potential), task_.cells,
               {is_conductor(0), is_conductor(1)}, walls);
      __syncthreads();
      take_field(frame);
      __syncthreads();
      measure_if(false);
      if (frame == next_row) next_row += task_.history.every;
      const bool boundary_candidates =
          task_.all[own_species_].species.boundary_push.dynamics.push == Push::plain
              ? push_species<true>(own_species_, step)
              : push_species<false>(own_species_, step);
      if (__syncthreads_or(boundary_candidates)) finish_pushes(own_species_);
      collide(own_species_, step, step + 1 == end);
      __syncthreads();
      deposit_from(own_species_, states_[own_species_].settled);
      if (rank_ == team_ - 1) end_step(own_species_);
      __syncthreads();
    }
    store(step);
  }

 private:
  __device__ void set_up(int s) {
    const auto& [species, dynamics, places] = task_.all[s];
    BlockSpecies& state = *new (states_ + s) BlockSpecies{species.boundary_push};
    state.boundary_push.particles = particles(s);
    state.boundary_push.dynamics.field = gather_field_of(s);
    state.boundary_push.surface_tallies = state.surface_tallies.data();
    state.phase = static_cast<int>(task_.first % max(species.subcycle, 1));
    state.due = state.phase + 1 == species.subcycle;
    for (int k = 0; k < species.product_count; ++k)
      state.product_buffers[k] = {particles(species.products[k]), &states_[species.products[k]].count};
    for (int side = 0; side < 2; ++side)
      state.absorbs[side] = absorbs(species.boundary_push.models[side].particle_boundary);
    (sources_[s] = species.charge).charges = at<u64>(places.total);
  }

  __device__ void load() {
    if (threadIdx.x < task_.species_count) set_up(threadIdx.x);
    __syncthreads();
    for (int s = 0; s < task_.species_count; ++s) {
      const auto& [species, dynamics, places] = task_.all[s];
      for (int j = threadIdx.x; j <= nodes_; j += blockDim.x) {
        at<u64>(places.own)[j] = at<u64>(places.seen)[j] = at<u64>(places.seen)[nodes_ + 1 + j] = 0;
        if (species.mean == nullptr || j == nodes_) continue;
        at<float>(places.sum)[j] = static_cast<const float*>(species.sum)[j];
        at<float>(places.mean)[j] = static_cast<const float*>(species.mean)[j];
      }
      for (int i = threadIdx.x; i < species.room; i += blockDim.x) absorption(s, i).step = 0;
      const ParticleView all = all_particles(s);
      for (i64 i = all.count * blockIdx.x / gridDim.x + threadIdx.x;
           i < all.count * (blockIdx.x + 1) / gridDim.x; i += blockDim.x) {
        if (all.alive(i)) particles(s).copy_from(static_cast<i64>(atomic_add(states_[s].count, 1)), all, i);
      }
    }
    __syncthreads();
    if (threadIdx.x < task_.species_count) states_[threadIdx.x].loaded = count(threadIdx.x);
    deposit_from(own_species_, 0);
    __syncthreads();
  }

  /// The blocks divide the nodes among themselves. The total charge is still that of `step`.
  __device__ void count_unstable(int s, i64 step) const {
    for (int j = blockIdx.x + (team_ - 1 - rank_) * gridDim.x; j < nodes_; j += team_ * gridDim.x)
      sources_[s].count_unstable(j, static_cast<int>(step % kUnstableSteps));
  }

  /// This function and `predraw` run while the block waits for the charge of the other blocks.
  __device__ void list_candidates(int s, i64 step) const {
    const auto& [species, dynamics, places] = task_.all[s];
    if (!states_[s].due || species.mcc.gases == nullptr) return;
    const NullCollisionTest null_collision_test = species.mcc.null_collision_test(step);
    const int known = count(s);
    for (int i = rank_; i < known; i += team_) {
      if (null_collision_test(column(s, kIdColumn)[i]) && particles(s).alive(i))
        at<std::uint16_t>(places.candidates)[atomicAdd(&states_[s].candidates, 1)] =
            static_cast<std::uint16_t>(i);
    }
  }

  /// Draws the random numbers of the candidates. Different warps draw the different parts of
  /// CollisionRandoms.
  __device__ void predraw(int s, i64 step) const {
    const auto& [species, dynamics, places] = task_.all[s];
    const int wanted = min(states_[s].candidates, species.predrawn);
    for (int warp = rank_ / 32; warp / CollisionRandoms::kParts * 32 < wanted; warp += team_ / 32) {
      const int k = warp / CollisionRandoms::kParts * 32 + rank_ % 32;
      if (k >= wanted) continue;
      const CollisionRandoms randoms{species.mcc.random,
                                     particles(s).id(at<std::uint16_t>(places.candidates)[k]), step, nullptr};
      randoms.predraw(warp % CollisionRandoms::kParts, at<CollisionRandoms::Predrawn>(places.predrawn)[k]);
    }
  }

  __device__ void collect_charge(const ReductionBuffer& reduction, const std::array<double, 2>& walls) const {
    // The last warps take the first nodes, because the first warps are busy in `predraw`.
    for (int j = blockDim.x - 1 - threadIdx.x; j <= nodes_; j += blockDim.x) {
      reduction.collect(j);
      if (j == nodes_) continue;
      double source =
          ChargeView{grid(), grid().nodes(), sources_, task_.species_count, task_.background}({j, 0, 0}, j);
      if (j == 1) source += walls[0];  // as Electrodes::add_to_source does
      if (j == task_.cells - 1) source += walls[1];
      at<double>(task_.source)[j] = source;
    }
  }

  __device__ void begin_step(int s, i64 step) const {
    BlockSpecies& state = states_[s];
    state.settled = count(s);
    if (!state.due) return;
    state.boundary_push.step = step;
    if (task_.history.records != nullptr)
      state.boundary_push.surface_tallies = record_of(s, static_cast<int>(step - task_.first)).tallies.data();
    ++state.boundary_push.pushes;
    state.entered += state.settled - state.loaded - state.lost;
  }

  __device__ void end_step(int s) const {
    BlockSpecies& state = states_[s];
    state.candidates = state.boundary_candidates = 0;
    state.phase = state.due ? 0 : state.phase + 1;
    state.due = state.phase + 1 == task_.all[s].species.subcycle;
  }

  __device__ void take_field(int frame) const {
    const double* potential = at<double>(task_.potential);
    const double* source = at<double>(task_.source);
    const Frames& frames = task_.frames;
    const bool records = frames.potential != nullptr && blockIdx.x + 1 == gridDim.x;
    for (int j = threadIdx.x; j < nodes_; j += blockDim.x) {
      const RealView field{at<float>(task_.field), Precision::float32};
      // The 1D form of PotentialView::node_field. That function keeps its indices in local memory, which
      // would double the time of a step.
      const double drop = potential[max(j - 1, 0)] - potential[min(j + 1, task_.cells)];
      field.set(j, j == 0             ? (is_conductor(0) ? drop - 0.5 * source[j] : 0)
                   : j == task_.cells ? (is_conductor(1) ? drop + 0.5 * source[j] : 0)
                                      : 0.5 * drop);
#pragma unroll
      for (int s = 0; s < kMaxPersistentSpecies; ++s) {
        if (s >= task_.species_count) break;
        const auto& [species, dynamics, places] = task_.all[s];
        if (states_[s].due) at<u64>(places.own)[j] = 0;
        if (species.mean != nullptr)
          AddToMean{field,
                    {at<float>(places.sum), field.precision},
                    {at<float>(places.mean), field.precision},
                    states_[s].phase,
                    species.subcycle}(j);
        if (records) frames.charges[s][frame * nodes_ + j] = at<u64>(places.total)[j];
      }
      if (!records) continue;
      frames.potential[frame * nodes_ + j] = potential[j];
      frames.source[frame * nodes_ + j] = source[j];
    }
  }

  /// Native atomic additions in shared memory have 32 bits. A carry, which is rare, is added to the upper 32
  /// bits.
  __device__ void deposit(int s, u32 position) const {
    const TypedDynamics<V>& dynamics = task_.all[s].dynamics;
    const CellPosition<V> place = dynamics.place({{position}});
    u32* halves = at<u32>(task_.all[s].places.own) + 2 * place.cell[0];
    const Vec<u32, 2> charges = split(dynamics.unit, Weights<V>(place.fraction).along[0]);
    const Vec<u32, 2> before{{atomicAdd(halves, charges[0]), atomicAdd(halves + 2, charges[1])}};
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      if (before[k] > ~charges[k]) atomicAdd(halves + 2 * k + 1, 1);
    }
  }

  __device__ void deposit_from(int s, int first) const {
    for (int i = first + rank_; i < count(s); i += team_) deposit(s, column(s, 0)[i]);
  }

  /// If BoundaryPush would certainly absorb this boundary candidate, removes it and records an Absorption.
  /// Returns whether the particle was removed.
  __device__ bool absorb(int s, int i, float vx, i64 step) const {
    const bool high = vx > 0;
    const auto distance = static_cast<float>(high ? ~column(s, 0)[i] : column(s, 0)[i]);
    const float path = std::abs(vx * task_.all[s].dynamics.counts_per_velocity[0]);
    if (!states_[s].absorbs[high] || !(path > 1.0001F * distance + 4 && path < 1e30F)) return false;
    const float* field = gather_field_of(s) + (high ? task_.cells - 1 : 0);
    absorption(s, i) = {vx, {field[0], field[1]}, static_cast<int>(step - task_.first) + 1};
    particles(s).remove(i);
    return true;
  }

  /// Pushes the particles. Lists the boundary candidates, and deposits the other particles. Returns whether
  /// this thread has listed a candidate.
  template <bool Plain>
  __device__ bool push_species(int s, i64 step) const {
    BlockSpecies& state = states_[s];
    const int settled = state.settled;
    if (!state.due || rank_ >= settled) return false;
    const auto& [species, dynamics, places] = task_.all[s];
    const Push push = Plain ? Push::plain : species.boundary_push.dynamics.push;
    bool listed = false;
    const auto velocities = [&](int axis) { return reinterpret_cast<float*>(column(s, 1 + axis)); };
    for (int i = rank_; i < settled; i += team_) {
      auto velocity = make_vec<3>(
          [&](int axis) { return axis == 0 || push != Push::plain ? velocities(axis)[i] : 0.0F; });
      if (is_dead(velocity[0])) continue;
      const V::Position from{{column(s, 0)[i]}};
      V::Position position = from;
      dynamics.advance(push, position, velocity, forces_on(s, push, from));
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        if (axis == 0 || push != Push::plain) velocities(axis)[i] = velocity[axis];
      }
      if (!dynamics.passes_wall(from, position, velocity)) {
        deposit(s, column(s, 0)[i] = position[0]);
      } else if (push == Push::relativistic || !absorb(s, i, velocity[0], step)) {
        at<std::uint16_t>(places.boundary_candidates)[atomicAdd(&state.boundary_candidates, 1)] =
            static_cast<std::uint16_t>(i);
        listed = true;
      }
    }
    return listed;
  }

  __device__ void finish_pushes(int s) const {
    for (int k = rank_; k < states_[s].boundary_candidates; k += team_) {
      const int i = at<std::uint16_t>(task_.all[s].places.boundary_candidates)[k];
      finish_push(states_[s].boundary_push, i);
      if (particles(s).alive(i)) deposit(s, column(s, 0)[i]);
    }
    __syncthreads();
  }

  __device__ void collide(int s, i64 step, bool last) const {
    BlockSpecies& state = states_[s];
    const auto& [species, dynamics, places] = task_.all[s];
    for (int k = rank_; k < state.candidates; k += team_) {
      const int i = at<std::uint16_t>(places.candidates)[k];
      const HistoryFrames& history = task_.history;
      if (!species.mcc
               .template operator()<false>(
                   particles(s), i, step, state.product_buffers.data(), ionizations_of(step, last),
                   k < species.predrawn ? at<CollisionRandoms::Predrawn>(places.predrawn) + k : nullptr,
                   history.records != nullptr ? history.collisions + (step - task_.first) * history.sets
                                              : nullptr)
               .removed)
        continue;
      atomicAdd(&state.lost, 1);
      const CellPosition<V> place = dynamics.place({{column(s, 0)[i]}});
      const auto withdraw = [own = at<u64>(places.own)](int node, u32 charge_part) {
        atomic_add(own[node], -u64{charge_part});
      };
      scatter_charge<V>(
          dynamics.unit, Weights<V>(place.fraction), [](int, int j) { return j; }, withdraw, place.cell[0]);
    }
  }

  ChargeSource* const sources_;
  /// The longest chain of dependent instructions determines the time of a step. So each species has its own
  /// team of warps, and the teams run in parallel. `own_species_` is the species of this thread.
  const int own_species_;
  const int rank_;  ///< the index of this thread within its team
  const int team_;  ///< the number of threads in the team
};

}  // namespace tonks::cuda
