#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace slowlight {

/// From a time in UTC such as "2017-04-11", "2017-04-11T03:20:00.5" or "57854.14 MJD". Nothing if it is none of these.
std::optional<double> modified_julian_date(std::string_view text);

/// Such as "2017-04-11T03:20:00.500". Nothing outside the years 0 to 9999.
std::optional<std::string> iso_date(double modified_julian_date);

}  // namespace slowlight
