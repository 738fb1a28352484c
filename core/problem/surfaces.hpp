// Walls, objects, emission and sources, in SI units.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/enum_names.hpp"
#include "core/base/formula.hpp"
#include "core/physics/emission.hpp"
#include "core/problem/species.hpp"

namespace tonks {

/// The boundary condition of the field: Dirichlet, Neumann, free space, a jump of the permittivity, or an
/// unbounded plasma (Robin).
enum class Material { conductor, symmetry, open, dielectric, ambient };
/// A wall cannot be a dielectric.
inline constexpr auto kWallMaterialNames = std::to_array<Named<Material>>({{Material::conductor, "conductor"},
                                                                           {Material::symmetry, "symmetry"},
                                                                           {Material::open, "open"},
                                                                           {Material::ambient, "ambient"}});

/// The boundary condition of the particles. An `ambient` side absorbs, and lets in the undisturbed plasma.
enum class ParticleBoundary { absorb, reflect, thermal, ambient };
inline constexpr auto kParticleBoundaryNames =
    std::to_array<Named<ParticleBoundary>>({{ParticleBoundary::absorb, "absorb"},
                                            {ParticleBoundary::reflect, "reflect"},
                                            {ParticleBoundary::thermal, "thermal"},
                                            {ParticleBoundary::ambient, "ambient"}});

constexpr bool absorbs(ParticleBoundary boundary) {
  return boundary == ParticleBoundary::absorb || boundary == ParticleBoundary::ambient;
}

/// What drives a conductor: a voltage source, a voltage source behind a series RLC circuit, or a current
/// source. A floating conductor has a current source of 0. A `sensed` wall has a voltage source with remote
/// sensing: it holds the mean potential of a plane in the box.
enum class DriveType { voltage, series, current, sensed };

struct Circuit {
  DriveType drive_type = DriveType::voltage;
  double resistance = 0;
  double inductance = 0;
  double elastance = 0;  ///< 1/C, where C is the series capacitance; 0 without a capacitor

  // The state at t = 0.
  double capacitor_voltage = 0;  ///< the side of the conductor minus the side of the source
  double charge = 0;             ///< on the conductor
  double current = 0;            ///< through the inductor
};

/// A shape that no formula describes, such as a part from CAD.
struct Solid {
  std::function<bool(const SpacetimePoint&)> contains;  ///< not thread-safe
  std::string hint;                                     ///< for a solid that misses the box, or fills it
  std::string warning{};
};

/// A side of the box, or an object in the box.
struct Surface {
  std::string name;
  Material material = Material::conductor;
  int side = -1;   ///< see Grid; −1 for an object
  Formula inside;  ///< 1 inside an object, and 0 outside
  /// If it is given, it has the exact shape. `prepare` then sets `inside` from the level set of all objects.
  std::optional<Solid> solid{};
  double permittivity = 1;
  Formula drive;  ///< the voltage or the current of a conductor's source
  Circuit circuit;
  /// For DriveType::sensed: the coordinate of the plane, which is parallel to the wall.
  double sensed_at = 0;
  /// One for each species. If the list is empty, `prepare` chooses `default_particle_boundary`.
  std::vector<ParticleBoundary> particle_boundaries;
  std::vector<ParticleBoundary> fluid_boundaries{};  ///< the same, for each Fluid
  double temperature = 0;  ///< for a thermal surface. If it is 0, `prepare` chooses one for each species

  std::vector<double> temperatures;  ///< set by `prepare`, for each species

  /// The charge of a dielectric at t = 0: the index of a node and its charge in C. Set by `prepare`.
  std::vector<std::pair<int, double>> surface_charge{};

