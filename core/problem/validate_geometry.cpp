// Checks what is particular to a round grid.
#include "core/problem/steps.hpp"

namespace tonks {

void validate_geometry(const Problem& problem, Findings& findings) {
  const Grid& grid = problem.grid;
  if (!grid.is_round() || !findings.is_valid("grid")) return;
  for (const Surface& surface : problem.surfaces) {
    findings.require(
        surface.material != Material::open, surface.key() + ".field",
        "open space needs a Cartesian grid, because its solver uses the Cartesian Green's function. "
        "Make the side a conductor, far from the plasma. In r-z and on a spherical grid, \"ambient\" is "
        "close to open space.");
  }
  for (const Index3& mode : problem.output.history.modes) {
    findings.require(mode[0] == 0, "output.history.modes",
                     "a round grid has no Fourier modes along r. Use 0 for r, or use a probe.");
  }
  if (grid.geometry != Geometry::spherical) return;
  const VectorFormula& electric = problem.fields.electric.formulas;
  findings.require(problem.fields.magnetic.is_zero(), "fields.external_B",
                   "no magnetic field has spherical symmetry. Use the cylindrical geometry with r and z.");
  findings.require(electric[1].is_zero() && electric[2].is_zero(), "fields.external_E",
                   "only a radial field has spherical symmetry. Set the other two components to 0.");
}

}  // namespace tonks
