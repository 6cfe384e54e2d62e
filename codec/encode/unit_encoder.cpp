#include "codec/encode/unit_encoder.hpp"

#include <omp.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/parallel_for.hpp"
#include "codec/encode/choose_steps.hpp"
#include "codec/encode/tile_quantizer.hpp"
#include "kernels/platform/simd_lanes.hpp"

namespace slowlight {
namespace {

/// A plane, after three sheets of zeros so that filters may reach back from any cell.
struct PaddedPlane {
  static constexpr int kPadding = 3 * kRowCells * kRowsPerSheet;
  std::array<float, kPadding + kMostTileCells> values{};

  float* cells() { return values.data() + kPadding; }
  const float* cells() const { return values.data() + kPadding; }
};

void apply_filter(const PaddedPlane& source, int axis, int filter, int count, PaddedPlane& target) {
  constexpr std::array kStrides{1, kRowCells, kRowCells * kRowsPerSheet};
  using Weights = std::array<std::array<float, kMostTileCells>, 3>;
  static const auto all_weights = [&] {
    std::vector<Weights> table(3 << kFilterBits);
    for (int entry = 0; entry < std::ssize(table); ++entry) {
      for (int cell = 0; cell < kMostTileCells; ++cell) {
        const FilterTaps taps = filter_taps(entry / 3, cell / kStrides[entry % 3] % kRowCells);
        for (int tap = 0; tap < 3; ++tap) {
          table[entry][tap][cell] = taps[tap];
        }
      }
    }
    return table;
  }();
  const Weights& weights = all_weights[3 * filter + axis];
  const int stride = kStrides[axis];
  const float* in = source.cells();
  float* out = target.cells();
#pragma omp simd
  for (int cell = 0; cell < count; ++cell) {
    out[cell] = in[cell] - (weights[0][cell] * in[cell - stride] + weights[1][cell] * in[cell - 2 * stride] +
                            weights[2][cell] * in[cell - 3 * stride]);
  }
}

/// Tries each axis in turn with the others held, for the least sum of the residuals' logarithms.
AxisFilters choose_filters(const float* values, int count) {
  PaddedPlane plane;
  std::array<float, kMostTileCells> floors{};
  for (int cell = 0; cell < count; ++cell) {
    plane.cells()[cell] = tamed(values[cell]);
    floors[cell] = std::abs(plane.cells()[cell]) * 1e-7F + 1e-37F;
  }
  AxisFilters filters{3, 3, 3};
  std::array<PaddedPlane, 2> work;
  for (const int axis : {2, 0, 1, 2, 0}) {
    apply_filter(plane, (axis + 1) % 3, filters[(axis + 1) % 3], count, work[0]);
    apply_filter(work[0], (axis + 2) % 3, filters[(axis + 2) % 3], count, work[1]);
    std::uint32_t least = std::numeric_limits<std::uint32_t>::max();
    for (int filter = 0; filter < 1 << kFilterBits; ++filter) {
      apply_filter(work[1], axis, filter, count, work[0]);
      std::uint32_t cost = 0;
      for (int cell = 0; cell < count; ++cell) {
        cost += std::bit_cast<std::uint32_t>(std::abs(work[0].cells()[cell]) + floors[cell]) >> 12;
      }
      if (cost < least) {
        least = cost;
        filters[axis] = static_cast<std::uint8_t>(filter);
      }
    }
  }
  return filters;
}

}  // namespace

EncodedPart encode_anchor(const GroupBuffer& buffer, int state, int tiles, int threads) {
  const int rows = buffer.cells / kRowCells;
  using Real = Simd<float>;
  const std::size_t planes = static_cast<std::size_t>(tiles) * buffer.channels;
  const auto values_of = [&](std::size_t plane) {
    return buffer.values + buffer.plane(plane / buffer.channels, state, static_cast<int>(plane % buffer.channels));
  };
  std::vector<AxisFilters> filters(planes);
  std::vector<float> distances(planes * buffer.cells);
  parallel_for((planes + kLanes<Real> - 1) / kLanes<Real>, threads, [&](std::size_t group) {
    PerLane<AxisFilters, Real> chosen;
    PerLane<const float*, Real> inputs;
    PerLane<float*, Real> outputs;
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      const std::size_t plane = std::min(group * kLanes<Real> + lane, planes - 1);
      chosen[lane] = filters[plane] = choose_filters(values_of(plane), buffer.cells);
      inputs[lane] = values_of(plane);
      outputs[lane] = &distances[plane * buffer.cells];
    }
    walk_anchor_planes<Real>(chosen, inputs, outputs, rows, [](Real value, Real prediction) {
      return AnchorCell<Real>{value, distance_from(prediction, value)};
    });
  });
  const auto fill = [&](std::size_t tile, std::span<PlaneWriter> writers) {
    for (std::size_t plane = tile * buffer.channels; plane < (tile + 1) * buffer.channels; ++plane) {
      for (const int filter : filters[plane]) {
        writers[0].add_bits(filter, kFilterBits);
      }
      std::array<std::int32_t, kMostTileCells> cells;
      std::memcpy(cells.data(), &distances[plane * buffer.cells], buffer.cells * sizeof(float));
      writers[0].add_plane(cells.data(), nullptr, rows);
    }
  };
  PartStreams streams(tiles, 1, threads);
  streams.count(fill);
  return streams.encode(fill);
}

EncodedPart encode_codes(const PartGroup& group, const PartCoding& coding, const DeviceCoding& device_coding) {
  std::vector<TileQuantizer> quantizers(group.threads, TileQuantizer(group, device_coding));
  const auto fill = [&](int tile, std::span<PlaneWriter> writers) {
    quantizers[omp_get_thread_num()].quantize(tile, writers);
  };
  PartStreams streams(group.tiles(), group.buffer.channels, group.threads);
  // Any trial of all cells may be the last, so its symbols are counted and kept.
  choose_steps(group, coding, device_coding, [&](int row_stride, const TileInspector& inspect) {
    if (row_stride == 1) {
      streams.count([&](int tile, std::span<PlaneWriter> writers) {
        fill(tile, writers);
        inspect(tile, quantizers[omp_get_thread_num()]);
      });
      return;
    }
    parallel_for(group.tiles(), group.threads, [&](std::size_t tile) {
      quantizers[omp_get_thread_num()].sample(static_cast<int>(tile), row_stride);
      inspect(static_cast<int>(tile), quantizers[omp_get_thread_num()]);
    });
  });
  return streams.encode(fill);
}

}  // namespace slowlight
