#include "fluid/dumps/electron_field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace slowlight {
namespace {

struct Scalar {
  ChannelPlace place;
  std::string field;
  std::string label;  ///< the dump's own name for it
};

bool may_hold_scalars(const FieldLayout& field) {
  // KHARMA, iharm and Athena++; AthenaK and its converter; KORAL.
  constexpr std::array kPrefixes{"prim", "s_", "uov", "quants/te"};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return field.dataset.starts_with(prefix); });
}

/// The cell-centred scalars beside the primitives.
std::vector<Scalar> scalars_of(const DumpLayout& layout, const std::vector<std::string>& primitive_names) {
  std::vector<Scalar> scalars;
  for (int index = 0; index < std::ssize(layout.fields); ++index) {
    const FieldLayout& field = layout.fields[index];
    for (int component = 0; may_hold_scalars(field) && component < field.components; ++component) {
      const ChannelPlace place{index, component};
      if (std::ranges::count(layout.primitives, place) > 0 ||
          field.block_size != layout.fields[layout.primitives[0].field].block_size) {
        continue;
      }
      const std::string name = field.components == 1 ? field.dataset : fmt::format("{}[{}]", field.dataset, component);
      const bool has_label = index == layout.primitives[0].field && component < std::ssize(primitive_names) &&
                             !primitive_names[component].empty();
      scalars.push_back({place, name, has_label ? primitive_names[component] : name});
    }
  }
  return scalars;
}

Scalar find_among(const std::vector<Scalar>& scalars, const std::string& name) {
  std::vector<std::string> labels;
  for (const Scalar& scalar : scalars) {
    // pyharm turns KHARMA's names into capitals.
    if (scalar.field == name || scalar.field == "prims." + name || scalar.field == "quants/" + name ||
        scalar.field == name + "_1st" || lower_case(scalar.label) == lower_case(name)) {
      return scalar;
    }
    labels.push_back(scalar.label);
  }
  throw InputError(
      labels.empty()
          ? fmt::format("the input has no `{}`, nor any other electron entropy. Choose another `plasma.temperature`.",
                        name)
          : fmt::format("the input has no `{}`. Choose from: {}.", name, fmt::join(labels, ", ")));
}

}  // namespace

std::string electron_field(const Simulation& simulation, const DumpLayout& layout, const std::string& entropy) {
  if (!simulation.obstacle.empty()) {
    return "";  // the render will refuse the run, and name the obstacle
  }
  if (!simulation.weights) {
    return entropy.empty() ? "" : find_among(scalars_of(layout, simulation.primitive_names), entropy).field;
  }
  if (!entropy.empty()) {
    throw InputError(fmt::format(
        "cannot take the electrons' temperature from `{}`: the input has molecular weights (header/weights), and does "
        "not say how its entropies count them. Choose another `plasma.temperature`.",
        entropy));
  }
  return simulation.weights->has_temperature ? fmt::format("prims[{}]", kChannels) : "";
}

ChannelPlace find_scalar(const DumpLayout& layout, const std::string& field) {
  return find_among(scalars_of(layout, {}), field).place;
}

}  // namespace slowlight
