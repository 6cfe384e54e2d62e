#pragma once

// The kinds of number that several keys take.

#include <numbers>

#include "grrt/config/render_config.hpp"
#include "grrt/config/values.hpp"
#include "kernels/plasma/constants.hpp"

namespace slowlight {

inline constexpr double kDegreesPerRadian = 180 / std::numbers::pi;
inline constexpr double kCmPerMpc = 1e6 * cgs::kParsec;

inline Quantity ratio(double least, double most, std::string_view example) { return {{{"", 1}}, least, most, example}; }

inline Quantity whole_number(double most, std::string_view example) { return {{{"", 1}}, 1, most, example, true}; }

inline Quantity length(double least, double most, std::string_view example) {
  return {{{"M", 1}, {"", 1}, {"rg", 1}}, least, most, example};
}

inline Quantity frequency(std::string_view example) {
  return {{{"Hz", 1}, {"", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}, {"THz", 1e12}}, 1e6, 1e18, example};
}

inline Quantity simulation_time(double least, std::string_view example) {
  return {{{"M", 1}, {"", 1}, {"tg", 1}}, least, 1e12, example};
}

inline Quantity duration(const BlackHole& hole, double least, std::string_view example) {
  Quantity quantity = simulation_time(least, example);
  for (const NamedUnit& unit : {NamedUnit{"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}, {"yr", 31557600}}) {
    quantity.units.push_back({unit.name, unit.size / hole.time_s()});
  }
  return quantity;
}

}  // namespace slowlight
