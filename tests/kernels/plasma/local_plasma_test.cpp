#include "kernels/plasma/local_plasma.hpp"

#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <complex>
#include <numbers>
#include <random>

namespace slowlight {
namespace {

using FourVector = Eigen::Vector4d;

/// A place in ingoing Kerr-Schild coordinates (t, r, theta, phi), treated with the full metric.
struct KerrEvent {
  double a, r, theta;

  Eigen::Matrix4d metric() const {
    const double sin2 = std::pow(std::sin(theta), 2);
    const double sigma = r * r + a * a * (1 - sin2);
    const double z = 2 * r / sigma;
    return Eigen::Matrix4d{{z - 1, z, 0, -z * a * sin2},
                           {z, 1 + z, 0, -(1 + z) * a * sin2},
                           {0, 0, sigma, 0},
                           {-z * a * sin2, -(1 + z) * a * sin2, 0, sin2 * (sigma + (1 + z) * a * a * sin2)}};
  }

  double inner(const FourVector& x, const FourVector& y) const { return x.dot(metric() * y); }

  /// As columns: `u`, and a right-handed triad in its rest frame.
  Eigen::Matrix4d tetrad(const FourVector& u) const {
    Eigen::Matrix4d axes = Eigen::Matrix4d::Identity();
    axes.col(0) = u;
    for (int n = 1; n < 4; ++n) {
      for (int m = 0; m < n; ++m) {
        axes.col(n) -= axes.col(m) * (inner(axes.col(n), axes.col(m)) * (m == 0 ? -1 : 1));
      }
      axes.col(n) /= std::sqrt(inner(axes.col(n), axes.col(n)));
    }
    return axes;
  }

  /// The constant of Walker and Penrose (1970), from coordinate components, at unit length.
  Complex<float> polarization_constant(const FourVector& k, const FourVector& f) const {
    const auto wedge = [&](int m, int n) { return k[m] * f[n] - k[n] * f[m]; };
    const double first = wedge(0, 1) + a * std::pow(std::sin(theta), 2) * wedge(1, 3);
    const double second = ((r * r + a * a) * wedge(3, 2) - a * wedge(0, 2) - a * wedge(1, 2)) * std::sin(theta);
    const double phase = std::arg(std::complex(first, -second) * std::complex(r, -a * std::cos(theta)));
    return {static_cast<float>(std::cos(phase)), static_cast<float>(std::sin(phase))};
  }
};

Vec3<float> single_precision(double x, double y, double z) {
  return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
}

/// What `local_plasma` makes of the four-vectors of the gas, the field, the ray and the image's vertical.
LocalPlasma<float> plasma_of_four_vectors(const KerrEvent& at, const FourVector& u, const FourVector& b,
                                          const FourVector& k, const FourVector& vertical) {
  constexpr float kThetaByX1 = 0.2F;
  constexpr float kThetaByX2 = 1.7F;
  const auto native = [&](const FourVector& v) {
    return single_precision(v[1] / at.r, (v[2] - kThetaByX1 * v[1] / at.r) / kThetaByX2, v[3]);
  };
  const FourVector normal = at.metric().inverse().col(0);
  const RayHeader<float> ray{.energy = static_cast<float>(-at.inner(k, FourVector::UnitX())),
                             .north = at.polarization_constant(k, vertical)};
  const RayPoint<float> point{.radius = static_cast<float>(at.r),
                              .sin_theta = static_cast<float>(std::sin(at.theta)),
                              .cos_theta = static_cast<float>(std::cos(at.theta)),
                              .velocity = single_precision(k[1] / k[0], k[2] / k[0], k[3] / k[0])};
  const Fluid<float> fluid{.field_strength = static_cast<float>(std::sqrt(at.inner(b, b))),
                           .velocity = native(u - normal * (u[0] / normal[0])),
                           .field = native(b * u[0] - u * b[0])};
  return local_plasma<float>({Kerr<double>{at.a}.in_float(), ray, point}, ray,
                             {.theta_by_x1 = kThetaByX1, .theta_by_x2 = kThetaByX2}, fluid);
}

TEST(LocalPlasma, RecoversARayAndAFieldThatWereSetUpInTheRestFrameOfTheGas) {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    const KerrEvent at{between(-0.99, 0.99), 2.1 * std::exp(between(0, 3)), between(0.1, 3)};
    const FourVector normal = at.metric().inverse().col(0);
    const Eigen::Vector3d motion{between(-1, 1), between(-1, 1), between(-1, 1)};
    const FourVector u = at.tetrad(-normal / std::sqrt(-normal[0])) *
                         FourVector{std::sqrt(1 + motion.squaredNorm()), motion[0], motion[1], motion[2]};
    const Eigen::Quaterniond turn{FourVector{between(-1, 1), between(-1, 1), between(-1, 1), between(-1, 1)}};
    const Eigen::Matrix<double, 4, 3> axes = at.tetrad(u).rightCols<3>() * turn.normalized().toRotationMatrix();

    // The ray runs along the third axis, and the first is the image's vertical.
    const double frequency = between(0.3, 3);
    const double strength = between(0.1, 10);
    const double pitch = between(0.1, 3);
    const double azimuth = between(-3, 3);
    const FourVector k = (u + axes.col(2)) * frequency;
    const FourVector b = axes * Eigen::Vector3d{std::sin(pitch) * std::cos(azimuth),
                                                std::sin(pitch) * std::sin(azimuth), std::cos(pitch)};
    const LocalPlasma<float> plasma = plasma_of_four_vectors(at, u, b * strength, k, axes.col(0));

    ASSERT_NEAR(plasma.blueshift / frequency, 1, 1e-4);
    ASSERT_NEAR(plasma.path_rate * k[0] / frequency, 1, 1e-4);
    ASSERT_NEAR(plasma.field_along / strength, std::cos(pitch), 1e-4);
    ASSERT_NEAR(plasma.field_across / strength, std::sin(pitch), 1e-4);
    const double electric_angle = azimuth + std::numbers::pi / 2;
    ASSERT_NEAR(plasma.orientation.real, std::cos(2 * electric_angle), 1e-3);
    ASSERT_NEAR(plasma.orientation.imag, std::sin(2 * electric_angle), 1e-3);
  }
}

/// Gas at rest at r = 4 without spin, and an outgoing ray of unit energy.
LocalPlasma<float> plasma_of_static_gas(double radial_field) {
  const KerrEvent at{0, 4, 1};
  const FourVector u{std::numbers::sqrt2, 0, 0, 0};
  const Eigen::Matrix4d axes = at.tetrad(u);
  return plasma_of_four_vectors(at, u, axes.col(1) * radial_field, {3, 1, 0, 0}, axes.col(2));
}

TEST(LocalPlasma, StaticGasHasTheGravitationalShiftAndARadialFieldLiesAlongARadialRay) {
  const LocalPlasma<float> plasma = plasma_of_static_gas(-2);
  EXPECT_NEAR(plasma.blueshift, 1 / std::sqrt(1 - 2.0 / 4), 1e-5);
  EXPECT_NEAR(plasma.field_along, -2, 1e-5);
  EXPECT_NEAR(plasma.field_across, 0, 1e-5);
  EXPECT_LE(squared_norm(plasma.orientation), 1.001F);
}

TEST(LocalPlasma, StaysFiniteWithoutAField) {
  const LocalPlasma<float> plasma = plasma_of_static_gas(0);
  EXPECT_EQ(plasma.field_along, 0);
  EXPECT_EQ(plasma.field_across, 0);
  EXPECT_LE(squared_norm(plasma.orientation), 1.001F);
}

}  // namespace
}  // namespace slowlight
