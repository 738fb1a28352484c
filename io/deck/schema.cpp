#include "io/deck/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/problem/problem.hpp"

namespace tonks {
namespace {

constexpr Range kPositive{.low = 0, .above_low = true};
constexpr Range kNotNegative{.low = 0};
constexpr Range kCount{1, 1e15};
constexpr std::string_view kFirstAndLast = "the first and the last step";

/// The names in some tables, with a space between two names.
template <const auto&... Tables>
constexpr auto kJoinedNames = [] {
  std::array<char, 200> text{};
  std::size_t length = 0;
  const auto add = [&](const auto& table) {
    for (const auto& entry : table) {
      if (length > 0) text.at(length++) = ' ';
      for (const char letter : std::string_view(entry.name)) text.at(length++) = letter;
    }
  };
  (add(Tables), ...);
  return text;
}();
template <const auto&... Tables>
constexpr std::string_view kChoices = kJoinedNames<Tables...>.data();

/// A process of this kind becomes an elastic one.
constexpr std::array kEffectiveKind{Named<CollisionKind>{CollisionKind::elastic, "effective"}};

constexpr std::string_view kStride =
    "Only the steps that are multiples of this count, which saves time. It should share no factor with a "
    "period.";

// clang-format off
// What a process takes from its collisions, unless it has its own.
#define TONKS_PROCESS_KEYS(table, or_else) \
  {.path = table ".ions", .type = Type::text, .otherwise = or_else("none, for test particles"), \
   .help = "The species that ionisation feeds, or charge exchange with another gas. It may have any weight."}, \
  {.path = table ".negative_ions", .type = Type::text, .otherwise = or_else("none, for test particles"), \
   .help = "The species that attachment feeds."}, \
  {.path = table ".sharing", .type = Type::choice, .choices = kChoices<kSharingRuleNames>, \
   .otherwise = or_else("equal; opal for the built-in set"), \
   .help = "How the two electrons of an ionisation share the energy that is left."}, \
  {.path = table ".opal_energy", .type = Type::real, .unit = "eV", .range = kPositive, \
   .otherwise = or_else("the threshold; 10 eV for the built-in set"), \
   .help = "The width of Opal's spectrum of the new electron."}, \
  {.path = table ".angles", .type = Type::choice, .choices = "isotropic binary", \
   .otherwise = or_else("isotropic; binary for the built-in set"), \
   .help = "Where those two go: anywhere, or at the angles of a collision of two free electrons."}
#define TONKS_AS_GIVEN(text) text
#define TONKS_INHERITED(text) "that of its collisions"

// What a wall and an object have in common.
#define TONKS_SURFACE_KEYS(table, fallback_text) \
  {.path = table ".NAME.potential", .type = Type::field, .unit = "V", .fallback = "0", \
   .help = "That of a conductor or, with a circuit, that of the source behind it."}, \
  {.path = table ".NAME.floating", .type = Type::boolean, .fallback = "false", \
   .help = "The conductor has no wire. It starts uncharged, and keeps the charge that it absorbs."}, \
  {.path = table ".NAME.resistance", .type = Type::real, .unit = "Ohm", .range = kNotNegative, .otherwise = "none", \
   .help = "In series between the source and the conductor, for 1 m² in 1D and for 1 m in 2D."}, \
  {.path = table ".NAME.inductance", .type = Type::real, .unit = "H", .range = kNotNegative, .otherwise = "none", \
   .help = "In series, likewise."}, \
  {.path = table ".NAME.capacitance", .type = Type::real, .unit = "F", .range = kPositive, .otherwise = "none", \
   .help = "In series, likewise: a blocking capacitor, which starts uncharged."}, \
  {.path = table ".NAME.current", .type = Type::field, .unit = "A", .otherwise = "none", \
   .help = "In place of `potential`: a current into the conductor, of t alone. Per m² in 1D, per m in 2D."}, \
  {.path = table ".NAME.particles", .type = Type::choice, .choices = kChoices<kParticleBoundaryNames>, .otherwise = (fallback_text), \
   .help = "What happens to a particle that hits it. A thermal surface sends it back from a Maxwellian."}, \
  {.path = table ".NAME.temperature", .type = Type::real, .unit = "eV", .range = kPositive, \
   .otherwise = "that of the species' source here, or else the species' own", \
   .help = "That of a thermal surface."}, \
  {.path = table ".NAME.particles.NAME", .type = Type::choice, .choices = kChoices<kParticleBoundaryNames>, .otherwise = (fallback_text), \
   .help = "The same for one species: particles = {electrons = \"thermal\"}."}

constexpr auto kKeys = std::to_array<Key>({
  {.path = "constants.NAME", .type = Type::real, .otherwise = "none",
   .help = "A value that formulas may use. It may carry any unit but one of energy or temperature."},

  {.path = "grid.cells", .type = Type::integer, .shape = Shape::per_axis, .range = {2, 1 << 24},
   .help = "Cells along x, y and z. One, two or three entries make the run 1D, 2D or 3D."},
  {.path = "grid.size", .type = Type::real, .shape = Shape::per_axis, .unit = "m", .range = kPositive,
   .help = "The lengths of the box."},
  {.path = "grid.lower", .type = Type::real, .shape = Shape::per_axis, .unit = "m", .otherwise = "the origin",
   .help = "The box's lower corner."},

  {.path = "time.step", .type = Type::real, .unit = "s", .range = kPositive,
   .help = "The time step."},
  {.path = "time.steps", .type = Type::integer, .range = {0, 1e15}, .otherwise = "from `end`",
   .help = "The number of steps."},
  {.path = "time.end", .type = Type::real, .unit = "s", .range = kNotNegative, .otherwise = "from `steps`",
   .help = "In place of `steps`: stop at the first step that reaches this time."},

  {.path = "numerics.seed", .type = Type::integer, .range = kNotNegative, .fallback = "0",
   .help = "Chooses the random numbers, and where a quiet start's sequence of velocities begins."},
  {.path = "numerics.precision", .type = Type::choice, .choices = kChoices<kPrecisionNames>, .fallback = "'single'",
   .help = "Of particles, fields and their files. Double takes twice the memory, and about twice the time."},
  {.path = "numerics.shape", .type = Type::integer, .range = {1, 3}, .fallback = "1",
   .help = "1 for linear, 2 for quadratic and 3 for cubic particles. Wider ones make less noise and heating, and cost more."},
  {.path = "numerics.scheme", .type = Type::choice, .choices = kChoices<kSchemeNames>,
   .fallback = "'momentum_conserving'",
   .help = "The energy-conserving scheme lets the cells of a plasma at rest be many Debye lengths wide."},
  {.path = "numerics.smoothing", .type = Type::integer, .range = {0, 1000}, .fallback = "0",
   .help = "Passes of the filter (¼, ½, ¼) along each axis over the charge that the field is solved from."},
  {.path = "numerics.relativistic", .type = Type::boolean, .fallback = "false",
   .help = "Relativistic motion. Decks and files still hold velocities, and the field stays electrostatic."},
  {.path = "numerics.collision_rule", .type = Type::choice, .choices = kChoices<kCollisionRuleNames>,
   .fallback = "'null_collision'",
   .help = "A particle collides with the probability (1 − exp(−ν_max·dt))·ν/ν_max, as in Turner's benchmark, or "
           "with 1 − exp(−ν·dt), which does not depend on how far the tables reach."},
  {.path = "numerics.allow_unstable", .type = Type::boolean, .fallback = "false",
   .help = "Run even if ωp·dt is 2 or more, where the scheme is unstable."},

  {.path = "fields.background", .type = Type::choice, .choices = "none neutralizing", .fallback = "'none'",
   .help = "A uniform, fixed charge that cancels the species' net charge at t = 0. Without it, a periodic box "
           "whose net charge is over 1e-3 of the largest species' is refused."},
  {.path = "fields.external_E", .type = Type::field, .shape = Shape::three, .unit = "V/m", .fallback = "[0, 0, 0]",
   .help = "An electric field that particles feel besides their own. Files and probes do not include it."},
  {.path = "fields.external_B", .type = Type::field, .shape = Shape::three, .unit = "T", .fallback = "[0, 0, 0]",
   .help = "A magnetic field. If it varies in time, the electric field that it induces is not added."},
  {.path = "fields.self_consistent", .type = Type::boolean, .fallback = "true",
   .help = "If false, particles make no field, and move in the external fields and those of the electrodes."},

  {.path = "species.NAME.particle", .type = Type::choice, .choices = kChoices<kParticleNames>,
   .otherwise = "from `charge` and `mass`",
   .help = "Sets the charge and the mass."},
  {.path = "species.NAME.charge", .type = Type::real, .unit = "C", .otherwise = "from `particle`",
   .help = "The charge of one real particle, such as \"q_e\"."},
  {.path = "species.NAME.mass", .type = Type::real, .unit = "kg", .range = kPositive, .otherwise = "from `particle`",
   .help = "The mass of one real particle, such as \"39.95 amu\"."},
  {.path = "species.NAME.density", .type = Type::profile, .unit = "m^-3", .range = {0, kLargestDensity},
   .otherwise = "none: the species starts empty",
   .help = "The number density at t = 0."},
  {.path = "species.NAME.temperature", .type = Type::profile, .shape = Shape::one_or_three, .unit = "eV",
   .range = kNotNegative, .fallback = "0",
   .help = "The temperature at t = 0, or one along each of x, y and z. It must carry a unit, such as eV or K."},
  {.path = "species.NAME.drift", .type = Type::profile, .shape = Shape::three, .unit = "m/s", .fallback = "[0, 0, 0]",
   .help = "The mean velocity at t = 0."},
  {.path = "species.NAME.per_cell", .type = Type::real, .range = kPositive, .otherwise = "from `weight`",
   .help = "Macro-particles per cell at the start, as a mean over the whole box."},
  {.path = "species.NAME.weight", .type = Type::real, .range = kPositive, .otherwise = "from `per_cell`",
   .help = "In place of `per_cell`: real particles per macro-particle (per m² in 1D, per m in 2D)."},
  {.path = "species.NAME.loading", .type = Type::choice, .choices = kChoices<kLoadingNames>, .fallback = "'random'",
   .help = "A quiet start spreads positions and velocities evenly, so that small waves stand out."},
  {.path = "species.NAME.file", .type = Type::text, .otherwise = "none",
   .help = "In place of `density`: a CSV file of particles at t = 0, whose header names columns among x, y, z, "
           "vx, vy and vz, in m and m/s. It needs `weight`."},
  {.path = "species.NAME.mobile", .type = Type::boolean, .fallback = "true",
   .help = "If false, the particles stay where they are, and cost no time."},
  {.path = "species.NAME.subcycle", .type = Type::integer, .range = {1, 1e6}, .fallback = "1",
   .help = "Move the species only every so many steps, with the mean field of those steps. For heavy ions."},

  {.path = "boundary.NAME.field", .type = Type::choice, .choices = kChoices<kWallMaterialNames>,
   .help = "NAME is x_low, x_high and so on to z_high. An axis with neither side is periodic. A symmetry plane has "
           "no normal field. Open space is on all sides or on none."},
  TONKS_SURFACE_KEYS("boundary", "reflect at a symmetry plane, else absorb"),

  {.path = "object.NAME.inside", .type = Type::profile,
   .help = "A condition that holds inside the object, such as \"x^2 + y^2 < r^2\"."},
  {.path = "object.NAME.permittivity", .type = Type::real, .range = {1, 1e6}, .otherwise = "none: a conductor",
   .help = "Makes the object a dielectric with this relative permittivity, which keeps the charge that it absorbs."},
  TONKS_SURFACE_KEYS("object", "absorb"),

  {.path = "source.NAME.species", .type = Type::text, .shape = Shape::list,
   .help = "The species to feed. Several are born together, on one spot, and must have one weight."},
  {.path = "source.NAME.wall", .type = Type::text, .otherwise = "none: a source in the volume",
   .help = "The side or the object that emits."},
  {.path = "source.NAME.flux", .type = Type::field, .unit = "m^-2 s^-1", .range = kNotNegative,
   .otherwise = "required with `wall`", .help = "The particles of each species that leave the surface."},
  {.path = "source.NAME.rate", .type = Type::field, .unit = "m^-3 s^-1", .range = kNotNegative,
   .otherwise = "required without `wall`", .help = "The particles of each species that are born in the volume."},
  {.path = "source.NAME.temperature", .type = Type::field, .shape = Shape::one_or_three, .unit = "eV",
   .range = kNotNegative, .fallback = "0",
   .help = "That of the Maxwellian. A surface emits what would cross it from that Maxwellian."},
  {.path = "source.NAME.drift", .type = Type::field, .shape = Shape::three, .unit = "m/s", .fallback = "[0, 0, 0]",
   .help = "Its mean velocity, along x, y and z."},
  {.path = "source.NAME.temperature.NAME", .type = Type::field, .shape = Shape::one_or_three, .unit = "eV",
   .range = kNotNegative, .fallback = "0",
   .help = "The same for one species: temperature = {electrons = \"3 eV\", ions = \"300 K\"}."},
  {.path = "source.NAME.drift.NAME", .type = Type::field, .shape = Shape::three, .unit = "m/s",
   .fallback = "[0, 0, 0]", .help = "The same for one species."},

  {.path = "emission.NAME.species", .type = Type::text, .help = "The species that hits."},
  {.path = "emission.NAME.surfaces", .type = Type::text, .shape = Shape::list, .otherwise = "all that absorb it",
   .help = "The sides and objects that emit."},
  {.path = "emission.NAME.emits", .type = Type::text, .otherwise = "required with a yield",
   .help = "The species of the secondaries."},
  {.path = "emission.NAME.yield", .type = Type::yield, .range = {0, 1000}, .otherwise = "none",
   .help = "The mean number of secondaries for each particle absorbed. A formula knows `energy`, in eV."},
  {.path = "emission.NAME.peak_yield", .type = Type::real, .range = {0, 1000, true}, .otherwise = "none",
   .help = "In place of `yield`: Vaughan's curve, with this height at normal incidence."},
  {.path = "emission.NAME.peak_energy", .type = Type::real, .unit = "eV", .range = kPositive,
   .otherwise = "required with `peak_yield`", .help = "The energy at which that curve peaks."},
  {.path = "emission.NAME.threshold", .type = Type::real, .unit = "eV", .range = kNotNegative, .fallback = "'12.5 eV'",
   .help = "The energy at which it begins."},
  {.path = "emission.NAME.temperature", .type = Type::real, .unit = "eV", .range = kNotNegative, .fallback = "'2 eV'",
   .help = "That of the secondaries."},
  {.path = "emission.NAME.elastic", .type = Type::real, .range = {0, 1}, .fallback = "0",
   .help = "The probability that a particle is reflected as by a mirror, instead of being absorbed."},

  {.path = "gas.NAME.mass", .type = Type::real, .unit = "kg", .range = kPositive,
   .help = "The mass of one atom or molecule, such as \"39.95 amu\"."},
  {.path = "gas.NAME.temperature", .type = Type::real, .unit = "eV", .range = kNotNegative,
   .help = "That of the gas, such as \"300 K\". Collisions never change the gas."},
  {.path = "gas.NAME.density", .type = Type::profile, .unit = "m^-3", .range = {0, kLargestDensity}, .otherwise = "from `pressure`",
   .help = "The number density."},
  {.path = "gas.NAME.pressure", .type = Type::profile, .unit = "Pa", .range = {0, 1e15}, .otherwise = "from `density`",
   .help = "In place of `density`: the partial pressure, such as \"50 mTorr\"."},

  {.path = "collisions.NAME.species", .type = Type::text, .help = "The species that collides: electrons or ions."},
  {.path = "collisions.NAME.gas", .type = Type::text,
   .help = "The gas that it collides with. In a mixture, each gas has a table of collisions."},
  {.path = "collisions.NAME.cross_sections", .type = Type::text, .otherwise = "required without a `process`",
   .help = "A file from LXCat or BOLSIG+, as downloaded, or \"builtin:argon\"."},
  {.path = "collisions.NAME.target", .type = Type::text, .otherwise = "the one with the gas's name or mass",
   .help = "The gas as the file names it, such as \"N2\"."},
  {.path = "collisions.NAME.projectile", .type = Type::text, .otherwise = "the one with the species' mass",
   .help = "The ion as the file names it, such as \"He^+\"."},
  {.path = "collisions.NAME.database", .type = Type::text, .otherwise = "the only one",
   .help = "Where the file has several sets for the gas, a part of one's name, or its number among them: \"2\"."},
  {.path = "collisions.NAME.frame", .type = Type::choice, .choices = kChoices<kFrameNames>,
   .otherwise = "center_of_mass for `cross_sections`; required for an ion's own tables and formulas",
   .help = "The energy of an ion's cross sections: that in the centre-of-mass frame, or the ion's on an atom at rest."},
  {.path = "collisions.NAME.max_energy", .type = Type::real, .unit = "eV", .range = kPositive, .fallback = "'1 keV'",
   .help = "How far formulas and the built-in set are tabulated."},
  TONKS_PROCESS_KEYS("collisions.NAME", TONKS_AS_GIVEN),
  {.path = "collisions.NAME.process.NAME.kind", .type = Type::choice,
   .choices = kChoices<kCollisionKindNames, kEffectiveKind>,
   .otherwise = "required without `reaction`",
   .help = "Isotropic, backward and charge exchange are for ions. Effective is elastic with all the others added."},
  {.path = "collisions.NAME.process.NAME.table", .type = Type::text, .otherwise = "none",
   .help = "A file of two columns: the energy in eV, and the cross section in m²."},
  {.path = "collisions.NAME.process.NAME.formula", .type = Type::yield, .unit = "m^2", .range = kNotNegative,
   .otherwise = "none", .help = "In place of `table`: the cross section, of `energy` in eV."},
  {.path = "collisions.NAME.process.NAME.threshold", .type = Type::real, .unit = "eV", .range = kNotNegative,
   .otherwise = "required for excitation and ionization", .help = "The energy that is lost. Below it the cross section is 0."},
  {.path = "collisions.NAME.process.NAME.reaction", .type = Type::text, .otherwise = "none",
   .help = "Makes this table change processes of `cross_sections`: those with this label, as `check` lists it."},
  {.path = "collisions.NAME.process.NAME.scale", .type = Type::real, .range = kPositive, .otherwise = "1",
   .help = "A factor for the cross section, such as 1e-4 for a table in cm²."},
  {.path = "collisions.NAME.process.NAME.enabled", .type = Type::boolean, .otherwise = "true",
   .help = "If false, the process is left out."},
  TONKS_PROCESS_KEYS("collisions.NAME.process.NAME", TONKS_INHERITED),

  {.path = "output.formats", .type = Type::choice, .shape = Shape::list, .choices = "vtk openpmd", .fallback = "['vtk']",
   .help = "The formats of field and particle files. Maps, histograms and tracks are always VTK."},
  {.path = "output.history.every", .type = Type::integer, .range = kCount,
   .otherwise = "1, or more to keep to 10,000 rows",
   .help = "Steps between rows of history.csv."},
  {.path = "output.history.modes", .type = Type::integer, .shape = Shape::list_of_lists, .fallback = "[]",
   .help = "Fourier modes of the potential to record, each as its periods along every axis: [[1, 0], [1, -2]]."},
  {.path = "output.history.probes.NAME", .type = Type::real, .shape = Shape::per_axis, .unit = "m", .otherwise = "none",
   .help = "A point at which to record the potential and the field."},
  {.path = "output.fields.enabled", .type = Type::boolean, .fallback = "true",
   .help = "Whether to write field files at all."},
  {.path = "output.fields.every", .type = Type::integer, .range = kCount, .otherwise = kFirstAndLast,
   .help = "Steps between field files."},
  {.path = "output.fields.average", .type = Type::integer, .range = kCount, .fallback = "1",
   .help = "A file holds the mean of this many steps, which end at its own."},
  {.path = "output.fields.stride", .type = Type::integer, .range = kCount, .otherwise = "1", .help = kStride},
  {.path = "output.fields.moments", .type = Type::choice, .shape = Shape::list, .choices = kChoices<kMomentNames>, .fallback = "[]",
   .help = "Further arrays: for each species, and the rate for each table of collisions that ionises."},
  {.path = "output.maps.NAME.period", .type = Type::real, .unit = "s", .range = kPositive,
   .help = "A map holds the fields along a line against the phase of this period, which is a whole number of steps."},
  {.path = "output.maps.NAME.periods", .type = Type::integer, .range = {1, 1e6}, .fallback = "1",
   .help = "A file holds the mean of this many periods, which end at its step."},
  {.path = "output.maps.NAME.phases", .type = Type::integer, .range = {1, 1e5}, .otherwise = "as many as fit, up to 200",
   .help = "The equal parts of the period."},
  {.path = "output.maps.NAME.stride", .type = Type::integer, .range = kCount, .fallback = "1", .help = kStride},
  {.path = "output.maps.NAME.axis", .type = Type::choice, .choices = "x y z", .fallback = "'x'",
   .help = "The direction of the line."},
  {.path = "output.maps.NAME.through", .type = Type::real, .shape = Shape::per_axis, .unit = "m",
   .otherwise = "the middle of the box", .help = "In 2D and 3D, the line is that of the nodes nearest to this point."},
  {.path = "output.maps.NAME.moments", .type = Type::choice, .shape = Shape::list, .choices = kChoices<kMomentNames>,
   .otherwise = "power_density, and ionization_rate where there is any", .help = "As for the field files."},
  {.path = "output.maps.NAME.every", .type = Type::integer, .range = kCount, .otherwise = "the last step alone",
   .help = "Steps between the map's files."},
  {.path = "output.particles.every", .type = Type::integer, .range = kCount, .otherwise = kFirstAndLast,
   .help = "Steps between particle files. Without the table [output.particles] none are written."},
  {.path = "output.particles.sample", .type = Type::integer, .range = kCount, .otherwise = "all",
   .help = "The most particles of each species in a file. Each file draws its own sample."},
  {.path = "output.histograms.NAME.species", .type = Type::text, .shape = Shape::list,
   .help = "The species to count, or a list of them."},
  {.path = "output.histograms.NAME.surface", .type = Type::text, .otherwise = "none",
   .help = "A side or an object. The histogram then counts the impacts on it since its last file."},
  {.path = "output.histograms.NAME.axes", .type = Type::choice, .shape = Shape::list, .choices = kChoices<kCoordinateNames>,
   .help = "One, two or three coordinates: [\"x\", \"vx\"] is a phase space. An impact has an angle to the normal."},
  {.path = "output.histograms.NAME.bins", .type = Type::integer, .shape = Shape::list, .range = {1, 1 << 24},
   .fallback = "64",
   .help = "The number of bins, for all axes or for each."},
  {.path = "output.histograms.NAME.range", .type = Type::real, .shape = Shape::list_of_lists,
   .otherwise = "the box, and twice the drift plus five thermal speeds; for the speeds of impacts, required",
   .help = "[low, high] for each axis, in its own kind of unit, such as \"90 deg\". Particles outside are not counted."},
  {.path = "output.histograms.NAME.every", .type = Type::integer, .range = kCount, .otherwise = kFirstAndLast,
   .help = "Steps between the histogram's files."},
  {.path = "output.histograms.NAME.average", .type = Type::integer, .range = kCount, .otherwise = "1",
   .help = "A file holds the mean of this many steps, which end at its own, but of none that the file before had."},
  {.path = "output.histograms.NAME.stride", .type = Type::integer, .range = kCount, .otherwise = "1", .help = kStride},
  {.path = "output.histograms.NAME.region", .type = Type::profile, .otherwise = "the whole box",
   .help = "A condition that holds where particles count, such as \"abs(x - L / 2) < L / 20\"."},
  {.path = "output.checkpoint.every", .type = Type::integer, .range = kCount, .otherwise = "the last step alone",
   .help = "Steps between checkpoints. Without the table [output.checkpoint], the last step gets none."},
  {.path = "output.checkpoint.interval", .type = Type::real, .unit = "s", .range = kPositive, .fallback = "1800",
   .help = "A checkpoint is also written when so much time of the wall clock has passed since the last."},
  {.path = "output.tracks.species", .type = Type::text, .shape = Shape::list, .otherwise = "all that move",
   .help = "The species in which to follow particles. Without the table [output.tracks] none is followed."},
  {.path = "output.tracks.count", .type = Type::integer, .range = {1, 1e4}, .fallback = "16",
   .help = "The most particles to follow in each species. They are a fair sample of it."},
  {.path = "output.tracks.particles", .type = Type::integer, .shape = Shape::list, .range = kNotNegative,
   .otherwise = "from `count`",
   .help = "In place of `count`: the numbers of the particles, from 0, such as the rows of a `file`. Those from sources follow those of the start."},
  {.path = "output.tracks.every", .type = Type::integer, .range = kCount,
   .otherwise = "1, or more to keep to 10,000 points",
   .help = "Steps between the points of a track."},
});
// clang-format on

}  // namespace

std::string Range::describe() const {
  const auto number = [](double value) { return fmt::format("{:.10g}", value); };
  if (std::isinf(low)) return "";
  if (std::isinf(high)) return above_low ? "above " + number(low) : number(low) + " or more";
  return (above_low ? "above " + number(low) + ", up" : number(low)) + " to " + number(high);
}

std::span<const Key> all_keys() { return kKeys; }

const Key* find_key(std::string_view pattern) {
  const auto* key =
      std::find_if(kKeys.begin(), kKeys.end(), [&](const Key& one) { return one.path == pattern; });
  return key == kKeys.end() ? nullptr : key;
}

std::vector<std::string> members_of(std::string_view pattern) {
  const std::string prefix = join_path(pattern, "");
  std::vector<std::string> members;
  for (const Key& key : kKeys) {
    if (!key.path.starts_with(prefix)) continue;
    const std::string_view rest = key.path.substr(prefix.size());
    const std::string member(rest.substr(0, rest.find('.')));
    if (std::find(members.begin(), members.end(), member) == members.end()) members.push_back(member);
  }
  return members;
}

std::string join_path(std::string_view table, std::string_view member) {
  return table.empty() ? std::string(member) : fmt::format("{}.{}", table, member);
}

}  // namespace tonks