  [[nodiscard]] bool is_object() const { return side < 0; }
  [[nodiscard]] bool is_conductor() const { return material == Material::conductor; }
  [[nodiscard]] bool has_circuit() const { return circuit.drive_type != DriveType::voltage; }
  [[nodiscard]] std::string key() const { return (is_object() ? "object." : "boundary.") + name; }
  [[nodiscard]] std::string drive_key() const {
    return key() + (circuit.drive_type == DriveType::current ? ".current" : ".potential");
  }
  /// The exact value of `inside`.
  [[nodiscard]] double shape_at(const SpacetimePoint& where) const {
    return !solid ? inside(where) : solid->contains(where) ? 1 : 0;
  }
  [[nodiscard]] ParticleBoundary default_particle_boundary() const {
    return material == Material::symmetry  ? ParticleBoundary::reflect
           : material == Material::ambient ? ParticleBoundary::ambient
                                           : ParticleBoundary::absorb;
  }
  /// An ambient side returns as much of a fluid as it takes.
  [[nodiscard]] bool takes_fluid(std::size_t fluid) const {
    return fluid_boundaries[fluid] == ParticleBoundary::absorb;
  }
  /// Whether the surface absorbs or thermalises any species.
  [[nodiscard]] bool absorbs_or_thermalizes() const {
    return std::any_of(particle_boundaries.begin(), particle_boundaries.end(),
                       [](ParticleBoundary one) { return one != ParticleBoundary::reflect; });
  }
};

/// Secondary emission and reflection, for one species at surfaces that absorb it.
struct Emission {
  std::string name;
  std::vector<int> surfaces;
  int species = 0;
  int emits = -1;  ///< the species of the secondaries; −1 if there is only reflection
  Formula yield;   ///< a function of kImpactEnergy and kImpactAngle, like `elastic` and `inelastic`
  std::optional<Vaughan> vaughan;
  Formula elastic;    ///< the probability of elastic reflection
  Formula inelastic;  ///< the probability of diffuse reflection with a loss of energy
  /// The fraction of its energy that an inelastically reflected particle keeps. By default it is random.
  std::optional<double> retained_energy{};
  double temperature = 0;
  double binding_energy = 0;  ///< if it is above 0, the secondaries have Thompson's spectrum

  [[nodiscard]] bool reflects() const { return !elastic.is_zero() || !inelastic.is_zero(); }
  [[nodiscard]] bool acts_on(int which, int surface) const {
    return species == which && std::ranges::count(surfaces, surface) > 0;
  }
  [[nodiscard]] std::string key() const { return "emission." + name; }
};

struct TimedParticle {
  PhasePoint phase;
  double time;
  double weight;  ///< real particles, or 0 for Species::weight
};

enum class BeamProfile { gaussian, uniform };
inline constexpr auto kBeamProfileNames = std::to_array<Named<BeamProfile>>(
    {{BeamProfile::gaussian, "gaussian"}, {BeamProfile::uniform, "uniform"}});

/// A beam that enters through a side of the box.
struct Beam {
  /// One transverse plane. All values are RMS values.
  struct Plane {
    double size = 0;
    double emittance = 0;  ///< geometric
    double alpha = 0;      ///< the Twiss parameter
    double center = 0;
  };

  Formula current;  ///< its magnitude
  double energy = 0;
  double energy_spread = 0;
  BeamProfile profile = BeamProfile::gaussian;
  std::array<Plane, 2> planes{};  ///< for the axes of the grid that lie in the side, in their order
};

struct Source {
  struct Product {
    int species = 0;
    VectorFormula temperature;
    VectorFormula drift;
    Distribution distribution{};
  };

  std::string name;
  int surface = -1;  ///< −1 for a source in the volume
  Formula rate;      ///< real particles of each product, per m² or per m³, and per second
  std::vector<Product> products;
  /// If surfaces are listed, the source returns the net charge that they absorb, and `rate` is its limit.
  std::vector<int> balances;
  /// The particles of the only product, in place of the formulas. `prepare` sorts them by time.
  std::vector<TimedParticle> listed{};
  std::optional<Beam> beam{};  ///< `prepare` turns it into the formulas of the only product
  /// For photoemission: the direction towards the light. `rate` then holds at normal incidence.
  std::optional<Vec3<double>> light{};

  /// `prepare` adds a source for each species of each ambient side. This is the key of that side, or "".
  std::string ambient_side{};
  /// Set by `prepare`: the factor of `light` for each Facet of an object.
  std::vector<double> illumination{};
  bool has_own_weights = false;  ///< set by `prepare`: whether a listed weight is not Species::weight
  double mean_rate = 0;  ///< set by `prepare`: an estimate of the macro-particles of each product per second

  [[nodiscard]] bool is_ambient() const { return !ambient_side.empty(); }
  [[nodiscard]] std::string key() const {
    return (is_ambient() ? ambient_side + ".particles." : "source.") + name;
  }
  [[nodiscard]] bool makes(int species) const {
    return std::ranges::count(products, species, &Product::species) > 0;
  }
  [[nodiscard]] std::string rate_key() const {
    return key() + (is_ambient()      ? ""
                    : beam            ? ".current"
                    : !listed.empty() ? ".file"
                    : surface >= 0    ? ".flux"
                                      : ".rate");
  }
};

}  // namespace tonks
