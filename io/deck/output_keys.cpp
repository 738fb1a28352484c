// The keys of the table [output].
#include "io/deck/key_tables.hpp"

namespace tonks {
namespace {

constexpr std::string_view kFirstAndLast = "the first and the last step";
constexpr std::string_view kWindow = "1; with `time.until` and without `every`, as long as `time.until.then`";
constexpr std::string_view kStride =
    "The time average uses only the steps that are multiples of this number, which saves computing time. "
    "The number should have no common factor with the number of steps in a period, such as the RF period. "
    "Rates of events use every step.";
constexpr std::string_view kRates =
    "The processes and reactions whose rates are written as arrays. Use the names that `tonks check` lists.";

// clang-format off
constexpr auto kOutputKeys = std::to_array<Key>({
  {.path = "output.formats", .type = Type::choice, .shape = Shape::list, .choices = "vtk openpmd", .fallback = "['vtk']",
   .help = "The formats of the field files and the particle files. Maps, histograms and tracks are always written "
           "as VTK files."},
  {.path = "output.history.every", .type = Type::integer, .range = kCount,
   .otherwise = "1, or the smallest value that gives at most 10,000 rows and does not alias a periodic signal",
   .help = "The number of steps between two rows of history.csv."},
  {.path = "output.history.modes", .type = Type::integer, .shape = Shape::list_of_lists, .fallback = "[]",
   .help = "The Fourier modes of the potential to record in history.csv. Each mode lists its number of wavelengths "
           "in the box along every axis. An example in 2D is [[1, 0], [1, -2]]."},
  {.path = "output.history.beams.NAME", .type = Type::choice, .choices = "x y z r", .otherwise = "none",
   .help = "The axis along which the species NAME is a beam. The history then has its size, its emittance and its energy "
           "spread. An example is beams = {ions = \"z\"}."},
  {.path = "output.history.probes.NAME", .type = Type::real, .shape = Shape::per_axis, .unit = "m", .otherwise = "none",
   .help = "The position of a probe. The potential and the electric field at this point are recorded in "
           "history.csv."},
  {.path = "output.history.processes", .type = Type::boolean, .otherwise = "false",
   .help = "If true, history.csv has the events and the lost energy of each single process, and the lost energy of "
           "each reaction."},
  {.path = "output.cycles.period", .type = Type::real, .unit = "s", .range = kPositive, .otherwise = "none",
   .help = "With this key, cycles.csv has one row for each period, with the biases, the powers, the losses and the fluxes. If "
           "a formula depends on t, the period must be a whole number of steps. Otherwise it is any window of time."},
  {.path = "output.fields.enabled", .type = Type::boolean, .fallback = "true",
   .help = "If false, no field files are written."},
  {.path = "output.fields.every", .type = Type::integer, .range = kCount, .otherwise = kFirstAndLast,
   .help = "The number of steps between two field files."},
  {.path = "output.fields.average", .type = Type::integer, .range = kCount, .otherwise = kWindow,
   .help = "The number of steps in the time average that each field file holds. The averaging window ends at the "
           "step of the file."},
  {.path = "output.fields.stride", .type = Type::integer, .range = kCount, .otherwise = "1", .help = kStride},
  {.path = "output.fields.moments", .type = Type::choice, .shape = Shape::list, .choices = kChoices<kMomentNames>, .fallback = "[]",
   .help = "Additional arrays in the field files. Each moment is written for each species. The ionization rate is "
           "written for each [collisions.NAME] table that has an ionization process."},
  {.path = "output.fields.rates", .type = Type::text, .shape = Shape::list, .otherwise = "none", .help = kRates},
  {.path = "output.maps.NAME.period", .type = Type::real, .unit = "s", .range = kPositive,
   .help = "The period of the map, such as the RF period. A map holds the fields along one line as a function of "
           "the phase within this period. The period must be a whole number of steps."},
  {.path = "output.maps.NAME.periods", .type = Type::integer, .range = {1, 1e6}, .otherwise = kWindow,
   .help = "The number of periods over which each file of the map is averaged. The averaging window ends at the "
           "step of the file."},
  {.path = "output.maps.NAME.phases", .type = Type::integer, .range = {1, 1e5},
   .otherwise = "the largest possible number up to 200",
   .help = "The number of equal phase intervals in one period. This number must divide the number of steps in the "
           "period."},
  {.path = "output.maps.NAME.stride", .type = Type::integer, .range = kCount, .fallback = "1", .help = kStride},
  {.path = "output.maps.NAME.axis", .type = Type::choice, .choices = "x y z r", .otherwise = "x, or r on a round grid",
   .help = "The axis to which the line of the map is parallel."},
  {.path = "output.maps.NAME.through", .type = Type::real, .shape = Shape::per_axis, .unit = "m",
   .otherwise = "the centre of the box",
   .help = "A point that selects the line of the map in 2D and 3D. The map uses the line of nodes that is nearest "
           "to this point."},
  {.path = "output.maps.NAME.moments", .type = Type::choice, .shape = Shape::list, .choices = kChoices<kMomentNames>,
   .otherwise = "power_density; also ionization_rate if there is ionization",
   .help = "Additional arrays in the map. Each moment is written for each species. The ionization rate is written "
           "for each [collisions.NAME] table that has an ionization process."},
  {.path = "output.maps.NAME.rates", .type = Type::text, .shape = Shape::list, .otherwise = "none", .help = kRates},
  {.path = "output.maps.NAME.every", .type = Type::integer, .range = kCount, .otherwise = "only the last step",
   .help = "The number of steps between two files of the map."},
  {.path = "output.particles.every", .type = Type::integer, .range = kCount, .otherwise = kFirstAndLast,
   .help = "The number of steps between two particle files. Particle files are written only if the deck has the "
           "table [output.particles]."},
  {.path = "output.particles.sample", .type = Type::integer, .range = kCount, .otherwise = "all particles",
   .help = "The largest number of macro-particles of each species in one file. A new sample is drawn for each file."},
  {.path = "output.histograms.NAME.species", .type = Type::text, .shape = Shape::list,
   .help = "The species whose particles are counted. Give one name or a list of names."},
  {.path = "output.histograms.NAME.surface", .type = Type::text, .otherwise = "none",
   .help = "The name of a side or an object. With this key, each file of the histogram counts the impacts on this "
           "surface since the previous file."},
  {.path = "output.histograms.NAME.axes", .type = Type::choice, .shape = Shape::list,
   .choices = "x y z vx vy vz energy angle r vr vtheta",
   .help = "The one, two or three coordinates of the histogram. For example, [\"x\", \"vx\"] gives a phase space. "
           "The coordinate angle needs `surface`, and is the angle between the velocity at impact and the surface "
           "normal."},
  {.path = "output.histograms.NAME.bins", .type = Type::integer, .shape = Shape::list, .range = {1, 1 << 24},
   .fallback = "64",
   .help = "The number of bins. Give one number for all axes, or one number for each axis."},
  {.path = "output.histograms.NAME.range", .type = Type::real, .shape = Shape::list_of_lists,
   .otherwise = "the box for positions; twice the drift plus five thermal speeds for velocities and energy; 0 to 90 "
                "deg for angle; required for velocities and energy with `surface`",
   .help = "The interval [low, high] of each axis. Each value has a unit that fits its axis, such as \"90 deg\". "
           "Particles outside the intervals are not counted."},
  {.path = "output.histograms.NAME.every", .type = Type::integer, .range = kCount, .otherwise = kFirstAndLast,
   .help = "The number of steps between two files of the histogram."},
  {.path = "output.histograms.NAME.average", .type = Type::integer, .range = kCount, .otherwise = kWindow,
   .help = "The number of steps in the time average that each file of the histogram holds. The averaging window "
           "ends at the step of the file. The windows of a histogram do not overlap, so a window begins after the "
           "previous file."},
  {.path = "output.histograms.NAME.stride", .type = Type::integer, .range = kCount, .otherwise = "1", .help = kStride},
  {.path = "output.histograms.NAME.region", .type = Type::profile, .otherwise = "the whole box",
   .help = "A condition that is true where particles are counted, such as \"abs(x - L / 2) < L / 20\"."},
  {.path = "output.histograms.NAME.beam", .type = Type::boolean, .otherwise = "false",
   .help = "If true, each bin also gets the current, the size, the emittance and the energy spread of the species. The "
           "only axis must be the position along the beam."},
  {.path = "output.impacts.NAME.species", .type = Type::text,
   .help = "The species whose impacts are listed in impacts/NAME.csv. A source can inject this file."},
  {.path = "output.impacts.NAME.surface", .type = Type::text,
   .help = "The side or the object that absorbs these particles."},
  {.path = "output.checkpoint.every", .type = Type::integer, .range = kCount, .otherwise = "only the last step",
   .help = "The number of steps between two checkpoints. The last step gets a checkpoint only if the deck has the "
           "table [output.checkpoint]."},
  {.path = "output.checkpoint.interval", .type = Type::real, .unit = "s", .range = kPositive, .fallback = "1800",
   .help = "A checkpoint is also written when this wall-clock time has passed since the previous checkpoint."},
  {.path = "output.tracks.species", .type = Type::text, .shape = Shape::list, .otherwise = "all mobile species",
   .help = "The species in which particles are tracked. Tracks are written only if the deck has the table "
           "[output.tracks]."},
  {.path = "output.tracks.count", .type = Type::integer, .range = {1, 1e4}, .fallback = "16",
   .help = "The largest number of tracked particles in each species. The tracked particles are an evenly spread "
           "sample of the species."},
  {.path = "output.tracks.particles", .type = Type::integer, .shape = Shape::list, .range = kNotNegative,
   .otherwise = "chosen by `count`",
   .help = "The indices of the tracked particles. Give this key instead of `count`. The initial particles are "
           "numbered from 0, for example in the order of the rows of a `file`. Particles from sources get the "
           "following numbers."},
  {.path = "output.tracks.every", .type = Type::integer, .range = kCount,
   .otherwise = "1, or the smallest value that gives at most 10,000 points and does not alias a periodic signal",
   .help = "The number of steps between two points of a track."},
});
// clang-format on

}  // namespace

std::span<const Key> output_keys() { return kOutputKeys; }

}  // namespace tonks
