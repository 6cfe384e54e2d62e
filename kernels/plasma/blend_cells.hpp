#pragma once

#include "kernels/grid/window_view.hpp"

namespace slowlight {

/// A record that is the mean of others: a ghost cell beside finer ones, or an excised cell.
struct Blend {
  int target;  ///< a code, as the sources are
  int first_source, source_count;
};

/// Fills those of the records that are resident. One with a source that is not becomes NaN, and no ray reads it.
struct BlendCells {
  static constexpr const char* kName = "blend cells";
  static constexpr bool kVectorized = false;
  using Scalar = float;

  const Blend* blends;
  std::size_t count;
  const int* sources;
  WindowView window;
  CellRecord* records;
  TemperatureRecord* temperatures;  ///< null if there is one model of the electrons
  int states;
  int first_absent_place;

  std::size_t size() const { return count; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t item) const {
    const Blend blend = blends[item];
    for (int state = 0; state < states && window.place(blend.target) < first_absent_place; ++state) {
      fill(blend, records + (state << window.tile_shift));
      if (temperatures != nullptr) {
        fill(blend, temperatures + (state << window.tile_shift));
      }
    }
  }

 private:
  template <int Fields>
  SLOWLIGHT_INLINE void fill(const Blend& blend, Record<Fields>* state) const {
    Record<Fields> mean{};
    const float weight = 1.F / static_cast<float>(blend.source_count);
    for (int source = 0; source < blend.source_count; ++source) {
      const Record<Fields> cell = state[window.place(sources[blend.first_source + source])];
      for (int field = 0; field < Fields; ++field) {
        mean.values[field] += weight * cell.values[field];
      }
    }
    state[window.place(blend.target)] = mean;
  }
};

}  // namespace slowlight
