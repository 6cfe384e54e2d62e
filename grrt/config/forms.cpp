#include "grrt/config/forms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace slowlight {

std::string quantity_text(double value, const Quantity& quantity) {
  auto unit = std::ranges::find(quantity.units, quantity.written_unit, &NamedUnit::name);
  if (value / unit->size * unit->size != value) {
    unit = quantity.units.begin();
  }
  std::string text = fmt::format("{}", value / unit->size);
  if (const std::size_t exponent = text.find('e');
      exponent != std::string::npos && text.find('.') == std::string::npos) {
    text.insert(exponent, ".0");  // or readers of YAML 1.1 would take it as text
  }
  return unit->name.empty() ? text : fmt::format("{} {}", text, unit->name);
}

KeyValue list_value(std::span<const double> numbers, const Quantity& quantity) {
  KeyValue value{.words = std::vector<std::string>(numbers.size()), .shape = KeyValue::Shape::kList};
  std::ranges::transform(numbers, value.words.begin(), [&](double number) { return quantity_text(number, quantity); });
  return value;
}

Form parameter_form(const Parameter& parameter, bool is_of_source) {
  const std::vector usual(parameter.count, parameter.usual);
  const Quantity quantity{
      .units = {{parameter.unit, 1}, {"", 1}},
      .least = parameter.least,
      .most = parameter.most,
      .example = parameter.count == 1 ? fmt::format("{:g}", usual[0]) : fmt::format("[{}]", fmt::join(usual, ", ")),
      .word_for_zero = parameter.word_for_zero};
  const auto given = [=](auto& config) -> auto& {
    return is_of_source ? config.source.parameters : config.plasma.parameters;
  };
  return {[=](const Values& values, const Setting* setting, RenderConfig& config) {
            if (auto numbers = values.numbers(setting, quantity, parameter.count, parameter.count); !numbers.empty()) {
              given(config)[std::string(parameter.name)] = std::move(numbers);
            }
          },
          [=](const RenderConfig& config) -> KeyValue {
            const std::vector<double> numbers = ModelValues{{&parameter, 1}, given(config)}.list(parameter.name);
            if (numbers.size() > 1) {
              return list_value(numbers, quantity);
            }
            const bool is_word = numbers[0] == 0 && !parameter.word_for_zero.empty();
            return {{is_word ? std::string(parameter.word_for_zero) : quantity_text(numbers[0], quantity)}, numbers[0]};
          },
          quantity.example};
}

Form memory_form() {
  using enum MemoryBudget::Kind;
  const Quantity size{{{"B", 1},
                       {"KiB", 0x1p10},
                       {"MiB", 0x1p20},
                       {"GiB", 0x1p30},
                       {"TiB", 0x1p40},
                       {"kB", 1e3},
                       {"MB", 1e6},
                       {"GB", 1e9},
                       {"TB", 1e12}},
                      1,
                      1e18,
                      "2 GiB`, `low` or `auto"};
  return {[=](const Values& values, const Setting* setting, RenderConfig& config) {
            config.memory.kind = is_word(setting, "auto") ? kAuto : is_word(setting, "low") ? kLow : kFixed;
            assign(config.memory.bytes, values.number(config.memory.kind == kFixed ? setting : nullptr, size));
          },
          [](const RenderConfig& config) {
            const auto [kind, bytes] = config.memory;
            return KeyValue{{kind == kFixed ? fmt::format("{} B", bytes) : kind == kLow ? "low" : "auto"}};
          }};
}

Form panels_form() {
  return {[](const Values& values, const Setting* setting, RenderConfig& config) {
            std::vector<Panel>& panels = config.picture.panels = {};
            Setting one = *setting;
            for (const std::string& word : setting->words) {
              one.words = {word};
              if (const auto index = values.index_among(&one, kPanelNames);
                  index && std::ranges::count(panels, static_cast<Panel>(*index)) == 0) {
                panels.push_back(static_cast<Panel>(*index));
              }
            }
          },
          [](const RenderConfig& config) {
            KeyValue value{.shape = KeyValue::Shape::kList};
            for (const Panel panel : config.picture.panels) {
              value.words.emplace_back(kPanelNames[static_cast<std::size_t>(panel)]);
            }
            return value;
          }};
}

Form constraints_form() {
  return {[](const Values& values, const Setting* setting, RenderConfig& config) {
            if (const std::optional<std::string> word = values.word(setting)) {
              config.constraints =
                  word->find_first_of("./") == std::string::npos ? *word : values.paths(setting)[0].string();
            }
          },
          [](const RenderConfig& config) {
            return KeyValue{.words = std::vector(config.constraints.empty() ? 0 : 1, config.constraints),
                            .is_users_text = true};
          }};
}

Form capture_pixels_form() {
  const Quantity index{
      .units = {{"", 1}}, .least = 0, .most = 16383, .example = "[[10, 20], [11, 20]]` or `all", .whole = true};
  return {[=](const Values& values, const Setting* setting, RenderConfig& config) {
            const bool is_one_pair = setting->words.size() == 2 && !setting->words[0].starts_with('[');
            const std::size_t count = is_word(setting, "all") ? 0 : is_one_pair ? 1 : setting->words.size();
            Setting pair = *setting;
            std::set<std::array<int, 2>> seen;
            for (const std::string& word : std::span(setting->words).first(count)) {
              if (!is_one_pair) {
                const std::vector<std::string_view> parts =
                    split(word.starts_with('[') ? std::string_view(word).substr(1, word.size() - 2) : word, ',');
                pair.words.assign(parts.begin(), parts.end());
              }
              if (const std::vector<double> place = values.numbers(&pair, index, 2, 2); !place.empty()) {
                seen.insert({static_cast<int>(place[0]), static_cast<int>(place[1])});
              }
            }
            config.capture.pixels.assign(seen.begin(), seen.end());
          },
          [](const RenderConfig& config) {
            KeyValue value{.shape = KeyValue::Shape::kPairs};
            for (const auto& [x, y] : config.capture.pixels) {
              value.words.insert(value.words.end(), {std::to_string(x), std::to_string(y)});
            }
            return value;
          }};
}

}  // namespace slowlight
