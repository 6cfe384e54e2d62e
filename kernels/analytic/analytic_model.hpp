#pragma once

#include <array>
#include <cstdint>

#include "kernels/spacetime/kerr.hpp"

namespace slowlight {

/// A source that is given by formulas. docs/sources.md has them.
struct AnalyticModel {
  enum class Kind : std::uint8_t { kNone, kGold, kRiaf, kHotSpot, kThinDisc, kSlab };

  Kind kind = Kind::kNone;
  Kerr<float> spacetime;
  float isco_rg = 0;
  float flattening = 1;  ///< the inverse of the height over the radius
  float rotation = 1;    ///< Gold's l_0, or else the share of Keplerian rotation
  float infall = 0;
  double inner_edge_rg = -0.01;  ///< how far outside the horizon it begins
  float electrons_per_cm3 = 0, temperature = 0, field_gauss = 0;
  float orbit_rg = 0, size_rg = 0, angular_speed = 0;
  bool has_vertical_field = false;
  float disc_temperature = 0;  ///< k T_0 / m_e c^2
  /// The slab's j, alpha and rho, each for I, Q, U and V.
  std::array<float, 4> slab_emission{}, slab_absorption{}, slab_rotation{};
  float slab_rotation_energy =
      0;  ///< h nu / m_e c^2 at which rho has that value, and falls as nu^-2; zero if it is constant
};

}  // namespace slowlight
