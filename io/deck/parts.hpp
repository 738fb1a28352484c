// The steps from a deck to a Problem, in their order. `top` is the whole deck.
#pragma once

#include "core/problem.hpp"
#include "io/deck/section.hpp"

namespace tonks {

/// Walls and objects, but for what they do with particles.
void read_surfaces(const Section& top, Problem& problem);
void read_species(const Section& top, Problem& problem);
void read_sources(const Section& top, Problem& problem);
void read_contacts(const Section& top, Problem& problem);
void read_collisions(const Section& top, Problem& problem);
void read_fields(const Section& top, Problem& problem);
void read_output(const Section& top, Problem& problem);

/// The indices of the species that a key names.
std::vector<int> read_species_list(const Entry& entry, const Section& top, const Problem& problem);
/// The index of the one species that a key names, or −1 after an error.
int read_one_species(const Entry& entry, const Section& top, const Problem& problem);
/// Likewise for a wall or an object.
int read_surface_name(const Entry& entry, const Section& top, const Problem& problem);
/// Likewise for a gas.
int read_gas_name(const Entry& entry, const Section& top, const Problem& problem);
/// Reports the names in a table by species that are not `allowed`.
void check_species_table(const Section& section, const std::string& key,
                         const std::vector<std::string>& allowed);
/// Refuses a field that is no number somewhere in the run, and warns of one that is poorly resolved. Returns
/// its peak.
double review_formulas(const Section& section, const std::string& key, const Problem& problem,
                       const ExternalField& field);
/// A table's `every`.
Schedule read_schedule(const Section& section, const Problem& problem, i64 fallback);
/// A table's `every`, `average` and `stride`.
Averaged read_averaged(const Section& section, const Problem& problem);
/// The field files, or none, and then the maps.
std::vector<FieldOutput> read_field_outputs(const Section& section, const Section& top,
                                            const Problem& problem);
void read_processes(const Section& section, const Section& top, const Problem& problem,
                    Collisions& collisions);
HistogramOutput read_histogram(const Section& section, const Section& top, const Problem& problem);

/// Refuses a problem that is certain to give nonsense, and warns of one that is poorly resolved.
void review_physics(const Section& top, const Problem& problem);

/// The deck as TOML, in the order of the schema.
std::string write_resolved(Document& document);

/// See Deck::meanings.
std::map<std::string, std::string> list_meanings(const Reading& reading);

}  // namespace tonks
