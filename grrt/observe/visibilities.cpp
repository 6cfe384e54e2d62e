#include "grrt/observe/visibilities.hpp"

#include <Eigen/Core>
#include <numbers>

#include "grrt/products/sky_plane.hpp"

namespace slowlight {
namespace {

using Eigen::MatrixXd;
using std::numbers::pi;

/// Across the image, a fringe is a polynomial of low degree. So the pixels of each line can be replaced by weights at a
/// few Chebyshev points, to 1e-9. Baselines that are too long for that take the pixels themselves.
struct FringeNodes {
  FringeNodes(const SkyAxis& axis, double most_cycles_per_uas)
      : places(Eigen::VectorXd::LinSpaced(axis.count, axis.at(0), axis.at(axis.count - 1))) {
    const double half = (axis.count - 1) * axis.step / 2;
    const double radians = 2 * pi * most_cycles_per_uas * half;
    const double needed = radians + 7 * std::cbrt(radians) + 6;
    if (needed > axis.count / 2.0) {
      return;
    }
    const auto count = static_cast<int>(needed);
    const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(count, 0.5, count - 0.5) * (pi / count);
    places = axis.first + half + half * angles.cos();
    Eigen::ArrayXd barycentric = angles.sin();
    barycentric(Eigen::seq(1, Eigen::last, 2)) *= -1;
    weights.resize(count, axis.count);
    for (int pixel = 0; pixel < axis.count; ++pixel) {
      const Eigen::ArrayXd gaps = axis.at(pixel) - places.array();
      const Eigen::ArrayXd terms = barycentric / (gaps == 0).select(1e-200, gaps);
      weights.col(pixel) = terms / terms.sum();
    }
  }

  /// Of each column.
  MatrixXd reduced(MatrixXd values) const {
    return weights.size() > 0 ? MatrixXd(weights * values) : std::move(values);
  }
  /// The real and the imaginary part for each point, side by side.
  MatrixXd fringes(std::span<const UvPoint> points, double UvPoint::* baseline, double sign) const {
    MatrixXd values(places.size(), 2 * points.size());
    for (Eigen::Index point = 0; point < std::ssize(points); ++point) {
      for (Eigen::Index node = 0; node < places.size(); ++node) {
        const double phase = sign * 2 * pi * (points[point].*baseline) / kUasPerRadian * places[node];
        values(node, 2 * point) = std::cos(phase);
        values(node, 2 * point + 1) = std::sin(phase);
      }
    }
    return values;
  }

  Eigen::VectorXd places;  ///< in uas
  MatrixXd weights;        ///< [node][pixel], or empty
};

double sinc(double angle) { return angle == 0 ? 1 : std::sin(angle) / angle; }

}  // namespace

std::vector<Visibility> visibilities_of(const StoredImage& image, std::span<const UvPoint> points, PixelShape shape) {
  const auto cycles_per_uas = [&](double UvPoint::* baseline) {
    return std::abs(std::ranges::max(points, {}, [&](const UvPoint& point) { return std::abs(point.*baseline); }).*
                    baseline) /
           kUasPerRadian;
  };
  const auto [west_axis, north_axis] = axes_of(image);
  const FringeNodes west(west_axis, cycles_per_uas(&UvPoint::u));
  const FringeNodes north(north_axis, cycles_per_uas(&UvPoint::v));
  std::array<MatrixXd, 4> reduced;  // [west][north]
  for (int stokes = 0; stokes < 4; ++stokes) {
    using Pixels = Eigen::Map<const Eigen::MatrixXf, 0, Eigen::InnerStride<Image::kPolarizedValues>>;
    const MatrixXd pixels = Pixels(image.polarized.data() + stokes, image.height, image.width).cast<double>();
    reduced[stokes] = west.reduced(north.reduced(pixels).transpose());
  }
  std::vector<Visibility> result(points.size());
  constexpr std::size_t kBatch = 128;
  for (std::size_t first = 0; first < points.size(); first += kBatch) {
    const auto batch = points.subspan(first, std::min(kBatch, points.size() - first));
    const MatrixXd across = west.fringes(batch, &UvPoint::u, -1);
    const MatrixXd up = north.fringes(batch, &UvPoint::v, 1);
    for (int stokes = 0; stokes < 4; ++stokes) {
      const MatrixXd lines = reduced[stokes] * up;
      for (Eigen::Index point = 0; point < std::ssize(batch); ++point) {
        const auto sum = [&](int a, int b) { return across.col(2 * point + a).dot(lines.col(2 * point + b)); };
        const double per_wavelength = pi * image.pixel_uas() / kUasPerRadian;
        const double taper = sinc(per_wavelength * batch[point].u) * sinc(per_wavelength * batch[point].v);
        result[first + point][stokes] = std::complex(sum(0, 0) - sum(1, 1), sum(0, 1) + sum(1, 0)) *
                                        (image.flux_scale * std::pow(taper, static_cast<int>(shape)));
      }
    }
  }
  return result;
}

double scattering_kernel(const UvPoint& point, double frequency_hz) {
  constexpr double kExponent = 1.38;
  constexpr double kMajorAxisRad = 81.9 / kDegreesPerRadian;
  const double wavelength_cm = cgs::kLightSpeed / frequency_hz;
  const double baseline_cm = std::hypot(point.u, point.v) * wavelength_cm;
  const auto along = [&](double fwhm_uas, double scale_cm) {
    return square(fwhm_uas / kUasPerRadian) * 2 / kExponent * square(scale_cm / wavelength_cm) *
           (std::pow(1 + square(baseline_cm / scale_cm), kExponent / 2) - 1);
  };
  const double angle = std::atan2(point.u, point.v) - kMajorAxisRad;
  return std::exp(
      -square(pi * square(wavelength_cm)) / (4 * std::numbers::ln2) *
      (along(1380, 2.460885e8) * square(std::cos(angle)) + along(703, 3.702900e8) * square(std::sin(angle))));
}

}  // namespace slowlight
