// The keys of the gases, the collisions and the reactions.
#include "io/deck/key_tables.hpp"

namespace tonks {
namespace {

/// The reader converts these into an elastic process, and into an excitation with a negative loss.
constexpr std::array kDerivedKinds{Named<CollisionKind>{CollisionKind::elastic, "effective"},
                                   Named<CollisionKind>{CollisionKind::excitation, "superelastic"}};

// clang-format off
// The keys that a process inherits from its [collisions.NAME] table, unless it sets them itself.
#define TONKS_PROCESS_KEYS(table, or_else) \
  {.path = table ".ions", .type = Type::text, .otherwise = or_else("required for ionization, except with test particles"), \
   .help = "The species that receives the ions which ionization creates. For charge exchange with another gas, this " \
           "key names the species of the new ion. The species may have any weight."}, \
  {.path = table ".negative_ions", .type = Type::text, \
   .otherwise = or_else("required for attachment, except with test particles"), \
   .help = "The species that receives the negative ions which attachment creates."}, \
  {.path = table ".electrons", .type = Type::text, \
   .otherwise = or_else("required for detachment and for ionization by ions, except with test particles"), \
   .help = "The species that receives the electrons which the collisions of ions set free."}, \
  {.path = table ".electron_energy", .type = Type::real, .unit = "eV", .range = kNotNegative, .otherwise = or_else("0"), \
   .help = "The kinetic energy with which such an electron leaves, in a random direction."}, \
  {.path = table ".scattering", .type = Type::choice, .choices = "isotropic okhrimovskyy", .otherwise = or_else("isotropic"), \
   .help = "The distribution of the scattering angle of electrons. In [collisions.NAME], this key applies to the " \
           "elastic process, whose cross section must be the one for momentum transfer. An excitation is " \
           "anisotropic only if its own process table has this key."}, \
  {.path = table ".sharing", .type = Type::choice, .choices = kChoices<kSharingRuleNames>, \
   .otherwise = or_else("equal; opal for the built-in cross sections"), \
   .help = "How the two electrons of an ionization share the remaining energy. With equal, each electron gets one " \
           "half. With uniform, the fraction is a uniform random number. With opal, the new electron follows the " \
           "distribution of Opal, Peterson and Beaty."}, \
  {.path = table ".opal_energy", .type = Type::real, .unit = "eV", .range = kPositive, \
   .otherwise = or_else("the threshold of the process; 10 eV for the built-in cross sections"), \
   .help = "The parameter w of the opal distribution. The energy E of the new electron has a probability density " \
           "proportional to 1/(1 + (E/w)²)."}, \
  {.path = table ".angles", .type = Type::choice, .choices = "isotropic binary", \
   .otherwise = or_else("isotropic; binary for the built-in cross sections"), \
   .help = "The directions of the two electrons after an ionization. With isotropic, each direction is random. With " \
           "binary, the electrons leave at the angles of a collision between two free electrons."}
#define TONKS_AS_GIVEN(text) text
#define TONKS_INHERITED(text) "the value in [collisions.NAME]"

constexpr auto kCollisionKeys = std::to_array<Key>({
  {.path = "gas.NAME.mass", .type = Type::real, .unit = "kg", .range = kPositive,
   .help = "The mass of one atom or molecule of the gas, such as \"39.95 amu\"."},
  {.path = "gas.NAME.temperature", .type = Type::field, .unit = "eV", .range = kNotNegative,
   .help = "The temperature of the gas, such as \"300 K\". Collisions never change the temperature."},
  {.path = "gas.NAME.density", .type = Type::field, .unit = "m^-3", .range = {0, kLargestDensity},
   .otherwise = "computed from `pressure`; 0 for a gas that evolves",
   .help = "The number density of the gas. For a gas that evolves, it is the density at t = 0."},
  {.path = "gas.NAME.pressure", .type = Type::field, .unit = "Pa", .range = {0, 1e15},
   .otherwise = "computed from `density`",
   .help = "The partial pressure of the gas, such as \"50 mTorr\". Give this key instead of `density`."},
  {.path = "gas.NAME.diffusion", .type = Type::real, .unit = "m^2/s", .range = kNotNegative,
   .otherwise = "none: the gas does not evolve",
   .help = "The diffusion coefficient. With this key the gas evolves: its density on the grid diffuses, and processes "
           "and reactions feed and consume it."},
  {.path = "gas.NAME.wall_loss", .type = Type::real, .range = {0, 1}, .otherwise = "1",
   .help = "The probability that an atom which hits a wall or an object is lost. A symmetry plane takes no atoms."},
  {.path = "gas.NAME.wall_loss.NAME", .type = Type::real, .range = {0, 1}, .fallback = "1",
   .help = "The same probability for one surface. An example is wall_loss = {x_low = 0.1}."},
  {.path = "gas.NAME.lifetime", .type = Type::real, .unit = "s", .range = kPositive, .otherwise = "none",
   .help = "The mean time after which an atom of an evolving gas decays, for example by radiation."},
  {.path = "gas.NAME.acceleration", .type = Type::real, .range = {1, 1e9}, .otherwise = "1",
   .help = "The factor by which the gas evolves faster than the plasma. It does not change the steady state."},

  {.path = "collisions.NAME.species", .type = Type::text,
   .help = "The species of electrons or ions that collides with the gas."},
  {.path = "collisions.NAME.gas", .type = Type::text,
   .help = "The name of the gas with which the species collides. In a gas mixture, each gas needs its own "
           "[collisions.NAME] table."},
  {.path = "collisions.NAME.cross_sections", .type = Type::text, .otherwise = "required if there is no `process`",
   .help = "The set of cross sections. Give the name of an unchanged file from LXCat or BOLSIG+, or "
           "\"builtin:argon\"."},
  {.path = "collisions.NAME.target", .type = Type::text,
   .otherwise = "the target that has the name or the mass of the gas",
   .help = "The name that the gas has in the file of cross sections, such as \"N2\"."},
  {.path = "collisions.NAME.projectile", .type = Type::text, .otherwise = "the ion that has the mass of the species",
   .help = "The name that the ion has in the file of cross sections, such as \"He^+\"."},
  {.path = "collisions.NAME.database", .type = Type::text,
   .otherwise = "required if the file has several databases for the gas",
   .help = "Selects one database if the file has several databases for the gas. Give a part of the name of the "
           "database, or its number among these databases, such as \"2\"."},
  {.path = "collisions.NAME.sort_rows", .type = Type::boolean, .otherwise = "false",
   .help = "If true, the rows of each block of `cross_sections` are sorted by energy. Otherwise a block whose "
           "energies fall is refused."},
  {.path = "collisions.NAME.frame", .type = Type::choice, .choices = kChoices<kFrameNames>,
   .otherwise = "center_of_mass with `cross_sections`; required for your own tables and formulas for ions",
   .help = "The frame in which the energy of an ion's cross sections is measured. The laboratory energy is the "
           "energy of the ion when the atom is at rest. The other choice is the energy in the centre-of-mass frame."},
  {.path = "collisions.NAME.max_energy", .type = Type::real, .unit = "eV", .range = kPositive, .fallback = "'1 keV'",
   .help = "The highest energy up to which formulas and the built-in cross sections are tabulated."},
  TONKS_PROCESS_KEYS("collisions.NAME", TONKS_AS_GIVEN),
  {.path = "collisions.NAME.anisotropy", .type = Type::yield, .range = {-1, 1},
   .otherwise = "4·energy/(27.21 + 4·energy), for a screened Coulomb potential",
   .help = "The parameter ξ of okhrimovskyy scattering. A formula may use `energy`, which is in eV."},
  {.path = "collisions.NAME.process.NAME.kind", .type = Type::choice,
   .choices = kChoices<kCollisionKindNames, kDerivedKinds>,
   .otherwise = "required without `reaction` or `line`",
   .help = "The kind of collision. The kinds isotropic, backward, charge_exchange and detachment are for ions. Excitation, "
           "superelastic and ionization are for both. The other kinds are for electrons. An effective cross section is the sum of the elastic and all inelastic cross "
           "sections."},
  {.path = "collisions.NAME.process.NAME.table", .type = Type::text, .otherwise = "none",
   .help = "A file with two columns: the energy in eV, and the cross section in m²."},
  {.path = "collisions.NAME.process.NAME.formula", .type = Type::yield, .unit = "m^2", .range = kNotNegative,
   .otherwise = "none",
   .help = "The cross section as a formula of `energy`, which is in eV. Give this key instead of `table`."},
  {.path = "collisions.NAME.process.NAME.rate", .type = Type::real, .unit = "m^3/s", .range = kPositive,
   .otherwise = "none",
   .help = "A rate coefficient k that does not depend on the energy. Give this key instead of `table`. The cross "
           "section is then k/g, where g is the relative speed."},
  {.path = "collisions.NAME.process.NAME.degeneracy", .type = Type::real, .range = kPositive, .otherwise = "none",
   .help = "For a superelastic process, the statistical weight of this gas divided by that of the lower state. Give "
           "this key instead of `table`. The cross section then follows by detailed balance from the excitation that "
           "feeds this gas."},
  {.path = "collisions.NAME.process.NAME.threshold", .type = Type::real, .unit = "eV", .range = kNotNegative,
   .otherwise = "required for excitation, superelastic and ionization; 0 for detachment",
   .help = "The energy that the projectile loses in the collision. The cross section is 0 below this energy. For a "
           "superelastic process, it is the energy gained. For a block of `cross_sections`, give this key only if the block lacks the energy."},
  {.path = "collisions.NAME.process.NAME.reaction", .type = Type::text, .otherwise = "none",
   .help = "The label of a process in `cross_sections`, as `tonks check` lists it. With this key, the table changes "
           "the processes that have this label, and does not add a process."},
  {.path = "collisions.NAME.process.NAME.line", .type = Type::integer, .shape = Shape::list, .range = {1, 1e15},
   .otherwise = "none",
   .help = "The number of the line at which a block of `cross_sections` starts, or a list of such numbers. Like "
           "`reaction`, this key selects the processes that the table changes. Use it if blocks share a label."},
  {.path = "collisions.NAME.process.NAME.scale", .type = Type::real, .range = kPositive, .otherwise = "1",
   .help = "A factor that multiplies the cross section, such as 1e-4 for a table in cm²."},
  {.path = "collisions.NAME.process.NAME.enabled", .type = Type::boolean, .otherwise = "true",
   .help = "If false, the process is not used."},
  {.path = "collisions.NAME.process.NAME.feeds", .type = Type::text, .shape = Shape::list, .otherwise = "none",
   .help = "The evolving gases and the species that each event makes, besides its ions and electrons. Name a product "
           "twice if an event makes two of it."},
  {.path = "collisions.NAME.process.NAME.feed_fraction", .type = Type::real, .range = {0, 1, true}, .otherwise = "1",
   .help = "The fraction of the events that make the products of `feeds`."},
  TONKS_PROCESS_KEYS("collisions.NAME.process.NAME", TONKS_INHERITED),

  {.path = "reaction.NAME.species", .type = Type::text, .shape = Shape::list,
   .help = "The two species that meet, or two gases. For a reaction of one species or gas with itself, name it twice."},
  {.path = "reaction.NAME.products", .type = Type::text, .shape = Shape::list, .fallback = "[]",
   .help = "The species and gases that come out, at most four. A reacting species that is named here survives."},
  {.path = "reaction.NAME.rate", .type = Type::real, .unit = "m^3/s", .range = kPositive,
   .otherwise = "required without `table` and `formula`",
   .help = "The rate coefficient k. With the densities n₁ and n₂, there are k·n₁·n₂ events per m³ and second."},
  {.path = "reaction.NAME.table", .type = Type::text, .otherwise = "none",
   .help = "A file with two columns: the energy in the centre-of-mass frame in eV, and the cross section in m²."},
  {.path = "reaction.NAME.formula", .type = Type::yield, .unit = "m^2", .range = kNotNegative, .otherwise = "none",
   .help = "The cross section as a formula of `energy`, which is the energy in the centre-of-mass frame in eV."},
  {.path = "reaction.NAME.scale", .type = Type::real, .range = kPositive, .otherwise = "1",
   .help = "A factor that multiplies the cross section, such as 1e-4 for a table in cm²."},
  {.path = "reaction.NAME.max_energy", .type = Type::real, .unit = "eV", .range = kPositive, .fallback = "'1 keV'",
   .help = "The highest energy up to which `formula` is tabulated."},
  {.path = "reaction.NAME.threshold", .type = Type::real, .unit = "eV", .range = kNotNegative, .otherwise = "0",
   .help = "The energy that a surviving reactant loses. The cross section is 0 below this energy."},
  {.path = "reaction.NAME.electron_energy", .type = Type::real, .unit = "eV", .range = kNotNegative, .otherwise = "0",
   .help = "The kinetic energy with which each new electron leaves, in a random direction."},
  {.path = "reaction.NAME.every", .type = Type::integer, .range = {1, 1e6},
   .otherwise = "up to 199, so that a particle reacts in one pass with a probability below 0.001",
   .help = "The number of steps between two passes of a reaction between two species."},

  {.path = "coulomb.NAME.species", .type = Type::text, .shape = Shape::list,
   .help = "One species that collides with itself, or two species that collide with each other."},
  {.path = "coulomb.NAME.logarithm", .type = Type::real, .range = {0, 1e9, true}, .otherwise = "the local value in each cell",
   .help = "The Coulomb logarithm ln Λ."},
  {.path = "coulomb.NAME.every", .type = Type::integer, .range = {1, 1e6}, .fallback = "1",
   .help = "The number of steps between two passes. Each pass stands for the collisions of all these steps."},
});
// clang-format on

}  // namespace

std::span<const Key> collision_keys() { return kCollisionKeys; }

}  // namespace tonks
