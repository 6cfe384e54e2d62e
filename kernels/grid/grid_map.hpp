#pragma once

#include "kernels/spacetime/ray_path.hpp"

namespace slowlight {

/// From native components to (V^r, V^theta, V^phi).
template <class Real>
SLOWLIGHT_INLINE Vec3<Real> to_kerr_schild(const Vec3<Real>& native, Real radius, Real theta_by_x1, Real theta_by_x2) {
  return {radius * native.x, theta_by_x1 * native.x + theta_by_x2 * native.y, native.z};
}

/// The basis in which the window holds vectors, at one point.
template <class Real>
struct NativeBasis {
  Real theta_by_x1, theta_by_x2;
  bool is_cartesian = false;
  Complex<Real> azimuth;  ///< exp(i phi), if it is

  SLOWLIGHT_INLINE Vec3<Real> to_frame(const KerrFrame<Real>& frame, const Vec3<Real>& native) const {
    return is_cartesian ? frame.cartesian_to_frame(native, azimuth)
                        : frame.to_frame(to_kerr_schild(native, frame.radius, theta_by_x1, theta_by_x2));
  }
};

/// Where a point of a ray lies in the simulation's grid.
template <class Real>
struct GridPoint {
  Vec3<Real> index;       ///< cell centres are at whole numbers; the third is wrapped to [0, cells)
  Vec3<Real> index_rate;  ///< its derivative by time
  Real theta_by_x1, theta_by_x2;

  SLOWLIGHT_INLINE NativeBasis<Real> basis() const { return {theta_by_x1, theta_by_x2}; }

  /// The time to cross a cell. The narrow cells by the axis count as wide as those on the equator.
  SLOWLIGHT_INLINE Real cell_crossing_tg(Real sin_theta) const {
    return 1.F / (abs(index_rate.x) + abs(index_rate.y) + abs(index_rate.z) * sin_theta);
  }

  /// The time to the next plane of cell centres that is more than `least_cells` away.
  SLOWLIGHT_INLINE Real to_plane_tg(float least_cells) const {
    const auto inverse_time = [&](Real position, Real rate) {
      const Real forward = select(rate < 0.F, -position, position);
      return abs(rate) / (floor(forward + (1 + least_cells)) - forward);
    };
    return 1.F / max(max(inverse_time(index.x, index_rate.x), inverse_time(index.y, index_rate.y)),
                     inverse_time(index.z, index_rate.z));
  }
};

/// Maps Kerr-Schild coordinates to a grid that is uniform in (x1 = ln r, x2, x3 = phi). x2(ln r, theta) has no closed
/// form, so it is tabulated, and kernels need not know the coordinate system.
struct GridMap {
  static constexpr int kPatchTerms = 16;

  std::array<int, 3> cells;
  std::array<float, 3> start, cells_per_unit;
  /// Bicubic patches of the second index: [ln r][theta][power of ln r][power of theta].
  const float* patches;
  int radial_patches, polar_patches;
  float patches_per_log_radius;
  bool has_plain_basis;  ///< of (ln r, theta, phi), whatever x2 is. Only a block mesh can have it.

  template <class Real>
  SLOWLIGHT_INLINE GridPoint<Real> locate(const RayPoint<Real>& point) const {
    const Real log_radius = fast_log2(point.radius) * kLn2 - start[0];
    const float patches_per_radian = static_cast<float>(polar_patches) / kPi;
    Real x = log_radius * patches_per_log_radius;
    Real y = point.theta * patches_per_radian;
    const Real column = clamp(floor(x), 0.F, static_cast<float>(radial_patches - 1));
    const Real row = clamp(floor(y), 0.F, static_cast<float>(polar_patches - 1));
    x = x - column;
    y = y - row;
    const auto patch = to_ints((column * static_cast<float>(polar_patches) + row) * static_cast<float>(kPatchTerms));
    const auto c = gather<Real, kPatchTerms>([&](int lane) { return patches + patch[lane]; });

    std::array<Real, 4> values;
    std::array<Real, 4> slopes;
    SLOWLIGHT_UNROLL
    for (int power = 0; power < 4; ++power) {
      const Real linear = c[4 * power + 3] * y + c[4 * power + 2];
      const Real quadratic = linear * y + c[4 * power + 1];
      values[power] = quadratic * y + c[4 * power];
      slopes[power] = (c[4 * power + 3] * y + linear) * y + quadratic;
    }
    const Real by_theta = polynomial(x, slopes[0], slopes[1], slopes[2], slopes[3]) * patches_per_radian;
    const Real by_log_radius = polynomial(x, values[1], 2.F * values[2], 3.F * values[3]) * patches_per_log_radius;
    const Real per_by_theta = 1.F / by_theta;

    const auto around = static_cast<float>(cells[2]);
    const Real azimuthal = (point.phi - start[2]) * cells_per_unit[2] - 0.5F;
    const Real log_radius_rate = point.velocity.x * point.per_radius;
    return {.index = {log_radius * cells_per_unit[0] - 0.5F, polynomial(x, values[0], values[1], values[2], values[3]),
                      azimuthal - floor(azimuthal * (1.F / around)) * around},
            .index_rate = {log_radius_rate * cells_per_unit[0],
                           by_log_radius * log_radius_rate + by_theta * point.velocity.y,
                           point.velocity.z * cells_per_unit[2]},
            .theta_by_x1 = -by_log_radius * per_by_theta,
            .theta_by_x2 = per_by_theta * cells_per_unit[1]};
  }
};

}  // namespace slowlight
