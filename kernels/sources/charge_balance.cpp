#include "kernels/sources/charge_balance.hpp"

#include "kernels/backend/for_each.hpp"

namespace tonks {
namespace {

struct DecideBalance {
  const ChargeBalance::Term* terms;
  i64 term_count;
  bool is_in_tallies;
  i64 limit;
  ChargeBalance::State* state;

  TONKS_HOST_DEVICE void operator()(i64 /*once*/) const {
    double absorbed = 0;
    for (i64 k = 0; k < term_count; ++k) absorbed += terms[k].charge * terms[k].absorbed(terms[k].surface);
    const i64 before = state->before + state->count;
    const auto rounded = static_cast<i64>(std::floor(std::clamp(absorbed, -1e18, 1e18) + 0.5));
    const i64 due = std::max<i64>(rounded - (is_in_tallies ? 0 : before), 0);
    const i64 count = std::min(due, limit);
    *state = {before, count, due - count};
  }
};

}  // namespace

ChargeBalance::ChargeBalance(const RunContext& run, const Source& source,
                             const ParticleBoundaries& boundaries)
    : device_(&run.device),
      is_in_tallies_(std::ranges::count(source.balances, source.surface) > 0),
      state_(run.device, 1) {
  const std::vector<Species>& all = run.problem.species;
  const Species& own = all[source.products.front().species];
  std::vector<Term> terms;
  for (int i = 0; i < std::ssize(all); ++i) {
    for (const int surface : source.balances)
      terms.push_back(
          {boundaries.net_absorption(i), surface, all[i].charge / own.charge * (all[i].weight / own.weight)});
  }
  terms_ = Buffer<Term>(run.device, terms);
  state_.clear();
}

void ChargeBalance::decide(i64 limit) const {
  for_each(*device_, 1, DecideBalance{terms_.data(), terms_.size(), is_in_tallies_, limit, state_.data()});
}

void ChargeBalance::serialize(Archive& archive, const std::string& key) {
  State state = state_.download()[0];
  archive.serialize(key + "/balance", state);
  device_->transfer(state_.data(), &state, sizeof state);
}

}  // namespace tonks
