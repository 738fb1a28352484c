// The sums of a beam are exact sums of fixed-point numbers. A first pass finds the largest value of each
// factor. So each term has 50 bits below its largest possible value, however narrow the beam is in angle or
// in energy.
#include "kernels/diagnostics/beam_moments.hpp"

#include "kernels/backend/for_each.hpp"
#include "kernels/diagnostics/kinematics.hpp"

namespace tonks {
namespace {

constexpr int kBeamSums = BeamSums::kCount;
/// The weight, the velocity, the momentum and the energy along the beam, and x and u in both planes.
using BeamFactors = std::array<double, 8>;

TONKS_HOST_DEVICE std::array<double, kBeamSums> beam_terms(const BeamFactors& factors) {
  const auto [w, v, p, e, x, u, y, s] = factors;
  return {w,         w * v,     w * p, w * e, w * e * e, w * x,     w * u,    w * x * x,
          w * u * u, w * x * u, w * y, w * s, w * y * y, w * s * s, w * y * s};
}

/// Each call takes up to kChunk particles. They are neighbours on a CPU, and interleaved on a GPU.
struct BeamParticles {
  static constexpr int kChunk = 64;

  ParticleView particles;
  Kinematics kinematics;
  HistogramAxis bins;
  std::array<int, 2> across;  ///< the transverse components
  FormulaView region;
  i64 stride;

  [[nodiscard]] i64 calls() const { return divide_up(particles.count, kChunk); }

  template <class Use>
  TONKS_HOST_DEVICE void visit(i64 call, const Use& use) const {
    const int axis = static_cast<int>(bins.coordinate);
    const i64 first = stride == 1 ? call * kChunk : call;
    const i64 end = std::min(first + kChunk * stride, particles.count);
    TONKS_NO_UNROLL
    for (i64 i = first; i < end; i += stride) {
      if (!particles.alive(i)) continue;
      const auto x = make_vec<3>([&](int along) { return kinematics.position(particles, along, i); });
      const double at = (x[axis] - bins.low) / (bins.high - bins.low);
      if (!(at >= 0 && at <= 1 && std::abs(region({x[0], x[1], x[2], 0})) > 0)) continue;
      const Vec3<double> u = kinematics.momentum_per_mass(particles, i);
      use(std::min(static_cast<int>(at * bins.bins), bins.bins - 1),
          BeamFactors{
              particles.has_weights() ? static_cast<double>(static_cast<i64>(particles.weight(i))) : 1,
              kinematics.velocity(particles, i)[axis], u[axis], kinematics.energy_per_mass(particles, i),
              x[across[0]], u[across[0]], x[across[1]], u[across[1]]});
    }
  }
};

struct FindLargestFactors {
  BeamParticles beam;
  u64* largest;  ///< the bits of a positive double have the order of its value

  TONKS_HOST_DEVICE void operator()(i64 call) const {
    BeamFactors own{};
    beam.visit(call, [&](int /*bin*/, const BeamFactors& factors) {
      for (int k = 0; k < 8; ++k) own[k] = std::max(own[k], std::abs(factors[k]));
    });
    for (int k = 0; k < 8; ++k) atomic_max(largest[k], std::bit_cast<u64>(own[k]));
  }
};

struct AddBeamTerms {
  BeamParticles beam;
  BeamFactors inverse_scales;
  SumRange range;
  u64* digits;

  TONKS_HOST_DEVICE void flush(int bin, std::array<PartialSum<1>, kBeamSums>& sums) const {
    TONKS_UNROLL
    for (int k = 0; k < kBeamSums; ++k) {
      u64* own = digits + 2 * (i64{bin} * kBeamSums + k);
      u64 low = sums[k].digit(0);
      u64 high = sums[k].digit(1);
      sums[k] = {};
      if (!combine_in_warp(own, low, high)) continue;
      if (low != 0) atomic_add(own[0], low);
      if (high != 0) atomic_add(own[1], high);
    }
  }

