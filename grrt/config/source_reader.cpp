#include "grrt/config/source_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "grrt/config/choices.hpp"
#include "grrt/config/quantities.hpp"

namespace slowlight {
namespace {

struct SourceKey {
  std::string name;
  std::vector<double> defaults;
  double least, most;
  std::string_view unit = {};
};

std::vector<SourceKey> keys_of(AnalyticModel::Kind model) {
  using enum AnalyticModel::Kind;
  const auto spin = [](double value) { return SourceKey{"spin", {value}, -0.999, 0.999}; };
  switch (model) {
    case kGold:
      return {spin(0.9),
              {"absorption", {0}, 0, 1e12},
              {"spectral_index", {0}, -5, 5},
              {"flattening", {0}, 0, 100},
              {"rotation", {0}, 0, 1}};
    case kRiaf:
      return {spin(0.9375),
              {"density", {3e7}, 0, 1e16, "cm^-3"},
              {"temperature", {3e11}, 1e9, 1e14, "K"},
              {"thickness", {0.1}, 0.01, 100},
              {"keplerian", {1}, 0, 1},
              {"infall", {0}, 0, 1}};
    case kHotSpot:
      return {spin(0.5),
              {"density", {2e6}, 0, 1e16, "cm^-3"},
              {"temperature", {1e11}, 1e7, 1e14, "K"},
              {"field", {30}, 0, 1e6, "G"},
              {"orbit", {8}, 1.2, 1000, "M"},
              {"size", {1}, 0.01, 100, "M"}};
    case kThinDisc:
      return {spin(0.99), {"eddington_share", {0.01}, 1e-12, 100}};
    case kSlab:
      return {{"emission", {0, 0, 0, 0}, -1e6, 1e6},
              {"absorption", {0, 0, 0, 0}, -1e6, 1e6},
              {"rotation", {0, 0, 0}, -1e6, 1e6}};
    default:
      return {};
  }
}

}  // namespace

SourceConfig read_source(Settings& settings) {
  const Values values(settings);
  SourceConfig source;
  const Setting* model =
      settings.has_section("source") ? settings.require("source.model", "riaf") : settings.find("source.model");
  assign(source.model, values.choice<AnalyticModel::Kind>(model, kSourceNames));
  for (const SourceKey& key : keys_of(source.model)) {
    const std::size_t count = key.defaults.size();
    const std::string example =
        count == 1 ? fmt::format("{:g}", key.defaults[0]) : fmt::format("[{}]", fmt::join(key.defaults, ", "));
    const std::vector<double> given = values.numbers(
        settings.find("source." + key.name), {{{key.unit, 1}, {"", 1}}, key.least, key.most, example}, count, count);
    source.values[key.name] = given.empty() ? key.defaults : given;
  }
  if (source.is_set() && source.has_electrons()) {
    source.has_vertical_field = values.choice<bool>(settings.find("source.field_direction"), kFieldNames)
                                    .value_or(source.model == AnalyticModel::Kind::kHotSpot);
  }
  return source;
}

}  // namespace slowlight
