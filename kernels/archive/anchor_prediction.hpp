#pragma once

// Anchors are exact: each value is stored as its distance, counted in floats, from a prediction by its neighbours. The
// predictor is the product of one short filter for each axis; the first-order ones make Lorenzo's (Ibarria et al.
// 2003).

#include "kernels/archive/symbols.hpp"

namespace slowlight {

inline constexpr int kFilterBits = 3;

using FilterTaps = std::array<float, 3>;

/// The weights of the one, two and three cells before the one at `position` along an axis.
SLOWLIGHT_INLINE FilterTaps filter_taps(int filter, int position) {
  if (filter == 0 || position == 0) {
    return {0, 0, 0};
  }
  if (filter <= 2) {
    return {filter == 1 ? 0.5F : 0.8125F, 0, 0};
  }
  if (filter == 3 || position == 1) {
    return {1, 0, 0};
  }
  if (filter == 4) {
    return {1.5F, -0.625F, 0};
  }
  if (filter == 5 || position == 2) {
    return {2, -1, 0};
  }
  return filter == 6 ? FilterTaps{2.5F, -2.125F, 0.625F} : FilterTaps{3, -3, 1};
}

/// Numbers floats in their order, so that neighbours differ by one. It is its own inverse.
SLOWLIGHT_INLINE std::uint32_t reflect_negatives(std::uint32_t bits) {
  return bits ^ (static_cast<std::uint32_t>(static_cast<std::int32_t>(bits) >> 31) >> 1);
}
SLOWLIGHT_INLINE std::uint32_t float_rank(float value) {
  return reflect_negatives(std::bit_cast<std::uint32_t>(value));
}

/// Values that would overflow a prediction, or make it NaN, count as zero in it.
template <class Real>
SLOWLIGHT_INLINE Real tamed(Real value) {
  return select(abs(value) < 1e30F, value, Real(0.F));
}

/// Calls `visit(cell, prediction)` for a plane's cells in order. After it, the plane must hold that cell's true value.
template <class Visit>
SLOWLIGHT_INLINE void walk_anchor_plane(const std::array<int, 3>& filters, const float* plane, int rows,
                                        const Visit& visit) {
  using Row = std::array<float, kRowCells>;
  std::array<float, kSheetCells> after_sheets{};  // what the third axis's filter leaves
  std::array<FilterTaps, 4> along_row;
  for (int position = 0; position < 4; ++position) {
    along_row[position] = filter_taps(filters[0], position);
  }
  const auto predict_row = [](const float* current, int stride, int filter, int position) {
    const FilterTaps taps = filter_taps(filter, position);
    Row sum{};
    for (int back = 1; back <= std::min(position, 3); ++back) {
      for (int column = 0; column < kRowCells; ++column) {
        sum[column] = sum[column] + taps[back - 1] * tamed(current[column - back * stride]);
      }
    }
    return sum;
  };
  for (int row = 0; row < rows; ++row) {
    const int in_sheet = row % kRowsPerSheet;
    const Row from_sheets = predict_row(plane + row * kRowCells, kSheetCells, filters[2], row / kRowsPerSheet);
    const Row from_rows = predict_row(&after_sheets[in_sheet * kRowCells], kRowCells, filters[1], in_sheet);
    FilterTaps before{0, 0, 0};
    SLOWLIGHT_UNROLL
    for (int column = 0; column < kRowCells; ++column) {
      const FilterTaps& taps = along_row[std::min(column, 3)];
      const float outer = from_sheets[column] + from_rows[column];
      const float prediction = outer + (taps[2] * before[2] + taps[1] * before[1]) + taps[0] * before[0];
      visit(row * kRowCells + column, prediction);
      const float value = tamed(plane[row * kRowCells + column]);
      after_sheets[in_sheet * kRowCells + column] = value - from_sheets[column];
      before = {value - outer, before[0], before[1]};
    }
  }
}

}  // namespace slowlight
