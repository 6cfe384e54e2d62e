#include "grrt/measure/polarimetry.hpp"

namespace slowlight {

Polarimetry measure_polarimetry(const std::array<SkyPlane, 4>& stokes, const SkyAnnulus& annulus) {
  const auto& [i, q, u, v] = stokes;
  double intensity = 0;
  double in_annulus = 0;
  Polarimetry sums{};
  for (int x = 0; x < i.west.count; ++x) {
    const double east = -i.west.at(x);
    for (int y = 0; y < i.north.count; ++y) {
      const double north = i.north.at(y);
      const double radius = std::sqrt(east * east + north * north);
      Complex<double> mode{q.column(x)[y], u.column(x)[y]};
      intensity += i.column(x)[y];
      sums.mean_linear += std::sqrt(squared_norm(mode));
      sums.mean_circular += std::abs(v.column(x)[y]);
      if (radius < annulus.inner_uas || radius > annulus.outer_uas) {
        continue;
      }
      in_annulus += i.column(x)[y];
      // exp(-i phi), with phi east of north. A pixel on the hole has every azimuth.
      const double per_radius = radius > 1e-6 * i.west.step ? 1 / radius : 0;
      const Complex<double> turn{north * per_radius, -east * per_radius};
      for (std::complex<double>& beta : sums.beta) {
        mode = mode * turn;
        beta += std::complex(mode.real, mode.imag);
      }
    }
  }
  return {sums.mean_linear / intensity,
          sums.mean_circular / intensity,
          {sums.beta[0] / in_annulus, sums.beta[1] / in_annulus, sums.beta[2] / in_annulus}};
}

}  // namespace slowlight
