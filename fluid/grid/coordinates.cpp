#include "fluid/grid/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <ranges>

#include "base/text.hpp"

namespace slowlight {
namespace {

using std::numbers::pi;
using enum CoordinateSystem;

constexpr std::array kNames{"EKS", "MKS", "FMKS", "WKS", "BHAC_MKS", "HAMR", "KS", "MKS2", "MKS3", "JETCOORDS", "CKS"};

/// KORAL's theta depends on (x2 - 1/2) times this factor.
struct Squeeze {
  double value, by_x1;

  Squeeze(const Coordinates& coordinates, double x1) {
    const auto [far, near, power] = coordinates.polar_gap;
    const double falling = (near - far) * std::exp(power * (std::numbers::ln2 - x1));
    value = pi * coordinates.hslope * (1 - 2 * (far + falling));
    by_x1 = 2 * pi * coordinates.hslope * power * falling;
  }
};

/// A table's theta along x2 at one radius. It is linear between the centres, and beyond them.
class TableRow {
 public:
  TableRow(const PolarTable& table, double x1) : table_(table), count_(table.thetas.size() / table.log_radii.size()) {
    const auto outer = std::upper_bound(table.log_radii.begin() + 1, table.log_radii.end() - 1, x1);
    inner_ = &table.thetas[(outer - table.log_radii.begin() - 1) * count_];
    width_ = outer[0] - outer[-1];
    share_ = std::clamp((x1 - outer[-1]) / width_, 0.0, 1.0);
  }

  Coordinates::Theta theta(double x2) const {
    const double index = (x2 - table_.first_x2) / table_.x2_step;
    const double row = std::clamp(std::floor(index), 0.0, static_cast<double>(count_) - 2);
    const auto low = static_cast<std::size_t>(row);
    const auto rise = [&](std::size_t at) { return (inner_[count_ + at] - inner_[at]) / width_; };
    return {std::lerp(at(low), at(low + 1), index - row), std::lerp(rise(low), rise(low + 1), index - row),
            (at(low + 1) - at(low)) / table_.x2_step};
  }

  double x2_at(double angle) const {
    const auto rows = std::views::iota(std::size_t{1}, count_ - 1);
    const std::size_t low =
        std::ranges::partition_point(rows, [&](std::size_t row) { return at(row) <= angle; }) - rows.begin();
    return table_.first_x2 + table_.x2_step * (static_cast<double>(low) + (angle - at(low)) / (at(low + 1) - at(low)));
  }

 private:
  double at(std::size_t row) const { return std::lerp(inner_[row], inner_[count_ + row], share_); }

  const PolarTable& table_;
  std::size_t count_;
  const double* inner_;
  double width_, share_;
};

}  // namespace

std::string name_of(CoordinateSystem system) { return kNames[static_cast<std::size_t>(system)]; }

std::optional<CoordinateSystem> coordinate_system_named(std::string_view name) {
  static const std::map<std::string, CoordinateSystem> others{
      {"exp", kEks}, {"exponential", kEks}, {"modified", kMks}, {"funky", kFmks}, {"mmks", kFmks}, {"widepole", kWks}};
  if (const auto* const own = std::ranges::find(kNames, lower_case(name), lower_case); own != kNames.end()) {
    return static_cast<CoordinateSystem>(own - kNames.begin());
  }
  const auto found = others.find(lower_case(name));
  return found == others.end() ? std::nullopt : std::optional(found->second);
}

bool Coordinates::varies_with_radius() const { return system == kFmks || system == kKoralMks3 || system == kKoralJet; }

Coordinates::Theta Coordinates::theta(double x1, double x2) const {
  if (table) {
    return TableRow(*table, x1).theta(x2);
  }
  if (system == kKoralMks2 || system == kKoralMks3) {
    const Squeeze squeeze(*this, x1);
    const double scale = pi / 2 / std::tan(pi / 2 * hslope);
    const double tangent = std::tan(squeeze.value * (x2 - 0.5));
    const double slope = scale * (1 + tangent * tangent);
    return {pi / 2 + scale * tangent, slope * squeeze.by_x1 * (x2 - 0.5), slope * squeeze.value};
  }
  if (system == kBhacMks) {
    return {x2 + hslope / 2 * std::sin(2 * x2), 0, 1 + hslope * std::cos(2 * x2)};
  }
  if (system == kEks || system > kBhacMks) {
    return {pi / x2_range() * x2, 0, pi / x2_range()};
  }
  const double y = 2 * x2 - 1;
  if (system == kWks) {
    const double south = std::tanh((x2 - 1) / smoothness);
    const double north = std::tanh(x2 / smoothness);
    return {pi / 2 * (1 + lin_frac * y + (1 - lin_frac) * (south + north)), 0,
            pi / 2 * (2 * lin_frac + (1 - lin_frac) * (2 - south * south - north * north) / smoothness)};
  }
  const Theta plain{pi * x2 + (1 - hslope) / 2 * std::sin(2 * pi * x2), 0,
                    pi * (1 + (1 - hslope) * std::cos(2 * pi * x2))};
  if (system == kMks) {
    return plain;
  }
  const double norm = pi / 2 / (1 + std::pow(poly_xt, -poly_alpha) / (poly_alpha + 1));
  const double power = std::pow(std::abs(y) / poly_xt, poly_alpha);
  const double gap = pi / 2 + norm * y * (1 + power / (poly_alpha + 1)) - plain.value;
  const double blend = std::exp(mks_smooth * (fmks_zero_point - x1));
  return {plain.value + blend * gap, -mks_smooth * blend * gap,
          plain.by_x2 + blend * (2 * norm * (1 + power) - plain.by_x2)};
}

double Coordinates::x2_at(double x1, double angle, double guess) const {
  if (table) {
    return TableRow(*table, x1).x2_at(angle);
  }
  if (system == kKoralMks2 || system == kKoralMks3) {
    return 0.5 + std::atan((2 * angle / pi - 1) * std::tan(pi / 2 * hslope)) / Squeeze(*this, x1).value;
  }
  // Newton's method, kept inside a bracket.
  double low = -0.05 * x2_range();
  double high = 1.05 * x2_range();
  double x2 = guess;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const Theta here = theta(x1, x2);
    (here.value < angle ? low : high) = x2;
    const double next = x2 + (angle - here.value) / here.by_x2;
    if (std::abs(next - x2) < 1e-9) {
      return next;
    }
    x2 = next > low && next < high ? next : (low + high) / 2;
  }
  return x2;
}

double Coordinates::x2_range() const {
  return system == kEks || system == kBhacMks || system == kKerrSchild ? pi : system == kHamr ? 2 : 1;
}

}  // namespace slowlight
