#include "grrt/render/plan/variant_set.hpp"

#include <algorithm>
#include <map>

namespace slowlight {
namespace {

bool can_extend(const WindowLayout::Load& load, const FluidSource* source, int state) {
  const std::vector<int>& edges = source->catalog().group_edges;
  return load.source == source && load.states.last + 1 == state &&
         (load.states.count() == 1 || !std::ranges::binary_search(edges, load.states.last));
}

}  // namespace

std::span<const int> enclosing_states(const Variant& variant, double begin_tg, double end_tg) {
  const auto time_of = [&](int state) { return variant.source->catalog().times_tg[state]; };
  const std::vector<int>& states = variant.states;
  const auto first = std::max(std::ranges::upper_bound(states, begin_tg, {}, time_of), states.begin() + 1) - 1;
  const auto last = std::min(std::ranges::lower_bound(states, end_tg, {}, time_of), states.end() - 1);
  return {first, last + 1};
}

WindowLayout VariantSet::input_alone(StateRange states) const {
  WindowLayout window_layout{{{&input_, states, 0}}, {{}}, states.count()};
  for (int state = states.first; state <= states.last; ++state) {
    window_layout.states[0].push_back({catalog().times_tg[state], state - states.first});
  }
  return window_layout;
}

WindowLayout VariantSet::around(StateRange states) const {
  WindowLayout window_layout = input_alone(states);
  std::map<std::pair<const FluidSource*, int>, int> other_places;
  for (const Variant& variant : variants_) {
    std::vector<WindowLayout::State>& placed = window_layout.states.emplace_back();
    for (const int state :
         enclosing_states(variant, catalog().times_tg[states.first], catalog().times_tg[states.last])) {
      const double time_tg = variant.source->catalog().times_tg[state];
      if (variant.source == &input_ && state >= states.first && state <= states.last) {
        placed.push_back({time_tg, state - states.first});
        continue;
      }
      const auto [entry, is_new] = other_places.try_emplace({variant.source, state}, window_layout.places);
      placed.push_back({time_tg, entry->second});
      if (!is_new) {
        continue;
      }
      if (window_layout.loads.size() > 1 && can_extend(window_layout.loads.back(), variant.source, state)) {
        ++window_layout.loads.back().states.last;
      } else {
        window_layout.loads.push_back({variant.source, {state, state}, window_layout.places});
      }
      ++window_layout.places;
    }
  }
  std::ranges::stable_sort(window_layout.loads, {}, [](const WindowLayout::Load& load) { return load.states.first; });
  return window_layout;
}

std::vector<FluidSource*> VariantSet::sources() const {
  std::vector sources{&input_};
  for (const Variant& variant : variants_) {
    if (std::ranges::count(sources, variant.source) == 0) {
      sources.push_back(variant.source);
    }
  }
  return sources;
}

LoadCost VariantSet::load_cost(std::size_t tiles) const {
  LoadCost total{0, 0};
  for (const FluidSource* source : sources()) {
    total += source->load_cost(tiles);
  }
  return total;
}

}  // namespace slowlight
