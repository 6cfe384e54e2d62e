#pragma once

/// CODATA 2022 and IAU 2015 values, in Gaussian units.
namespace slowlight::cgs {

inline constexpr double kLightSpeed = 2.99792458e10;
inline constexpr double kElectronCharge = 1.602176634e-20 * kLightSpeed;
inline constexpr double kElectronVolt = 1.602176634e-12;
inline constexpr double kElectronMass = 9.1093837139e-28;
inline constexpr double kProtonMass = 1.67262192595e-24;
inline constexpr double kPlanck = 6.62607015e-27;
inline constexpr double kBoltzmann = 1.380649e-16;
inline constexpr double kGravitation = 6.67430e-8;
inline constexpr double kThomsonCrossSection = 6.6524587051e-25;
inline constexpr double kSolarMass = 1.3271244e26 / kGravitation;
inline constexpr double kParsec = 3.0856775814913673e18;
inline constexpr double kJansky = 1e-23;

}  // namespace slowlight::cgs
