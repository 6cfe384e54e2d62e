#include "grrt/products/differences.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "grrt/render/frame.hpp"

namespace slowlight {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

StokesErrors roots_of_shares(const StokesErrors& squares, const StokesErrors& norms) {
  StokesErrors errors{};
  for (std::size_t stokes = 0; stokes < errors.size(); ++stokes) {
    errors[stokes] = std::sqrt(share_of(squares[stokes], norms[stokes]));
  }
  return errors;
}

}  // namespace

double share_of(double part, double whole) { return whole != 0 ? part / whole : kUndefined; }

double largest(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), kUndefined, [](double a, double b) { return std::fmax(a, b); });
}

void Differences::add(std::span<const float> image, std::span<const float> reference) {
  ensure(image.size() == reference.size(), "images of different sizes were compared");
  StokesErrors squares{};
  StokesErrors norms{};
  double flux_difference = 0;
  double flux = 0;
  for (std::size_t first = 0; first < image.size(); first += Image::kPolarizedValues) {
    for (std::size_t stokes = 0; stokes < squares.size(); ++stokes) {
      squares[stokes] += square(double{image[first + stokes]} - reference[first + stokes]);
      norms[stokes] += square<double>(reference[first + stokes]);
    }
    flux_difference += double{image[first]} - reference[first];
    flux += reference[first];
  }
  for (std::size_t stokes = 0; stokes < squares.size(); ++stokes) {
    squares_[stokes] += squares[stokes];
    norms_[stokes] += norms[stokes];
  }
  flux_squares_ += square(flux_difference);
  flux_norm_ += square(flux);
  by_image_.push_back(roots_of_shares(squares, norms));
}

StokesErrors Differences::pooled() const { return roots_of_shares(squares_, norms_); }

StokesErrors Differences::shares_of_intensity() const {
  return roots_of_shares(squares_, {norms_[0], norms_[0], norms_[0], norms_[0]});
}

double Differences::integrated() const { return std::sqrt(share_of(flux_squares_, flux_norm_)); }

double Differences::worst_image() const {
  return std::accumulate(by_image_.begin(), by_image_.end(), kUndefined,
                         [](double worst, const StokesErrors& errors) { return std::fmax(worst, largest(errors)); });
}

}  // namespace slowlight
