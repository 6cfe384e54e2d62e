#pragma once

#include <complex>

#include "base/table.hpp"
#include "grrt/measure/polarimetry.hpp"
#include "grrt/measure/shape.hpp"

namespace slowlight {

struct MeasureSettings {
  double blur_uas = 0;
  SkyAnnulus annulus = {};
};

/// The columns of a light curve, for one image or as the means over several. What is undefined is NaN, and a mean
/// passes over it.
class Measures {
 public:
  /// `size` and `cuts` are those of its sharp intensity.
  Measures(const StoredImage& image, const MeasureSettings& settings, const Size& size, const AmplitudeCuts& cuts);
  /// Of no image.
  Measures();
  /// With only the flux and its early share.
  static Measures of_flux(const StoredImage& image);
  /// The memory that measuring takes beside the image.
  static std::size_t working_bytes(const RenderConfig& config);

  /// A brief table has only the main columns.
  static std::vector<std::string> heading(bool is_brief = false);
  /// 180 or 360 for an angle, and otherwise zero.
  static double period_of(std::string_view column);
  std::vector<Table::Cell> cells(bool is_brief = false) const;
  double operator[](std::string_view column) const;
  void operator+=(const Measures& other);

  // These fill the columns that need other images.
  /// `other` is of the same frame.
  void pair_with(const Measures& other, double own_hz, double other_hz);
  void normalize_by(const Measures& mean);

 private:
  struct Sum {
    std::complex<double> total;
    int count = 0;
  };

  void set(std::string_view column, std::complex<double> value);

  std::vector<Sum> sums_;
};

double spectral_index(double flux, double hertz, double other_flux, double other_hertz);
/// In rad / m^2, from Q + iU.
double rotation_measure(std::complex<double> linear, double hertz, std::complex<double> other, double other_hertz);
/// nu L_nu in erg / s for one Jansky, if the source shone alike in all directions.
double luminosity_per_jansky(const StoredImage& image);

}  // namespace slowlight
