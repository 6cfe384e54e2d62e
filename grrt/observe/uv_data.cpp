#include "grrt/observe/uv_data.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/files.hpp"
#include "base/ranges.hpp"
#include "base/text.hpp"
#include "grrt/model/physics.hpp"

namespace slowlight {
namespace {

constexpr const char* kTableForm =
    "Give u and v in wavelengths, as two columns with decimal points; or the EHT's eight columns; or a UVFITS file.";

std::vector<std::string_view> words_in(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = line.find_first_not_of(" \t,;\"", at)) != std::string_view::npos;
       at += words.back().size()) {
    words.push_back(line.substr(at, line.find_first_of(" \t,;\"", at) - at));
  }
  return words;
}

double number_in(std::string_view word) {
  const std::optional<LeadingNumber> number = leading_number(word);
  return number && number->rest.empty() ? number->value : kUnknown;
}

/// The EHT's columns are the hours, two stations, u, v, the amplitude, the phase in degrees, and sigma.
std::optional<UvPoint> point_in(const std::vector<std::string_view>& words, std::map<std::string, int>& stations) {
  const std::vector<double> numbers = transformed(words, number_in);
  if (words.size() == 2 && std::isfinite(numbers[0] + numbers[1])) {
    return UvPoint{numbers[0], numbers[1]};
  }
  if (words.size() != 8 || !(numbers[7] > 0 && numbers[5] >= 0) ||
      !std::isfinite(numbers[0] + numbers[3] + numbers[4] + numbers[6])) {
    return std::nullopt;
  }
  const auto station = [&](std::string_view name) { return stations.emplace(name, stations.size()).first->second; };
  return UvPoint{numbers[3],        numbers[4],        numbers[0],
                 station(words[1]), station(words[2]), std::polar(numbers[5], numbers[6] / kDegreesPerRadian),
                 numbers[7]};
}

UvData read_uv_table(const std::filesystem::path& path) {
  const std::string text = read_text(path, std::size_t{1} << 30);
  UvData data;
  std::map<std::string, int> stations;
  std::size_t line_number = 0;
  for (std::string_view line : split(std::string_view(text).substr(text.starts_with("\uFEFF") ? 3 : 0), '\n')) {
    ++line_number;
    const bool has_spreadsheet_error =
        line.starts_with("#N/A") || (line.starts_with('#') && line.find_first_of(" ,;\t") > line.find('!'));
    line = trimmed(has_spreadsheet_error ? line : line.substr(0, line.find('#')));
    const std::vector<std::string_view> words = words_in(line);
    const bool is_heading = data.points.empty() && std::ranges::none_of(words, [](std::string_view word) {
                              return leading_number(word).has_value();
                            });
    if (is_heading && words.size() == 2 && lower_case(words[0]).starts_with('v') &&
        lower_case(words[1]).starts_with('u')) {
      throw FileFault("its heading puts v before u", kTableForm);
    }
    if (words.empty() || is_heading) {
      continue;
    }
    const std::optional<UvPoint> point = point_in(words, stations);
    if (!point || (!data.points.empty() && std::isnan(point->hours) != std::isnan(data.points[0].hours))) {
      std::string shown(line.substr(0, 60));
      std::ranges::replace_if(shown, [](char letter) { return letter >= 0 && letter < ' '; }, '?');
      throw FileFault(fmt::format("it is not FITS, and its line {} is `{}`", line_number, shown), kTableForm);
    }
    if (data.points.size() == kMostUvPoints) {
      throw FileFault(fmt::format("it passes the limit of {} rows", kMostUvPoints), "Average it, or split it.");
    }
    data.points.push_back(*point);
  }
  // Stations go by the alphabet, as in the EHT's own tables.
  std::vector<int> places(stations.size());
  for (const auto& [name, number] : stations) {
    places[number] = static_cast<int>(data.stations.size());
    data.stations.push_back(name);
  }
  double longest = 0;
  for (UvPoint& point : data.points) {
    longest = std::max(longest, std::hypot(point.u, point.v));
    if (data.has_values()) {
      point.first_station = places[point.first_station];
      point.second_station = places[point.second_station];
    }
  }
  if (data.points.empty() || (longest > 0 && longest < 1e5)) {
    throw FileFault(data.points.empty()
                        ? "it has no rows"
                        : fmt::format("its longest baseline is {:g}, as if it were in Gλ or Mλ", longest),
                    kTableForm);
  }
  return data;
}

}  // namespace

UvData read_uv_data(const std::filesystem::path& path) {
  const OpenFile file(path, O_RDONLY);
  Bytes start(std::min<std::size_t>(file.size(), 6));
  file.read(0, start);
  const auto begins_with = [&](std::string_view text) {
    return std::string(start.begin(), start.end()).starts_with(text);
  };
  try {
    return begins_with("SIMPLE") || begins_with("\x1F\x8B") ? read_uvfits(path) : read_uv_table(path);
  } catch (const FileFault& cause) {
    throw InputError(
        fmt::format("cannot read the data '{}': {}. {}", path.string(), cause.what(),
                    cause.remedy != nullptr ? cause.remedy : "Copy it again, or have its program write it as UVFITS."));
  }
}

}  // namespace slowlight
