#include "kernels/ranks/pool.hpp"

#include <algorithm>

namespace tonks {
namespace {

/// The births and losses travel as one more account.
void sum_books(Population& population, i64 created_before, i64 lost_before) {
  std::vector<Account> books = population.accounts.download();
  for (Account& account : books) account.square.carry();
  books.push_back({.absorbed = static_cast<u64>(population.lost - lost_before),
                   .emitted = static_cast<u64>(population.created - created_before)});
  population.device.ranks().sum(books);
  population.lost = lost_before + static_cast<i64>(books.back().absorbed);
  population.created = created_before + static_cast<i64>(books.back().emitted);
  books.pop_back();
  if (!books.empty())
    population.device.transfer(population.accounts.data(), books.data(), books.size() * sizeof(Account));
}

}  // namespace

void sum_over_ranks(Device& device, u64* words, i64 count) {
  Ranks& ranks = device.ranks();
  for (i64 first = 0; ranks.size() > 1 && first < count; first += Ranks::kPart) {
    const i64 size = std::min(Ranks::kPart, count - first);
    if (ranks.is_direct(device.is_gpu())) {
      device.wait();
      ranks.sum_directly(words + first, size);
    } else {
      u64* staged = device.staging(size);
      device.transfer(staged, words + first, 8 * size);
      ranks.sum_directly(staged, size);
      device.transfer(words + first, staged, 8 * size);
    }
  }
}

void sum_over_ranks(Device& device, const Buffer<u64>& words) {
  sum_over_ranks(device, words.data(), words.size());
}

void sum_over_ranks(Ranks& ranks, std::vector<Tally>& tallies) {
  for (Tally& tally : tallies) {
    for (TotalSum& sum : tally.sums) sum.carry();
  }
  ranks.sum(tallies);
}

void Pool::split(std::vector<Population>& populations, i64 step) {
  changing_.clear();
  for (int i = 0; is_shared() && i < std::ssize(populations); ++i) {
    Population& population = populations[i];
    const Species& species = population.species;
    const bool due = (step + 1) % species.subcycle == 0;
    const bool moves = due && species.mobile;
    if (!moves && !species.gains && !(due && species.loses)) continue;
    changing_.push_back({i, population.created, population.lost});
    if (device_.ranks().is_first()) continue;
    if (!moves) population.charge.clear();  // a move starts from nothing on every rank
    population.stuck.clear();
    population.accounts.clear();
  }
}

void Pool::sum(std::vector<Population>& populations) {
  for (const Changing& one : changing_) {
    Population& population = populations[one.species];
    sum_over_ranks(device_, population.charge);
    sum_over_ranks(device_, population.stuck);
    if (population.species.gains || population.species.loses || population.accounts.size() > 0)
      sum_books(population, one.created, one.lost);
  }
}

}  // namespace tonks
