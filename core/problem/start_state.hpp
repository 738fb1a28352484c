// The state of a run from which another run starts, in SI units. It does not depend on the time step or on
// the units of the kernels. Its parts are matched to the new problem by their names.
#pragma once

#include "core/problem/problem.hpp"

namespace tonks {

struct StartState {
  struct OfSpecies {
    std::string name;
    double charge;
    double mass;
    double weight;
    std::vector<PhasePoint> particles{};  ///< x(n) and v(n), in ascending order
    std::vector<double> weights{};        ///< relative to `weight`; empty if they are equal
  };
  struct OfConductor {
    std::string name;
    Circuit circuit;  ///< with the present state
  };
  struct OfDielectric {
    std::string name;
    std::vector<std::pair<int, double>> surface_charge{};  ///< see Surface::surface_charge
  };
  struct OfGas {
    std::string name;
    std::vector<double> density;  ///< on the distinct nodes
  };

  Grid grid;
  double time = 0;  ///< the value of t in the formulas
  bool has_background = false;
  double background = 0;                         ///< see Fields::background_charge_density
  std::map<std::string, double> given_values{};  ///< see Problem
  std::vector<OfSpecies> species{};
  std::vector<OfConductor> conductors{};
  std::vector<OfDielectric> dielectrics{};
  std::vector<OfGas> gases{};
  std::vector<Control> controls{};  ///< `first` is the present value
};

}  // namespace tonks
