#pragma once

#include "core/grid/embedded_boundary.hpp"
#include "core/physics/poisson.hpp"
#include "core/problem/problem.hpp"
#include "kernels/backend/buffer.hpp"

namespace tonks {

/// A copy of the EmbeddedBoundary of a problem in device memory. It is empty if the problem has no objects.
class DeviceMaterials {
 public:
  DeviceMaterials(Device& device, const Problem& problem) {
    if (!problem.embedded_boundary) return;
    const EmbeddedBoundary& geometry = *problem.embedded_boundary;
    std::vector<double> permittivity{1};
    for (const Surface& surface : problem.surfaces)
      permittivity.push_back(surface.is_conductor() ? 0 : surface.permittivity);
    const auto upload = [&]<class T>(Buffer<T>& buffer, const std::vector<T>& values) {
      buffer = Buffer<T>(device, values);
      return buffer.data();
    };
    view_.shapes = {problem.grid, upload(level_set_, geometry.level_set), upload(owner_, geometry.owner),
                    upload(skin_, geometry.skin)};
    view_.permittivity = upload(permittivity_, permittivity);
    view_.cell_flags = upload(cell_flags_, geometry.cell_flags);
    for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
      view_.edge_coefficient[axis] = upload(edge_coefficient_[axis], geometry.edge_coefficient[axis]);
      view_.flux_density_factor[axis] =
          upload(flux_density_factor_[axis], geometry.flux_density_factor[axis]);
      view_.charge_transfer[axis] = upload(charge_transfer_[axis], geometry.charge_transfer[axis]);
    }
  }

  [[nodiscard]] const MaterialView& view() const { return view_; }

 private:
  MaterialView view_;
  Buffer<float> level_set_;
  Buffer<std::uint16_t> owner_;
  Buffer<std::uint16_t> skin_;
  Buffer<double> permittivity_;
  Buffer<std::uint8_t> cell_flags_;
  std::array<Buffer<float>, 3> edge_coefficient_;
  std::array<Buffer<float>, 3> flux_density_factor_;
  std::array<Buffer<float>, 3> charge_transfer_;
};

}  // namespace tonks
