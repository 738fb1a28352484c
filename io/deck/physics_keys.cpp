// The keys of the grid, the fields, the species, the surfaces and the sources.
#include "io/deck/key_tables.hpp"

namespace tonks {
namespace {

// clang-format off
// The keys that choose the particles of an openPMD file.
#define TONKS_OPENPMD_KEYS(table) \
  {.path = table ".file_species", .type = Type::text, .otherwise = "the only species, or the one with the same name", \
   .help = "The name of the species in an openPMD file."}, \
  {.path = table ".iteration", .type = Type::integer, .range = kNotNegative, .otherwise = "the last", \
   .help = "The iteration of an openPMD file."}

// The keys of a velocity distribution other than the Maxwellian.
#define TONKS_DISTRIBUTION_KEYS(table) \
  {.path = table ".kappa", .type = Type::real, .range = {1.5, 1e6, true}, .otherwise = "none: a Maxwellian", \
   .help = "With this key, the velocities have a kappa distribution. Its mean energy is that of `temperature`."}, \
  {.path = table ".distribution", .type = Type::phase_space, .range = kPositive, .otherwise = "none: a Maxwellian", \
   .help = "The velocity distribution, as a formula of the position and of vx, vy and vz in m/s. On a round grid, they " \
           "are vr, vtheta and vz. Only the shape in velocity counts, so the formula needs no normalization."}, \
  {.path = table ".velocity_range", .type = Type::real, .shape = Shape::list_of_lists, .unit = "m/s", \
   .otherwise = "required with `distribution`", \
   .help = "The interval [low, high] outside which `distribution` is 0. One interval holds for each component that the " \
           "formula uses, and the other components come from `temperature`. Three intervals hold for the three " \
           "components, and a component with [0, 0] comes from `temperature`."}

// The keys that walls and objects have in common.
#define TONKS_SURFACE_KEYS(table, fallback_text) \
  {.path = table ".NAME.potential", .type = Type::field, .unit = "V", .fallback = "0", \
   .help = "The potential of the conductor. If the conductor has a series circuit, this key is the voltage of the " \
           "source that drives the circuit."}, \
  {.path = table ".NAME.floating", .type = Type::boolean, .fallback = "false", \
   .help = "If true, the conductor is not connected to any circuit. The conductor starts without charge, and keeps " \
           "the charge that it absorbs."}, \
  {.path = table ".NAME.resistance", .type = Type::real, .unit = "Ohm", .range = kNotNegative, .otherwise = "none", \
   .help = "The resistance in series between the voltage source and the conductor. The value is for an electrode " \
           "area of 1 m² in 1D, and for a depth of 1 m in 2D. On a round grid, it is for the whole device."}, \
  {.path = table ".NAME.inductance", .type = Type::real, .unit = "H", .range = kNotNegative, .otherwise = "none", \
   .help = "The inductance in series between the voltage source and the conductor. The value is for an electrode " \
           "area of 1 m² in 1D, and for a depth of 1 m in 2D. On a round grid, it is for the whole device."}, \
  {.path = table ".NAME.capacitance", .type = Type::real, .unit = "F", .range = kPositive, .otherwise = "none", \
   .help = "The blocking capacitor in series between the voltage source and the conductor. The capacitor starts " \
           "with `capacitor_voltage`. The value is for an electrode area of 1 m² in 1D, and for a depth of 1 m in 2D. On a round grid, it is for the whole device."}, \
  {.path = table ".NAME.capacitor_voltage", .type = Type::real, .unit = "V", .otherwise = "0", \
   .help = "The voltage across the blocking capacitor at t = 0: the side of the conductor minus the side of the source. " \
           "Give the expected self-bias, so that the run settles sooner."}, \
  {.path = table ".NAME.current", .type = Type::field, .unit = "A", .otherwise = "none", \
   .help = "The current that a current source drives into the conductor. Give this key instead of `potential`. A " \
           "formula may depend only on t. The current is per m² in 1D, and per m in 2D. On a round grid, it is for the whole device."}, \
  {.path = table ".NAME.particles", .type = Type::choice, .choices = kChoices<kParticleBoundaryNames>, .otherwise = (fallback_text), \
   .help = "What the surface does to a particle that hits it. The surface absorbs the particle, reflects it " \
           "specularly, or (thermal) re-emits it from a Maxwellian flux. An ambient side of the box absorbs it, and lets in " \
           "each species with its own starting density, distribution and drift."}, \
  {.path = table ".NAME.temperature", .type = Type::real, .unit = "eV", .range = kPositive, \
   .otherwise = "the temperature of the species' source on this surface, or else the temperature of the species", \
   .help = "The temperature at which a thermal surface re-emits particles."}, \
  {.path = table ".NAME.particles.NAME", .type = Type::choice, .choices = kChoices<kParticleBoundaryNames>, .otherwise = (fallback_text), \
   .help = "What the surface does to the particles of one species. " \
           "An example is particles = {electrons = \"thermal\"}."}

constexpr auto kPhysicsKeys = std::to_array<Key>({
  {.path = "constants.NAME", .type = Type::real, .otherwise = "none",
   .help = "A named value that formulas may use. The value may have any unit except a unit of energy or "
           "temperature."},

  {.path = "grid.geometry", .type = Type::choice, .choices = kChoices<kGeometryNames>, .fallback = "'cartesian'",
   .help = "A cylindrical grid has the axis r, or the axes r and z. A spherical grid has the axis r. On these round "
           "grids, every list of three components is along r, θ and z."},
  {.path = "grid.cells", .type = Type::integer, .shape = Shape::per_axis, .range = {2, 1 << 24},
   .help = "The number of cells along x, y and z. One, two or three entries make the run 1D, 2D or 3D. On a "
           "round grid, the entries are for r and z."},
  {.path = "grid.size", .type = Type::real, .shape = Shape::per_axis, .unit = "m", .range = kPositive,
   .help = "The length of the box along each axis."},
  {.path = "grid.lower", .type = Type::real, .shape = Shape::per_axis, .unit = "m", .otherwise = "the origin",
   .help = "The coordinates of the lower corner of the box. On a round grid, the first entry is the inner "
           "radius. If it is 0, the grid includes the axis."},

  {.path = "time.step", .type = Type::real, .unit = "s", .range = kPositive,
   .help = "The time step dt."},
  {.path = "time.steps", .type = Type::integer, .range = {0, 1e15}, .otherwise = "computed from `end`",
   .help = "The number of time steps of the run."},
  {.path = "time.end", .type = Type::real, .unit = "s", .range = kNotNegative, .otherwise = "computed from `steps`",
   .help = "The run stops at the first step that reaches this time. Give this key instead of `steps`."},
  {.path = "time.until.steady", .type = Type::real, .range = {0, 0.5, true}, .fallback = "0.01",
   .help = "With this table, the run waits for a steady state, averages, and stops. `steps` or `end` is then its limit. The "
           "state is steady when the numbers of particles, the biases and the RMS potentials have changed by less than this "
           "fraction, or by less than their noise."},
  {.path = "time.until.over", .type = Type::integer, .range = {8, 1e6}, .fallback = "100",
   .help = "The number of periods of cycles.csv over which this change is measured."},
  {.path = "time.until.then", .type = Type::integer, .range = {1, 1e6}, .fallback = "100",
   .help = "The number of periods that follow. The last field file, maps and histograms hold the average over these periods."},

  {.path = "numerics.seed", .type = Type::integer, .range = kNotNegative, .fallback = "0",
   .help = "The seed of the random numbers. The seed also selects where the sequence of velocities of a quiet start "
           "begins."},
  {.path = "numerics.precision", .type = Type::choice, .choices = kChoices<kPrecisionNames>, .fallback = "'single'",
   .help = "The floating-point precision of the particles, the fields and their output files. Double precision "
           "takes twice the memory and about twice the time."},
  {.path = "numerics.shape", .type = Type::integer, .range = {1, 3}, .fallback = "1",
   .help = "The order of the particle shape: 1 is linear, 2 is quadratic and 3 is cubic. A higher-order shape gives "
           "less noise and less numerical heating, but takes more time."},
  {.path = "numerics.scheme", .type = Type::choice, .choices = kChoices<kSchemeNames>,
   .fallback = "'momentum_conserving'",
   .help = "How the electric field is interpolated to the particles. With the energy-conserving scheme, a cell may "
           "be many Debye lengths wide if the plasma does not drift."},
  {.path = "numerics.smoothing", .type = Type::integer, .range = {0, 1000}, .fallback = "0",
   .help = "The number of passes of the binomial filter (¼, ½, ¼) along each axis. The filter smooths the charge "
           "density from which the field is computed."},
  {.path = "numerics.relativistic", .type = Type::boolean, .fallback = "false",
   .help = "If true, the particles obey the relativistic equation of motion. Decks and output files still hold "
           "velocities, not momenta. The field stays electrostatic."},
  {.path = "numerics.collision_rule", .type = Type::choice, .choices = kChoices<kCollisionRuleNames>,
   .fallback = "'null_collision'",
   .help = "The probability P that a particle collides in one push. With null_collision, P = (1 − "
           "exp(−ν_max·dt))·ν/ν_max, as in Turner's benchmark. With per_particle, P = 1 − exp(−ν·dt), which does "
           "not depend on the energy range of the tables. Here ν is the collision frequency of the particle, and "
           "ν_max is the largest frequency within the tables."},
  {.path = "numerics.allow_unstable", .type = Type::boolean, .fallback = "false",
   .help = "If true, Tonks runs the deck even if ωp·dt is 2 or more. The leapfrog scheme is unstable in that range."},

  {.path = "fields.background", .type = Type::choice, .choices = "none neutralizing", .fallback = "'none'",
   .help = "With neutralizing, a uniform and fixed charge density cancels the net charge that the species have at t "
           "= 0. Without this background, Tonks refuses a periodic box whose net charge is more than 1e-3 of the "
           "largest total charge of one species."},
  {.path = "fields.external_E", .type = Type::field, .shape = Shape::three, .unit = "V/m", .fallback = "[0, 0, 0]",
   .help = "An external electric field, which acts on the particles in addition to the computed field. The field E "
           "in output files and at probes does not include the external field."},
  {.path = "fields.external_B", .type = Type::field, .shape = Shape::three, .unit = "T", .fallback = "[0, 0, 0]",
   .help = "An external magnetic field. If the magnetic field depends on time, Tonks does not add the induced "
           "electric field."},
  {.path = "fields.self_consistent", .type = Type::boolean, .fallback = "true",
   .help = "If false, the particles are test particles and create no field. They move in the external fields and in "
           "the field of the electrodes."},

  {.path = "species.NAME.model", .type = Type::choice, .choices = "kinetic boltzmann", .otherwise = "kinetic",
   .help = "A kinetic species consists of particles. A Boltzmann species is a fluid whose density follows the potential. "
           "Its `density` and `temperature` are plain numbers, which hold where the potential is 0."},
  {.path = "species.NAME.polytropic_index", .type = Type::real, .range = {1, 3}, .otherwise = "1: isothermal",
   .help = "The exponent γ in the law p ∝ n^γ of a Boltzmann species."},
  {.path = "species.NAME.particle", .type = Type::choice, .choices = kChoices<kParticleNames>,
   .otherwise = "none: give `charge` and `mass`",
   .help = "The kind of particle. This key sets both the charge and the mass."},
  {.path = "species.NAME.charge", .type = Type::real, .unit = "C", .otherwise = "set by `particle`",
   .help = "The charge of one real particle, such as \"q_e\"."},
  {.path = "species.NAME.mass", .type = Type::real, .unit = "kg", .range = kPositive, .otherwise = "set by `particle`",
   .help = "The mass of one real particle, such as \"39.95 amu\"."},
  {.path = "species.NAME.density", .type = Type::profile, .unit = "m^-3", .range = {0, kLargestDensity},
   .otherwise = "none: the species starts empty",
   .help = "The number density of the species at t = 0."},
  {.path = "species.NAME.temperature", .type = Type::profile, .shape = Shape::one_or_three, .unit = "eV",
   .range = kNotNegative, .fallback = "0",
   .help = "The temperature of the Maxwellian at t = 0. Three entries give separate temperatures along x, y and z, or r, θ and z. "
           "A temperature must have a unit, such as eV or K. In a relativistic run, one temperature gives a Maxwell–Jüttner distribution."},
  {.path = "species.NAME.drift", .type = Type::profile, .shape = Shape::three, .unit = "m/s", .fallback = "[0, 0, 0]",
   .help = "The mean velocity of the species at t = 0, along x, y and z, or r, θ and z."},
  TONKS_DISTRIBUTION_KEYS("species.NAME"),
  {.path = "species.NAME.per_cell", .type = Type::real, .range = kPositive, .otherwise = "computed from `weight`",
   .help = "The number of macro-particles per cell at t = 0, averaged over the whole box. With weighting = \"density\", it is averaged over the filled cells."},
  {.path = "species.NAME.weight", .type = Type::real, .range = kPositive, .otherwise = "computed from `per_cell`",
   .help = "The number of real particles that one macro-particle represents. The weight is per m² in 1D, and per m "
           "in 2D. Give this key instead of `per_cell`. On a cylindrical 1D grid, it is per m. In r-z and on a "
           "spherical grid, it is a plain number. With radial weights, it is the mean of the weight over r."},
  {.path = "species.NAME.weighting", .type = Type::choice, .choices = kChoices<kWeightingNames>,
   .otherwise = "radial on a grid that includes the axis, unless the particles come from `file`; equal otherwise",
   .help = "With equal, all particles start with the same weight. With radial, the weight is proportional to r, or "
           "to r² on a spherical grid, and merging and splitting keep it so. With density, each cell that has a "
           "density starts with `per_cell` particles, whose weights follow the density."},
  {.path = "species.NAME.max_count", .type = Type::integer, .range = {100, 1e12}, .otherwise = "none",
   .help = "Particles are merged to keep the number of macro-particles below this limit."},
  {.path = "species.NAME.min_count", .type = Type::integer, .range = {10, 1e12}, .otherwise = "none",
   .help = "Particles are split to keep the number of macro-particles above this limit."},
  {.path = "species.NAME.loading", .type = Type::choice, .choices = kChoices<kLoadingNames>, .fallback = "'random'",
   .help = "How the initial positions and velocities are chosen. A quiet start spreads them evenly instead of "
           "randomly. The noise is then low enough to show small waves. With empty, no particle is loaded, and the species enters through the ambient sides."},
  {.path = "species.NAME.file", .type = Type::text, .otherwise = "none",
   .help = "A CSV or openPMD file that lists the particles at t = 0. Give this key instead of `density`, and give `weight` "
           "too, unless the file has weights. The header of a CSV file names columns among x, y, z, vx, vy, vz and weight. On a "
           "round grid, the names are r, z, vr, vtheta, vz and weight. The values are in m and m/s."},
  TONKS_OPENPMD_KEYS("species.NAME"),
  {.path = "species.NAME.mobile", .type = Type::boolean, .fallback = "true",
   .help = "If false, the particles never move, and they take no computing time."},
  {.path = "species.NAME.subcycle", .type = Type::integer, .range = {1, 1e6}, .fallback = "1",
   .help = "With the value N, the species is pushed only every N steps, with the time average of the field over "
           "those steps. Sub-cycling saves time for heavy ions."},

  {.path = "boundary.NAME.field", .type = Type::choice, .choices = kChoices<kWallMaterialNames>,
   .otherwise = "ambient if `particles` is ambient; required otherwise",
   .help = "The boundary condition of the field on the side NAME, which is x_low, x_high, y_low, y_high, z_low or "
           "z_high. A round grid has the sides r_low, r_high, z_low and z_high, and its axis has no table. "
           "A conductor has a given potential (Dirichlet). A symmetry plane has no normal field (Neumann). "
           "An ambient side continues the field into an unbounded plasma (Robin). "
           "Either all sides are open, or no side is open. An axis without boundary tables is periodic."},
  TONKS_SURFACE_KEYS("boundary", "reflect at a symmetry plane; ambient if `field` is ambient; absorb at other sides"),
  {.path = "boundary.NAME.potential_at", .type = Type::real, .unit = "m", .otherwise = "none: on the wall itself",
   .help = "The coordinate of a plane that is parallel to the wall. In each step, the wall takes the potential with "
           "which the mean potential of this plane equals `potential`."},

  {.path = "object.NAME.inside", .type = Type::profile, .otherwise = "required without `file`",
   .help = "A condition that is true inside the object, such as \"x^2 + y^2 < radius^2\"."},
  {.path = "object.NAME.file", .type = Type::text, .otherwise = "none",
   .help = "An STL file with the closed surface of the object. Give this key instead of `inside`. A 2D grid takes the "
           "section at z = 0. An r-z grid takes the section at y = 0, with r along x."},
  {.path = "object.NAME.scale", .type = Type::real, .unit = "m", .range = kPositive, .fallback = "'1 m'",
   .help = "The length of one unit of the STL file, such as \"1 mm\"."},
  {.path = "object.NAME.shift", .type = Type::real, .shape = Shape::three, .unit = "m", .fallback = "[0, 0, 0]",
   .help = "The position that the origin of the STL file gets. Its components are x, y and z on every grid."},
  {.path = "object.NAME.permittivity", .type = Type::real, .range = {1, 1e6},
   .otherwise = "none: the object is a conductor",
   .help = "The relative permittivity. This key makes the object a dielectric. A dielectric keeps the charge that "
           "it absorbs."},
  TONKS_SURFACE_KEYS("object", "absorb"),

  {.path = "source.NAME.species", .type = Type::text, .shape = Shape::list,
   .help = "The species that the source creates. If several species are listed, their particles are created "
           "together at one position. These species must have equal weights."},
  {.path = "source.NAME.wall", .type = Type::text, .otherwise = "none: the source is a volume source",
   .help = "The name of the side or the object that emits the particles."},
  {.path = "source.NAME.flux", .type = Type::field, .unit = "m^-2 s^-1", .range = kNotNegative,
   .otherwise = "required with `wall`, unless there is a `file` or a `current`",
   .help = "The flux of real particles of each species that leave the surface."},
  {.path = "source.NAME.light_from", .type = Type::real, .shape = Shape::three, .otherwise = "none",
   .help = "For photoemission: the direction from the surface towards the light, such as [1, 0, 0]. `flux` then holds at "
           "normal incidence. It falls with the cosine of the angle of incidence, and it is 0 in a shadow."},
  {.path = "source.NAME.current", .type = Type::field, .unit = "A", .range = kNotNegative, .otherwise = "none",
   .help = "The magnitude of the current of a beam that enters through the side `wall`. Give this key instead of `flux`, "
           "`temperature` and `drift`. A formula may depend only on t. The current is per m² in 1D, and per m in 2D."},
  {.path = "source.NAME.energy", .type = Type::real, .unit = "eV", .range = kPositive, .otherwise = "required with `current`",
   .help = "The kinetic energy with which the particles of the beam enter."},
  {.path = "source.NAME.energy_spread", .type = Type::real, .unit = "eV", .range = kNotNegative, .fallback = "0",
   .help = "The RMS spread of the energy of the beam."},
  {.path = "source.NAME.emittance", .type = Type::real, .shape = Shape::list, .unit = "m", .range = kNotNegative, .fallback = "0",
   .help = "The geometric RMS emittance ε of the beam, in m·rad. Give one value, or in 3D one for each transverse axis. "
           "The same holds for `twiss_alpha`, `twiss_beta` and `size`."},
  {.path = "source.NAME.twiss_alpha", .type = Type::real, .shape = Shape::list, .fallback = "0",
   .help = "The Twiss parameter α of the beam. It is positive if the beam converges."},
  {.path = "source.NAME.twiss_beta", .type = Type::real, .shape = Shape::list, .unit = "m", .range = kPositive,
   .otherwise = "computed from `size`",
   .help = "The Twiss parameter β of the beam."},
  {.path = "source.NAME.size", .type = Type::real, .shape = Shape::list, .unit = "m", .range = kPositive,
   .otherwise = "√(ε·β)",
   .help = "The RMS size of the beam along one transverse axis. Give this key instead of `twiss_beta`."},
  {.path = "source.NAME.center", .type = Type::real, .shape = Shape::list, .unit = "m", .otherwise = "the middle of the side",
   .help = "The coordinates of the center of the beam, one for each transverse axis of a Cartesian grid."},
  {.path = "source.NAME.profile", .type = Type::choice, .choices = kChoices<kBeamProfileNames>, .fallback = "'gaussian'",
   .help = "The shape of the current density of the beam. The angles are Gaussian in both cases."},
  {.path = "source.NAME.rate", .type = Type::field, .unit = "m^-3 s^-1", .range = kNotNegative,
   .otherwise = "required without `wall` and `file`",
   .help = "The number of real particles of each species that a volume source creates per unit of volume and time."},
  {.path = "source.NAME.file", .type = Type::text, .otherwise = "none",
   .help = "A CSV or openPMD file of particles, each of which is injected at its own time. A CSV file has the columns "
           "of `species.NAME.file`, and `time` in s. With `wall`, the particles enter through that side of the box."},
  TONKS_OPENPMD_KEYS("source.NAME"),
  {.path = "source.NAME.delay", .type = Type::real, .unit = "s", .fallback = "0",
   .help = "This time is added to the times in `file`. It may be negative."},
  {.path = "source.NAME.balances", .type = Type::text, .shape = Shape::list, .otherwise = "none",
   .help = "The names of sides and objects. The source then returns the net charge that these surfaces absorb, as "
           "the cathode of a discharge does. `rate` or `flux` gives the shape of the source and its upper limit."},
  {.path = "source.NAME.temperature", .type = Type::field, .shape = Shape::one_or_three, .unit = "eV",
   .range = kNotNegative, .fallback = "0",
   .help = "The temperature of the Maxwellian from which new particles are drawn. A source on a surface emits the "
           "flux of this Maxwellian through the surface."},
  {.path = "source.NAME.drift", .type = Type::field, .shape = Shape::three, .unit = "m/s", .fallback = "[0, 0, 0]",
   .help = "The mean velocity of the Maxwellian from which new particles are drawn. It has the components of the species' `drift`."},
  TONKS_DISTRIBUTION_KEYS("source.NAME"),
  {.path = "source.NAME.temperature.NAME", .type = Type::field, .shape = Shape::one_or_three, .unit = "eV",
   .range = kNotNegative, .fallback = "0",
   .help = "The temperature of the source for one species. An example is temperature = {electrons = \"3 eV\", ions "
           "= \"300 K\"}."},
  {.path = "source.NAME.drift.NAME", .type = Type::field, .shape = Shape::three, .unit = "m/s",
   .fallback = "[0, 0, 0]",
   .help = "The drift velocity of the source for one species."},

  {.path = "emission.NAME.species", .type = Type::text,
   .help = "The incident species, whose impacts cause the emission."},
  {.path = "emission.NAME.surfaces", .type = Type::text, .shape = Shape::list,
   .otherwise = "all surfaces that absorb the incident species, except open and ambient sides",
   .help = "The names of the sides and objects that emit."},
  {.path = "emission.NAME.emits", .type = Type::text, .otherwise = "required with `yield` or `peak_yield`",
   .help = "The species of the secondary particles."},
  {.path = "emission.NAME.yield", .type = Type::impact, .range = {0, 1000}, .otherwise = "none",
   .help = "The mean number of secondary particles for each absorbed particle. A formula may use `energy`, which is "
           "the impact energy in eV, and `angle`, which is the angle of incidence from the normal in radians."},
  {.path = "emission.NAME.peak_yield", .type = Type::real, .range = {0, 1000, true}, .otherwise = "none",
   .help = "The maximum of Vaughan's yield curve at normal incidence. Give this key instead of `yield` to use "
           "Vaughan's curve."},
  {.path = "emission.NAME.peak_energy", .type = Type::real, .unit = "eV", .range = kPositive,
   .otherwise = "required with `peak_yield`",
   .help = "The impact energy at which Vaughan's yield curve has its maximum at normal incidence."},
  {.path = "emission.NAME.threshold", .type = Type::real, .unit = "eV", .range = kNotNegative, .fallback = "'12.5 eV'",
   .help = "The impact energy below which Vaughan's yield curve is 0."},
  {.path = "emission.NAME.temperature", .type = Type::real, .unit = "eV", .range = kNotNegative, .fallback = "'2 eV'",
   .help = "The temperature of the secondary particles."},
  {.path = "emission.NAME.binding_energy", .type = Type::real, .unit = "eV", .range = kPositive, .otherwise = "none",
   .help = "The surface binding energy of sputtered atoms. Give this key instead of `temperature`. The secondary "
           "particles then have Thompson's energy spectrum and a cosine distribution of directions."},
  {.path = "emission.NAME.elastic", .type = Type::impact, .range = {0, 1}, .fallback = "0",
   .help = "The probability that an incident particle is reflected specularly instead of being absorbed."},
  {.path = "emission.NAME.inelastic", .type = Type::impact, .range = {0, 1}, .otherwise = "0",
   .help = "The probability that an incident particle is reflected with a loss of energy instead of being absorbed. "
           "It leaves with a cosine distribution of directions."},
  {.path = "emission.NAME.retained_energy", .type = Type::real, .range = {0, 1, true},
   .otherwise = "a uniform random number between 0 and 1",
   .help = "The fraction of its energy that a particle keeps in an inelastic reflection."},
});
// clang-format on

}  // namespace

std::span<const Key> physics_keys() { return kPhysicsKeys; }

}  // namespace tonks