  TONKS_HOST_DEVICE void operator()(i64 call) const {
    std::array<PartialSum<1>, kBeamSums> sums{};
    int present = -1;
    beam.visit(call, [&](int bin, BeamFactors factors) {
      if (bin != present && present >= 0) flush(present, sums);
      present = bin;
      for (int k = 0; k < 8; ++k) factors[k] *= inverse_scales[k];
      const std::array<double, kBeamSums> terms = beam_terms(factors);
      for (int k = 0; k < kBeamSums; ++k) sums[k].add(terms[k], range);
    });
    if (present >= 0) flush(present, sums);
  }
};

/// A round beam has ⟨x²⟩ = ⟨r²⟩/2, ⟨x·u⟩ = ⟨r·u_r⟩/2 and ⟨u²⟩ = ⟨u_r² + u_θ²⟩/2.
void average_over_angle(BeamSums& sums) {
  const auto [radial, tangential] = sums.planes;
  sums.planes.fill({0, 0, radial.xx / 2, (radial.uu + tangential.uu) / 2, radial.xu / 2});
}

}  // namespace

void BeamDiagnostic::add(const Population& population, const Synchronizer& synchronizer,
                         const HistogramAxis& axis, FormulaView region, std::span<BeamSums> sums) {
  const RunContext& run = population.run;
  const int along = static_cast<int>(axis.coordinate);
  const auto pass = [&](const auto& make_body) {
    synchronizer.visit(population, [&](const ParticleView& particles) {
      BeamParticles beam{
          particles, Kinematics(run.problem), axis, {along == 0 ? 1 : 0, along == 2 ? 1 : 2}, region, 1};
      if (run.device.is_gpu()) beam.stride = beam.calls();
      for_each(run.device, beam.calls(), make_body(beam));
    });
  };
  constexpr i64 kFactors = std::tuple_size_v<BeamFactors>;
  const i64 size = kFactors + 2 * i64{kBeamSums} * axis.bins;
  zeros(run.device, words_, size);
  pass([&](const BeamParticles& beam) { return FindLargestFactors{beam, words_.data()}; });
  BeamFactors scales{};
  run.device.transfer(scales.data(), words_.data(), sizeof scales);
  for (const BeamFactors& other : run.ranks.all(scales))
    std::ranges::transform(scales, other, scales.begin(), [](double a, double b) { return std::max(a, b); });
  BeamFactors inverses{};
  for (int k = 0; k < kFactors; ++k) inverses[k] = 1 / (scales[k] = scales[k] > 0 ? scales[k] : 1);
  const SumRange range(0);
  pass([&](const BeamParticles& beam) {
    return AddBeamTerms{beam, inverses, range, words_.data() + kFactors};
  });

  std::vector<u64> digits = words_.download(size);
  digits.erase(digits.begin(), digits.begin() + kFactors);
  run.ranks.sum(digits);
  scales[0] *= population.species.weight_unit();
  scales[3] *= population.species.mass;
  const std::array<double, kBeamSums> units = beam_terms(scales);
  const u64* digit = digits.data();
  for (BeamSums& total : sums) {
    std::array<double, kBeamSums> values{};
    for (int k = 0; k < kBeamSums; ++k, digit += 2)
      values[k] = units[k] * TotalSum{{digit[0], digit[1]}}.value(range);
    auto own = std::bit_cast<BeamSums>(values);
    if (run.problem.grid.is_round()) average_over_angle(own);
    total = total + own;
  }
}

BeamHistory::BeamHistory(const RunContext& run, const std::vector<Population>& populations)
    : problem_(run.problem), populations_(populations) {
  if (is_active(problem_)) synchronizer_.emplace(run);
}

void BeamHistory::record_history(i64 /*row*/) {
  if (!synchronizer_) return;
  std::vector<BeamSums>& row = rows_.emplace_back();
  for (const BeamOutput& beam : problem_.output.history.beams) {
    const Grid& grid = problem_.grid;
    const HistogramAxis whole{static_cast<Coordinate>(beam.axis), 1, grid.coordinate(beam.axis, -1),
                              grid.coordinate(beam.axis, 2)};
    diagnostic_.add(populations_[beam.species], *synchronizer_, whole, {.constant = 1},
                    {&row.emplace_back(), 1});
  }
}

void BeamHistory::read_history(std::span<HistoryRow> rows) {
  for (std::size_t k = 0; k < std::min(rows.size(), rows_.size()); ++k) rows[k].beams = std::move(rows_[k]);
  rows_.clear();
}

}  // namespace tonks
