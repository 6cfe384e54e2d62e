#include "grrt/config/dates.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <regex>

#include "base/text.hpp"

namespace slowlight {
namespace {

namespace chrono = std::chrono;

constexpr chrono::sys_days kEpoch = chrono::year(1858) / 11 / 17;

constexpr double days_since_epoch(chrono::sys_days date) { return static_cast<double>((date - kEpoch).count()); }

bool has_four_digit_year(double date) {
  return date >= days_since_epoch(chrono::year(0) / 1 / 1) && date < days_since_epoch(chrono::year(9999) / 12 / 31);
}

}  // namespace

std::optional<double> modified_julian_date(std::string_view text) {
  if (const auto number = leading_number(text); number && lower_case(number->rest) == "mjd") {
    return has_four_digit_year(number->value) ? std::optional(number->value) : std::nullopt;
  }
  static const std::regex form(
      R"((\d{4})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d{1,9})?))?Z?)?)");
  const std::string words(trimmed(text));
  std::smatch parts;
  if (!std::regex_match(words, parts, form)) {
    return std::nullopt;
  }
  const auto part = [&](int index) { return leading_number(parts.str(index)).value_or(LeadingNumber{}).value; };
  const chrono::year_month_day date = chrono::year(std::stoi(parts[1])) / std::stoi(parts[2]) / std::stoi(parts[3]);
  return date.ok() ? std::optional(days_since_epoch(date) + (part(4) + (part(5) + part(6) / 60) / 60) / 24)
                   : std::nullopt;
}

std::optional<std::string> iso_date(double modified_julian_date) {
  if (!has_four_digit_year(modified_julian_date)) {
    return std::nullopt;
  }
  const auto moment = kEpoch + chrono::milliseconds(std::llround(modified_julian_date * 86400e3));
  const chrono::year_month_day date = chrono::floor<chrono::days>(moment);
  const chrono::hh_mm_ss clock(moment - chrono::floor<chrono::days>(moment));
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

}  // namespace slowlight
