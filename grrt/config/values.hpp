#pragma once

// Turns the words of a setting into numbers, choices and paths. A bad one becomes a fault of the Settings and no value.

#include <span>

#include "grrt/config/settings.hpp"

namespace slowlight {

struct NamedUnit {
  std::string_view name;  ///< empty if a bare number is allowed
  double size;            ///< NaN if it depends on a key that has a fault; it then gives no value, and no second fault
};

struct Quantity {
  std::vector<NamedUnit> units;  ///< the first has size 1
  double least, most;
  std::string_view example;
  bool whole = false;
};

template <class Target, class Value>
void assign(Target& target, const std::optional<Value>& value) {
  if (value) {
    target = static_cast<Target>(*value);
  }
}

/// Whether the setting is this one word, in any case.
bool is_word(const Setting* setting, std::string_view word);

class Values {
 public:
  explicit Values(Settings& settings) : settings_(settings) {}

  /// These leave `target` as it is unless the key has a good value.
  void required(double& target, const std::string& key, const Quantity& quantity) const {
    assign(target, number(settings_.require(key, quantity.example), quantity));
  }
  void optional(double& target, const std::string& key, const Quantity& quantity) const {
    assign(target, number(settings_.find(key), quantity));
  }

  /// Each gives nothing for a null setting.
  std::optional<double> number(const Setting* setting, const Quantity& quantity) const;
  std::vector<double> numbers(const Setting* setting, const Quantity& quantity, std::size_t least,
                              std::size_t most) const;
  std::optional<std::string> word(const Setting* setting) const;
  std::optional<std::filesystem::path> path(const Setting* setting) const;
  std::vector<std::filesystem::path> paths(const Setting* setting) const;
  std::optional<bool> flag(const Setting* setting) const;

  template <class Enum>
  std::optional<Enum> choice(const Setting* setting, std::span<const std::string_view> names) const {
    const std::optional<std::size_t> index = index_among(setting, names);
    return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
  }

 private:
  std::optional<double> parse(const Setting& setting, const std::string& text, const Quantity& quantity) const;
  std::optional<std::size_t> index_among(const Setting* setting, std::span<const std::string_view> names) const;

  Settings& settings_;
};

}  // namespace slowlight
