// Walls, objects and sources as a deck describes them, in SI units.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/formula.hpp"
#include "core/physics/emission.hpp"

namespace tonks {

enum class Material { conductor, symmetry, open, dielectric };

/// What a surface does with a particle.
enum class Contact { absorb, reflect, thermal };

/// What a conductor hangs on. A floating one hangs on a current of 0.
enum class Feed { voltage, series, current };

struct Circuit {
  Feed feed = Feed::voltage;
  double resistance = 0;
  double inductance = 0;
  double elastance = 0;  ///< one over the capacitance; 0 without a capacitor
};

/// A side of the box, or an object in it.
struct Surface {
  std::string name;
  Material material = Material::conductor;
  int side = -1;  ///< −1 for an object
  Formula inside;
  double permittivity = 1;
  Formula drive;  ///< a conductor's potential, or that of its source, or its current
  Circuit circuit;
  std::vector<Contact> contacts;     ///< for each species
  std::vector<double> temperatures;  ///< likewise; for Contact::thermal

  [[nodiscard]] bool is_object() const { return side < 0; }
  [[nodiscard]] bool is_conductor() const { return material == Material::conductor; }
  [[nodiscard]] std::string key() const { return (is_object() ? "object." : "boundary.") + name; }
  /// Whether any species gives it particles or energy.
  [[nodiscard]] bool takes() const {
    return std::any_of(contacts.begin(), contacts.end(), [](Contact one) { return one != Contact::reflect; });
  }
};

/// What comes back when a species hits a surface that absorbs it.
struct Emission {
  std::string name;
  std::vector<int> surfaces;
  int species = 0;
  int emits = -1;  ///< −1 if it only reflects
  Formula yield;   ///< of kImpactEnergy
  std::optional<Vaughan> vaughan;
  double elastic = 0;
  double temperature = 0;
};

struct Source {
  struct Product {
    int species = 0;
    VectorFormula temperature;
    VectorFormula drift;
  };

  std::string name;
  int surface = -1;  ///< −1 for a source in the volume
  Formula rate;      ///< of each product, per m² or per m³, and per second
  std::vector<Product> products;
  double mean_rate = 0;  ///< about so many macro-particles of each product per second
};

}  // namespace tonks
