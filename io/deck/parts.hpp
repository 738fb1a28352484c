// The steps from a deck to a Problem, in their order. `top` is the whole deck.
#pragma once

#include "core/problem.hpp"
#include "io/deck/section.hpp"

namespace tonks {

void read_species(const Section& top, Problem& problem);
void read_fields(const Section& top, Problem& problem);
void read_output(const Section& top, Problem& problem);

/// The indices of the species that a key names.
std::vector<int> read_species_list(const Entry& entry, const Section& top, const Problem& problem);
/// A table's `every`.
Schedule read_schedule(const Section& section, const Problem& problem, i64 fallback);
HistogramOutput read_histogram(const Section& section, const Section& top, const Problem& problem);

/// Refuses a problem that is certain to give nonsense, and warns of one that is poorly resolved.
void review_physics(const Section& top, const Problem& problem);

/// The deck as TOML, in the order of the schema.
std::string write_resolved(Document& document);

}  // namespace tonks
