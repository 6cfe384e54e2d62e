#include "grrt/config/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/text.hpp"
#include "grrt/config/render_config.hpp"

namespace slowlight {
namespace {

double converted(double number, const NamedUnit& unit, const BlackHole& hole) {
  using enum NamedUnit::Conversion;
  const double size = unit.size / (unit.per != nullptr ? (hole.*unit.per)() : 1);
  const double value = unit.conversion == kInverse ? size / number : number * size;
  return unit.conversion == kExact ? value : rounded_frequency(value);
}

}  // namespace

bool is_word(const Setting* setting, std::string_view word) {
  return setting != nullptr && setting->words.size() == 1 && lower_case(trimmed(setting->words[0])) == word;
}

std::optional<double> Values::parse(const Setting& setting, const std::string& text, const Quantity& quantity) const {
  const auto reject = [&](std::string_view problem) {
    settings_.add_fault(
        setting, fmt::format("is `{:.100}`, {}. Write it like `{}`{}.", text, problem, quantity.example,
                             quantity.word_for_zero.empty() ? "" : fmt::format(" or `{}`", quantity.word_for_zero)));
    return std::nullopt;
  };
  if (!quantity.word_for_zero.empty() && is_word(&setting, quantity.word_for_zero)) {
    return 0;
  }
  const auto number = leading_number(text);
  if (!number || number->rest.find_first_of(",._0123456789") == 0) {
    return reject(number ? "but a number takes one decimal point and no separators" : "which is not a finite number");
  }
  const std::string name = lower_case(number->rest);
  const auto unit =
      name.empty() && std::abs(number->value) <= quantity.least_bare
          ? quantity.units.end()
          : std::ranges::find(quantity.units, name, [](const NamedUnit& known) { return lower_case(known.name); });
  if (unit == quantity.units.end() && !(name.empty() && number->value == 0)) {
    std::vector<std::string_view> names;
    std::ranges::transform(quantity.units, std::back_inserter(names), &NamedUnit::name);
    std::erase(names, "");
    if (names.empty()) {
      return reject("but it takes no unit");
    }
    return reject(name.empty()
                      ? fmt::format("without its unit ({})", fmt::join(names, ", "))
                      : fmt::format("but `{:.40}` is not one of its units ({})", number->rest, fmt::join(names, ", ")));
  }
  const double value = unit == quantity.units.end() ? 0 : converted(number->value, *unit, hole_);
  if (std::isnan(value)) {
    return std::nullopt;
  }
  if (quantity.whole && value != std::floor(value)) {
    return reject("which is not a whole number");
  }
  if (!(value >= quantity.least && value <= quantity.most)) {
    const std::string_view base = quantity.units[0].name;
    return reject(fmt::format("outside the range from {:g} to {:g}{}{}", quantity.least, quantity.most,
                              base.empty() ? "" : " ", base));
  }
  return value;
}

std::optional<std::string> Values::word(const Setting* setting) const {
  if (setting == nullptr) {
    return std::nullopt;
  }
  if (setting->words.size() != 1) {
    settings_.add_fault(*setting, "takes one value, not a list.");
    return std::nullopt;
  }
  return setting->words[0];
}

std::optional<double> Values::number(const Setting* setting, const Quantity& quantity) const {
  const auto text = word(setting);
  return text ? parse(*setting, *text, quantity) : std::nullopt;
}

std::vector<double> Values::numbers(const Setting* setting, const Quantity& quantity, std::size_t least,
                                    std::size_t most) const {
  if (setting == nullptr) {
    return {};
  }
  if (setting->words.size() < least || setting->words.size() > most) {
    settings_.add_fault(
        *setting,
        fmt::format("has {}, but takes {}. Write it like `{}`.", counted(setting->words.size(), "value"),
                    least == most ? std::to_string(most) : fmt::format("{} to {}", least, most), quantity.example));
    return {};
  }
  std::vector<double> values;
  for (const std::string& text : setting->words) {
    if (const auto value = parse(*setting, text, quantity)) {
      values.push_back(*value);
    }
  }
  return values.size() == setting->words.size() ? values : std::vector<double>();
}

std::vector<std::filesystem::path> Values::paths(const Setting* setting) const {
  constexpr std::size_t kMostPaths = 100;
  std::vector<std::filesystem::path> result;
  if (setting != nullptr && setting->words.size() > kMostPaths) {
    settings_.add_fault(
        *setting, fmt::format("has {} paths, and the limit is {}. List fewer.", setting->words.size(), kMostPaths));
    return result;
  }
  for (std::string text : setting != nullptr ? setting->words : std::vector<std::string>()) {
    const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): nothing here sets the environment
    if (home != nullptr && (text == "~" || text.starts_with("~/"))) {
      text.replace(0, 1, home);
    }
    std::error_code error;
    const std::filesystem::path resolved = std::filesystem::weakly_canonical(setting->directory / text, error);
    result.push_back(error ? setting->directory / text : resolved);
  }
  return result;
}

std::optional<std::filesystem::path> Values::path(const Setting* setting) const {
  return word(setting) ? std::optional(paths(setting).front()) : std::nullopt;
}

std::optional<bool> Values::flag(const Setting* setting) const {
  static constexpr std::array<std::string_view, 6> kNames{"false", "true", "no", "yes", "off", "on"};
  const auto index = index_among(setting, kNames);
  return index ? std::optional(*index % 2 == 1) : std::nullopt;
}

std::optional<std::size_t> Values::index_among(const Setting* setting, std::span<const std::string_view> names) const {
  const auto text = word(setting);
  if (!text) {
    return std::nullopt;
  }
  const auto found = std::ranges::find(names, lower_case(trimmed(*text)), lower_case);
  if (found == names.end()) {
    settings_.add_fault(*setting, fmt::format("is `{:.100}`. Choose one of: {}.", *text, fmt::join(names, ", ")));
    return std::nullopt;
  }
  return found - names.begin();
}

}  // namespace slowlight
