#pragma once

#include "fluid/fluid_source.hpp"

namespace slowlight {

/// Another series of states of the input's run: some of the states of a source, which may be the input itself.
struct Variant {
  FluidSource* source;
  std::vector<int> states;  ///< rising
};

/// Those of the variant's states from which it is interpolated between these times.
std::span<const int> enclosing_states(const Variant& variant, double begin_tg, double end_tg);

/// Which state goes in which place of the window. The input's come first, then those that only a comparison needs.
struct WindowLayout {
  struct Load {
    FluidSource* source;
    StateRange states;
    int first_place;

    bool operator==(const Load&) const = default;
  };
  struct State {
    double time_tg;
    int place;
  };

  std::vector<Load> loads;                 ///< those of one source are in the order of time
  std::vector<std::vector<State>> states;  ///< of each variant; the input is the first
  int places = 0;
};

/// The input and its variants. A state that several of them have is resident once.
class VariantSet {
 public:
  VariantSet(FluidSource& input, std::span<const Variant> variants) : input_(input), variants_(variants) {}

  const FluidCatalog& catalog() const { return input_.catalog(); }
  std::size_t variant_count() const { return 1 + variants_.size(); }

  /// With the states of each variant that enclose those times.
  WindowLayout around(StateRange states) const;
  /// Without the variants.
  WindowLayout input_alone(StateRange states) const;
  /// Each once.
  std::vector<FluidSource*> sources() const;
  LoadCost load_cost(std::size_t tiles) const;

 private:
  FluidSource& input_;
  std::span<const Variant> variants_;
};

}  // namespace slowlight
