#pragma once

// Turns the words of a setting into numbers, choices and paths. A bad one becomes a fault of the Settings and no value.

#include <span>

#include "grrt/config/settings.hpp"
#include "grrt/model/physics.hpp"

namespace slowlight {

struct NamedUnit {
  std::string_view name;  ///< empty if a bare number is allowed
  double size;
  /// Divides the size, if that depends on the hole. Where the hole has a fault this is NaN, and there is no second one.
  double (BlackHole::*per)() const = nullptr;
  /// Wavelengths and energies give frequencies of six digits, for the sake of files' names.
  enum class Conversion : std::uint8_t { kExact, kRounded, kInverse } conversion = Conversion::kExact;
};

struct Quantity {
  std::vector<NamedUnit> units;  ///< the first has size 1
  double least, most;
  std::string example;
  std::string_view written_unit = {};
  bool whole = false;
  std::string_view word_for_zero = {};  ///< stands in for a number, such as `auto`
  double least_bare = -1;               ///< a number without a unit must be larger in size
};

/// Whether the setting is this one word, in any case.
bool is_word(const Setting* setting, std::string_view word);

class Values {
 public:
  explicit Values(Settings& settings, const BlackHole& hole = {}) : settings_(settings), hole_(hole) {}

  Settings& settings() const { return settings_; }

  /// Each gives nothing for a null setting.
  std::optional<double> number(const Setting* setting, const Quantity& quantity) const;
  std::vector<double> numbers(const Setting* setting, const Quantity& quantity, std::size_t least,
                              std::size_t most) const;
  std::optional<std::string> word(const Setting* setting) const;
  std::optional<std::filesystem::path> path(const Setting* setting) const;
  std::vector<std::filesystem::path> paths(const Setting* setting) const;
  std::optional<bool> flag(const Setting* setting) const;
  std::optional<std::size_t> index_among(const Setting* setting, std::span<const std::string_view> names) const;

 private:
  std::optional<double> parse(const Setting& setting, const std::string& text, const Quantity& quantity) const;

  Settings& settings_;
  BlackHole hole_;
};

}  // namespace slowlight
