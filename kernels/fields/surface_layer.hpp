// The field that particles gather in a thin layer above a surface.
//
// Within the layer, of thickness H, the normal field is linear in the height h above the surface:
//   E(h) = E(H) + 2·(1 − h/H)·(Ē − E(H)),   with the mean field Ē = (φ(0) − φ(H))/H.
// A particle that crosses the layer gains exactly the energy q·(φ(0) − φ(H)), wherever the surface lies in
// its cell. For a smooth charge density, the error of E is of second order. At a cathode whose current is
// limited by space charge, E(0) = 0. The momentum flux that leaves the layer is then ε₀·E(H)²/2, as in the
// solution of Child and Langmuir, whatever the temperature of the cathode is. The remaining error is of first
// order in H.
//
// The nodes in the layer, and the nodes just inside an object, get the values of this line. The ordinary
// gather then reproduces it.
#pragma once

#include "core/grid/embedded_boundary.hpp"
#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// At a wall, the layer is the first cell. The wall node stands for the particles of the first half cell, so
/// it gets the field in the middle of this half cell, by extrapolation from the first two edges. The momentum
/// balance of a sheath then has no error of first order.
TONKS_HOST_DEVICE double field_of_wall_layer(const PotentialView& potential, const Index3& node, int axis,
                                             int high) {
  const Index3 first = potential.beside(node, axis, -high);
  return 1.25 * potential.edge_field(first, axis) -
         0.25 * potential.edge_field(potential.beside(first, axis, 1 - 2 * high), axis);
}

class SurfaceLayer {
 public:
  /// For `node_fields`, see Gradient.
  SurfaceLayer(Device& device, const Problem& problem, const PotentialView& potential,
               const double* node_fields);

  static i64 bytes(const Problem& problem);

  /// Changes `field`, which holds the gradient on Problem::mesh. `surfaces` has the bits of
  /// Dynamics::emitters.
  void apply(int surfaces, RealView field) const;

 private:
  Device& device_;
  const Problem& problem_;
  PotentialView potential_;
  const double* node_fields_;
  Buffer<LayerNode> nodes_;
};

}  // namespace tonks
