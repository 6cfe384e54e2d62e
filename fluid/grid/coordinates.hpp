#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace slowlight {

/// KHARMA's four come first.
enum class CoordinateSystem : std::uint8_t {
  kEks,
  kMks,
  kFmks,
  kWks,
  kBhacMks,
  kHamr,
  kKerrSchild,
  kKoralMks2,
  kKoralMks3,
  kKoralJet,
  kCartesian,
};

std::string name_of(CoordinateSystem system);
/// Takes those names, and every spelling of KHARMA and iharm.
std::optional<CoordinateSystem> coordinate_system_named(std::string_view name);

/// theta at the centres of a grid's cells, where it has no formula. It has at least two along each axis.
struct PolarTable {
  std::vector<double> log_radii;
  double first_x2, x2_step;
  std::vector<double> thetas;  ///< [radius][x2]
};

/// Native coordinates: r = exp(x1), phi = x3, and theta(x1, x2); or else Cartesian Kerr-Schild x, y and z. Parameters
/// that a system lacks are zero.
struct Coordinates {
  CoordinateSystem system = CoordinateSystem::kEks;
  double spin = 0;
  double hslope = 0;
  double mks_smooth = 0, poly_xt = 0, poly_alpha = 0, fmks_zero_point = 0;
  double lin_frac = 0, smoothness = 0;
  // Manifests and captures lack these two.
  std::array<double, 3> polar_gap{};  ///< KORAL's mksmy1, mksmy2 and mksmp0
  std::shared_ptr<const PolarTable> table;

  bool is_cartesian() const { return system == CoordinateSystem::kCartesian; }
  /// Whether the dumps' vectors are in (r, theta, phi), and not in the native basis.
  bool has_radial_vectors() const { return system >= CoordinateSystem::kKerrSchild && !is_cartesian(); }
  /// Whether it is usual for a grid to end a little short of the poles.
  bool may_lack_poles() const { return system >= CoordinateSystem::kHamr; }
  bool varies_with_radius() const;

  struct Theta {
    double value, by_x1, by_x2;
  };
  /// methods.md, eqs. 59 to 61.
  Theta theta(double x1, double x2) const;
  /// The inverse of `theta`.
  double x2_at(double x1, double angle, double guess) const;
  /// x2 at the south pole of a system that has it zero at the north pole.
  double x2_range() const;
};

}  // namespace slowlight
