#pragma once

// The forms that a key's value can take. Each reads a field of the config, and writes it back.

#include <functional>
#include <variant>

#include "base/text.hpp"
#include "grrt/config/render_config.hpp"
#include "grrt/config/values.hpp"

namespace slowlight {

/// A key's value, ready to be written.
struct KeyValue {
  enum class Shape : std::uint8_t { kScalar, kList, kPairs };

  std::vector<std::string> words = {};                                 ///< none if the key is not set
  std::variant<std::monostate, double, int, std::string> scalar = {};  ///< for headers and tables
  Shape shape = Shape::kScalar;
  bool is_users_text = false;
};

struct Form {
  /// Leaves the field as it is if the setting has a fault.
  std::function<void(const Values&, const Setting*, RenderConfig&)> read;
  std::function<KeyValue(const RenderConfig&)> write;
  std::string example = {};
};

/// Names a field for a form, both to read and to write.
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot be in parentheses
#define SLOWLIGHT_FIELD(member) [](auto& config) -> auto& { return config.member; }

/// The shortest digits that give the value back, with the quantity's written unit.
std::string quantity_text(double value, const Quantity& quantity);
KeyValue list_value(std::span<const double> numbers, const Quantity& quantity);

template <class Target, class Value>
void assign(Target& target, const std::optional<Value>& value) {
  if (value) {
    target = static_cast<Target>(*value);
  }
}

/// For a double or an int, optional or not. A zero that the quantity does not allow means that it is not set.
Form number_form(auto field, const Quantity& quantity) {
  return {[=](const Values& values, const Setting* setting, RenderConfig& config) {
            using Field = std::remove_reference_t<decltype(field(config))>;
            if (const std::optional<double> number = values.number(setting, quantity)) {
              const double value = *number;
              field(config) = value == 0 && quantity.least > 0 ? Field() : Field(value);
            }
          },
          [=](const RenderConfig& config) -> KeyValue {
            const std::optional<double> number = field(config);
            if (number && (*number != 0 || quantity.least <= 0)) {
              return {{quantity_text(*number, quantity)}, *number};
            }
            return {std::vector(quantity.word_for_zero.empty() ? 0 : 1, std::string(quantity.word_for_zero)), 0.0};
          },
          quantity.example};
}

Form list_form(auto field, const Quantity& quantity, std::size_t most) {
  return {[=](const Values& values, const Setting* setting, RenderConfig& config) {
            field(config) = values.numbers(setting, quantity, 1, most);
          },
          [=](const RenderConfig& config) { return list_value(field(config), quantity); }, quantity.example};
}

/// If `least` is 1, one number serves for both.
Form pair_form(auto first, auto second, const Quantity& quantity, std::size_t least = 2) {
  return {[=](const Values& values, const Setting* setting, RenderConfig& config) {
            if (const std::vector<double> numbers = values.numbers(setting, quantity, least, 2); !numbers.empty()) {
              assign(first(config), std::optional(numbers.front()));
              assign(second(config), std::optional(numbers.back()));
            }
          },
          [=](const RenderConfig& config) {
            return list_value(std::array{1.0 * first(config), 1.0 * second(config)}, quantity);
          }};
}

Form flag_form(auto field) {
  return {
      [=](const Values& values, const Setting* setting, RenderConfig& config) {
        assign(field(config), values.flag(setting));
      },
      [=](const RenderConfig& config) { return KeyValue{{field(config) ? "true" : "false"}, field(config) ? 1 : 0}; }};
}

/// `choices` pairs each word with the field's value.
template <class Value>
Form choice_form(auto field, const std::vector<std::pair<std::string_view, Value>>& choices) {
  return {[=](const Values& values, const Setting* setting, RenderConfig& config) {
            std::vector<std::string_view> words(choices.size());
            std::ranges::transform(choices, words.begin(), [](const auto& choice) { return choice.first; });
            if (const std::optional<std::size_t> index = values.index_among(setting, words)) {
              field(config) = choices[*index].second;
            }
          },
          [=](const RenderConfig& config) {
            const auto chosen =
                std::ranges::find_if(choices, [&](const auto& choice) { return field(config) == choice.second; });
            return chosen == choices.end() ? KeyValue()
                                           : KeyValue{{std::string(chosen->first)}, std::string(chosen->first)};
          }};
}

/// The name of a row in a table of models.
Form model_form(auto field, const auto& rows) {
  std::vector<std::pair<std::string_view, std::string_view>> choices(rows.size());
  std::ranges::transform(rows, choices.begin(), [](const auto& row) { return std::pair(row.name, row.name); });
  return choice_form(field, choices);
}

/// For a string, a path, or a list of either. Paths are resolved against the file that gives them.
Form text_form(auto field, std::string example = {}) {
  using Field = std::remove_cvref_t<decltype(field(std::declval<RenderConfig&>()))>;
  return {[=](const Values& values, const Setting* setting, RenderConfig& config) {
            if constexpr (std::is_same_v<Field, std::string>) {
              assign(field(config), values.word(setting));
            } else if constexpr (std::is_same_v<Field, std::filesystem::path>) {
              assign(field(config), values.path(setting));
            } else if constexpr (std::is_same_v<Field, std::vector<std::string>>) {
              std::ranges::transform(setting->words, std::back_inserter(field(config)),
                                     [](const std::string& word) { return lower_case(trimmed(word)); });
            } else {
              field(config) = values.paths(setting);
            }
          },
          [=](const RenderConfig& config) -> KeyValue {
            if constexpr (std::is_convertible_v<Field, std::string>) {
              const std::string& text = field(config);
              return {.words = {text}, .scalar = text, .is_users_text = true};
            } else {
              return {.words = {field(config).begin(), field(config).end()},
                      .shape = KeyValue::Shape::kList,
                      .is_users_text = true};
            }
          },
          std::move(example)};
}

/// A parameter of a model of the plasma, or of the source.
Form parameter_form(const Parameter& parameter, bool is_of_source);
Form memory_form();
Form panels_form();
/// A name without a folder or an extension is that of a file that is built in, and anything else is a path.
Form constraints_form();
Form capture_pixels_form();

}  // namespace slowlight
