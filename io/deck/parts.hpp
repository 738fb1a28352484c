// The readers of the tables of a deck. They only fill in a Problem. `prepare` and `validate` run afterwards.
// The argument `top` is the whole deck.
#pragma once

#include "core/problem/problem.hpp"
#include "io/data/particle_file.hpp"
#include "io/deck/deck.hpp"
#include "io/deck/section.hpp"

namespace tonks {

/// Reads the walls and the objects, without their particle boundaries.
void read_surfaces(const Section& top, Problem& problem);
void read_species(const Section& top, Problem& problem);
void read_sources(const Section& top, Problem& problem);
void read_particle_boundaries(const Section& top, Problem& problem);
void read_gases(const Section& top, Problem& problem);
void read_collisions(const Section& top, Problem& problem);
/// Reads the Coulomb collisions too.
void read_reactions(const Section& top, Problem& problem);
void read_output(const Section& top, Problem& problem);
/// Call this before any formula of the time is read.
void read_start(const Section& top, Problem& problem, const StartReader& read_folder);
/// Call this after all formulas.
void read_controls(const Section& top, Problem& problem);

/// Reads the file that the key `file` names, or returns nothing after an error. If it is `timed`, a CSV file
/// must have times. It need not have the coordinate `ignored_axis`.
std::optional<ParticleFile> read_particle_file(const Section& section, const Section& top,
                                               const Problem& problem, const Species& species,
                                               bool timed = false, int ignored_axis = -1);
/// Reads the keys `kappa`, `distribution` and `velocity_range` of a species or a source.
Distribution read_distribution(const Section& section, const Section& top, const Problem& problem);
/// Clears the components of a temperature that the formula of a distribution replaces.
void apply_distribution(const Section& section, const Problem& problem, const Distribution& distribution,
                        VectorFormula& temperature, const VectorFormula& drift);
/// The value of Species::weight for the weights of a file: their mean.
double reference_weight(const std::vector<double>& weights);

/// The indices of the species that a key names.
std::vector<int> read_species_list(const Entry& entry, const Section& top, const Problem& problem);
/// The index of the one species that a key names, or −1 after an error.
int read_one_species(const Entry& entry, const Section& top, const Problem& problem);
/// The index of a wall or an object, or −1 after an error.
int read_surface_name(const Entry& entry, const Section& top, const Problem& problem);
/// The index of a gas, or −1 after an error.
int read_gas_name(const Entry& entry, const Section& top, const Problem& problem);

/// The species and gases that a key names, with their repetitions. Unknown names are left out.
std::vector<Substance> read_substances(const Entry& entry, const Section& top, const Problem& problem);

/// The coordinate that a key names. The name must belong to the geometry.
Coordinate read_coordinate(const Entry& entry, const Grid& grid);

/// Reports an error for each species name in the table `key` that is not in `allowed`.
void check_species_table(const Section& section, const std::string& key,
                         const std::vector<std::string>& allowed);

/// Reads the key `every` of a table.
Schedule read_schedule(const Section& section, i64 fallback);
/// Reads the key `period`, in steps. Unless it `is_exact`, it is rounded. Returns nothing after an error.
std::optional<i64> read_period(const Section& section, const Section& top, const Problem& problem,
                               bool is_exact);
/// The steps of a time average that the deck does not state. With `time.until`, a single file averages over
/// the last periods even if the run reaches its limit. Call this before `every` is read.
i64 default_window(const Section& section, const Problem& problem);
/// Reads the keys `every`, `average` and `stride` of a table.
TimeAverage read_time_average(const Section& section, const Problem& problem);

/// The field files, if any, and then the maps.
std::vector<FieldOutput> read_field_outputs(const Section& section, const Section& top,
                                            const Problem& problem);

void read_processes(const Section& section, const Section& top, const Problem& problem,
                    Collisions& collisions);

HistogramOutput read_histogram(const Section& section, const Section& top, const Problem& problem);

/// Writes the defaults that `prepare` has chosen into the deck, so that the stored deck states them.
void record_prepared_defaults(const Section& top, const Problem& problem);
void record_default_ranges(const Section& section, HistogramOutput histogram);

/// The deck as TOML, in the order of the schema.
std::string write_resolved(Document& document);

/// See Deck::canonical_values.
std::map<std::string, std::string> list_meanings(const Reading& reading);

}  // namespace tonks
