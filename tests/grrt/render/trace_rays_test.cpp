#include "grrt/render/camera/camera_rays.hpp"
#include "tests/support/support.hpp"

namespace slowlight {
namespace {

using std::numbers::pi;

class Rays : public OnEachBackend {
 protected:
  /// The knots of the ray through a point of the image.
  std::vector<Knot> knots_through(double spin, double inclination_deg, double x_rg, double y_rg,
                                  double camera_rg) const {
    Device device(GetParam());
    const CameraConfig camera{.inclination_deg = inclination_deg,
                              .fov_rg = 1,
                              .width = 1,
                              .height = 1,
                              .radius_rg = camera_rg,
                              .offset_x = x_rg,
                              .offset_y = y_rg};
    CameraRays rays(device, make_camera(camera, {spin}), RayPattern::of_image({camera.width, camera.height}),
                    {50, 0.4, 100}, {});
    const RaysView view = rays.trace(rays.all());
    RayHeader<float> header{};
    device.download(&header, view.headers, sizeof(header));
    std::vector<Knot> knots(static_cast<std::size_t>(header.last_segment) + 2);
    device.download(knots.data(), view.knots, knots.size() * sizeof(Knot));
    return knots;
  }
};

double radius(const Knot& knot) { return std::sqrt(dot(knot.position, knot.position)); }

TEST_P(Rays, ShadowHasTheEdgeOfBardeen) {
  for (const double spin : {0.5, 0.94, -0.7, 0.999}) {
    int points = 0;
    const double inclination = 60 * pi / 180;
    for (int step = 0; step < 60; ++step) {
      // The constants of the spherical photon orbit at r (Bardeen 1973).
      const double r = 1.1 + 0.05 * step;
      const double momentum = (r * r * (3 - r) - spin * spin * (r + 1)) / (spin * (r - 1));
      const double carter = r * r * r * (4 * spin * spin - r * square(r - 3)) / square(spin * (r - 1));
      const double height2 = carter + square(spin * std::cos(inclination)) - square(momentum / std::tan(inclination));
      if (height2 <= 0) {
        continue;
      }
      const auto origin = [&](double scale) {
        return radius(knots_through(spin, 60, -scale * momentum / std::sin(inclination),
                                    (step % 2 == 0 ? scale : -scale) * std::sqrt(height2), 1e7)
                          .front());
      };
      EXPECT_LT(origin(0.9995), 2) << "spin " << spin << ", orbit at " << r;
      EXPECT_NEAR(origin(1.0005), 50, 1e-3) << "spin " << spin << ", orbit at " << r;
      ++points;
    }
    EXPECT_GT(points, 15);
  }
}

TEST_P(Rays, RadialLightKeepsTheAnalyticTime) {
  for (const double camera_rg : {1e3, 1e5}) {
    for (const Knot& knot : knots_through(0, 30, 0, 0, camera_rg)) {
      const double r = radius(knot);
      // An error in r counts dt/dr times, which is large by the horizon.
      const double travel = camera_rg - r + 4 * std::log((camera_rg - 2) / (r - 2));
      EXPECT_NEAR(knot.time, camera_rg + 4 * std::log(camera_rg / 2) - travel, 2e-5 * (r + 2) / (r - 2) + 2e-4)
          << "at r = " << r;
    }
  }
}

TEST_P(Rays, KnotsKeepTheImpactParameter) {
  const double impact = 25;
  const std::vector<Knot> knots = knots_through(0, 90, impact, 0, 1e7);
  const auto conserved = [](const Knot& knot) {
    const double r = radius(knot);
    const double outward = dot(knot.position, knot.velocity) / r;
    const Vec3<float> swept = cross(knot.position, knot.velocity);
    return std::sqrt(dot(swept, swept)) / (1 - 2 / r - 2 / r * outward);  // L / E in Kerr-Schild time
  };
  for (const Knot& knot : knots) {
    EXPECT_NEAR(conserved(knot) / impact, 1, 2e-5);
  }
}

TEST_P(Rays, OnlyThoseThatReachTheEdgeEnterIt) {
  // Without spin, a ray turns at r = 50 if its impact parameter is r / sqrt(1 - 2 / r).
  const double grazing = 50 / std::sqrt(1 - 2.0 / 50);
  for (const double share : {1.0001, 1.001, 1.003, 1.01}) {
    const std::vector<Knot> outside = knots_through(0, 90, grazing * share, 0, 1e7);
    EXPECT_LT(radius(outside.front()), 4) << "a miss is parked at r = 3, at " << share;
    EXPECT_NEAR(radius(knots_through(0, 90, grazing / share, 0, 1e7).back()), 50, 0.01) << share;
  }
}

SLOWLIGHT_ON_EACH_BACKEND(Rays);

}  // namespace
}  // namespace slowlight
