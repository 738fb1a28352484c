// The parts of `prepare` and of `validate`.
#pragma once

#include "core/problem/prepare.hpp"
#include "core/problem/start_state.hpp"

namespace tonks {

/// The point of a side that lies next to `where`.
inline SpacetimePoint onto_side(const Grid& grid, int side, SpacetimePoint where) {
  where[side / 2] = grid.coordinate(side / 2, side % 2);
  return where;
}

/// Checks the ranges, sizes and indices that the other parts rely on. Returns false if these parts cannot
/// run.
bool check_inputs(Problem& problem, Findings& findings);

/// These two report the formulas that need a table where it has no value. The second needs prepared objects.
void check_tables_of_objects(Problem& problem, Findings& findings);
void check_table_uses(Problem& problem, Findings& findings);

void prepare_objects(Problem& problem, Findings& findings);
/// Prepares the velocity distributions of the species.
void prepare_distributions(Problem& problem, Findings& findings);
/// Adds the sources and the Robin terms of the ambient sides. It needs the formulas that the deck has given
/// to the species.
void prepare_ambient(Problem& problem, Findings& findings);
/// Whether the ambient plasma of a species enters through a side.
bool lets_in(const Problem& problem, const Surface& side, std::size_t species);
void add_robin_terms(Problem& problem);
/// An estimate of the largest potential on an ambient side, as a fraction of the potential of a conductor. It
/// is 0 unless the conductor is a body whose potential spreads in three dimensions.
double potential_fraction_at(const Problem& problem, int body, const Surface& side);
void prepare_species(Problem& problem, Findings& findings);
/// Applies Problem::start. The species must have their weights.
void prepare_start(Problem& problem, Findings& findings);
void carry_particles(const Problem& problem, const StartState::OfSpecies& old, Species& species,
                     Findings& findings);
void prepare_sources(Problem& problem, Findings& findings);
void prepare_beam(const Problem& problem, Source& source, Findings& findings);
void prepare_light(const Problem& problem, Source& source, Findings& findings);
void prepare_listed_source(Problem& problem, Source& source, Findings& findings);
/// Prepares the gases too.
void prepare_collisions(Problem& problem, Findings& findings);
/// Prepares the Coulomb collisions too, and chooses Problem::gas_interval.
void prepare_reactions(Problem& problem);
void prepare_weights(Problem& problem, const Findings& findings);
void prepare_output(Problem& problem, Findings& findings);

void validate_geometry(const Problem& problem, Findings& findings);
void validate_weights(const Problem& problem, Findings& findings);
void validate_surfaces(const Problem& problem, Findings& findings);
void validate_ambient(const Problem& problem, Findings& findings);
void validate_fluids(const Problem& problem, Findings& findings);
void validate_sources(const Problem& problem, Findings& findings);
void validate_emissions(const Problem& problem, Findings& findings);
void validate_collisions(const Problem& problem, Findings& findings);
void validate_gases(const Problem& problem, Findings& findings);
void validate_reactions(const Problem& problem, Findings& findings);
void validate_divergence(const Problem& problem, Findings& findings);
void validate_output(const Problem& problem, Findings& findings);
void validate_study(const Problem& problem, Findings& findings);
void validate_resolution(const Problem& problem, Findings& findings);

/// Notes that events feed or consume a substance, and are counted in the weights of `species`. It has no
/// effect unless the substance is a gas that evolves.
void count_by(Problem& problem, const Substance& substance, int species);

/// Reports an error if a point is outside the box or inside an object. `open` is 0 in the objects.
bool require_open_place(const Grid& grid, const Formula& open, const PhasePoint& particle,
                        const std::string& key, Findings& findings);

/// Reports an error if a formula is not finite somewhere in the run, and a warning if it is poorly resolved.
void validate_formula(const Problem& problem, const ExternalField& field, const std::string& key,
                      Findings& findings);

}  // namespace tonks
