#pragma once

#include <array>
#include <limits>

namespace slowlight {

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// What flows through spheres about the hole, in code units. docs/observables.md has the definitions.
struct Accretion {
  double mass_rate = 0;
  double luminosity = 0;  ///< ipole's advected one
  double magnetic_flux = kUnknown;
  double energy_rate = kUnknown;  ///< inwards
  double mass_rate_at_5 = kUnknown;
  double jet_power = kUnknown, jet_radius = kUnknown;
};

struct AccretionPart {
  const char* name;  ///< in frames and captures
  double Accretion::* member;
};

inline constexpr std::array<AccretionPart, 7> kAccretionParts{{{"mass_rate", &Accretion::mass_rate},
                                                               {"luminosity", &Accretion::luminosity},
                                                               {"magnetic_flux", &Accretion::magnetic_flux},
                                                               {"energy_rate", &Accretion::energy_rate},
                                                               {"mass_rate_at_5", &Accretion::mass_rate_at_5},
                                                               {"jet_power", &Accretion::jet_power},
                                                               {"jet_radius", &Accretion::jet_radius}}};

}  // namespace slowlight
