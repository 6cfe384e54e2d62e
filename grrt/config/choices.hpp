#pragma once

// The words of a config, in the order of their enumerations.

#include <array>
#include <string_view>

namespace slowlight {

inline constexpr std::array<std::string_view, 2> kLightNames{"slow", "fast"};
inline constexpr std::array<std::string_view, 2> kClockNames{"simulation", "camera"};
inline constexpr std::array<std::string_view, 3> kQualityNames{"draft", "standard", "reference"};
inline constexpr std::array<std::string_view, 3> kDeviceNames{"auto", "cpu", "cuda"};

inline constexpr std::array<std::string_view, 3> kMovieNames{"none", "mp4", "gif"};

inline constexpr std::array<std::string_view, 4> kTemperatureNames{"r_high", "fixed_ratio", "critical_beta",
                                                                   "simulation"};
inline constexpr std::array<std::string_view, 3> kDistributionNames{"thermal", "kappa", "power_law"};
inline constexpr std::array<std::string_view, 6> kSourceNames{"none", "gold", "riaf", "hot_spot", "thin_disc", "slab"};
inline constexpr std::array<std::string_view, 2> kFieldNames{"toroidal", "vertical"};

template <class Enum, std::size_t Count>
std::string_view name_in(const std::array<std::string_view, Count>& names, Enum value) {
  return names[static_cast<std::size_t>(value)];
}

}  // namespace slowlight
