#pragma once

#include <algorithm>
#include <map>
#include <numeric>

#include "fluid/grid/simulation.hpp"
#include "kernels/grid/primitives.hpp"

namespace slowlight {

enum class ValueType : std::uint8_t { kFloat32, kFloat64, kInt32 };

inline std::size_t size_of(ValueType type) { return type == ValueType::kFloat64 ? 8 : 4; }

/// How a dataset holds a field of the mesh: strides are in values.
struct FieldLayout {
  std::string dataset;
  ValueType type = ValueType::kFloat32;
  int components = 1;
  Index3 block_size{};  ///< as stored, with any ghost zones
  std::size_t block_stride = 0, component_stride = 0;
  std::array<std::size_t, 3> cell_strides{};

  /// Ordered [x1][x2][x3][component].
  static FieldLayout of_whole_grid(std::string name, ValueType type, const Index3& cells, std::size_t components = 1) {
    return {.dataset = std::move(name),
            .type = type,
            .components = static_cast<int>(components),
            .block_size = cells,
            .component_stride = 1,
            .cell_strides = {components * cells[2] * cells[1], components * cells[2], components}};
  }
  /// Ordered [component][block][x3][x2][x1].
  static FieldLayout of_listed_blocks(std::string name, ValueType type, const Index3& size, std::size_t blocks,
                                      int components = 1) {
    const std::size_t row = size[0];
    return {.dataset = std::move(name),
            .type = type,
            .components = components,
            .block_size = size,
            .block_stride = volume(size),
            .component_stride = volume(size) * (components > 1 ? blocks : 1),
            .cell_strides = {1, row, row * size[1]}};
  }
  bool operator==(const FieldLayout&) const = default;
};

/// How the mesh's blocks fill the grid.
struct BlockLayout {
  Index3 counts{1, 1, 1};
  std::vector<int> block_at{0};  ///< the stored place of each block, with the first axis fastest
  Index3 ghosts{};               ///< stored at each end of a block
  bool refined = false;          ///< if so, the blocks are simply listed along the third axis

  static BlockLayout listed(int count, const Index3& ghosts) {
    BlockLayout blocks{{1, 1, count}, std::vector<int>(count), ghosts, true};
    std::iota(blocks.block_at.begin(), blocks.block_at.end(), 0);
    return blocks;
  }
  bool operator==(const BlockLayout&) const = default;
};

struct ChannelPlace {
  int field, component;

  bool operator==(const ChannelPlace&) const = default;
};

struct DumpLayout {
  BlockLayout blocks;
  std::vector<FieldLayout> fields;
  std::array<ChannelPlace, kChannels> primitives{};

  std::size_t bytes_of(const FieldLayout& field) const {
    return blocks.block_at.size() * field.components * volume(field.block_size) * size_of(field.type);
  }
  std::vector<std::string> datasets() const {
    std::vector<std::string> names(fields.size());
    std::ranges::transform(fields, names.begin(), &FieldLayout::dataset);
    return names;
  }
  /// Where each is a field of its own. Throws a FileFault if one is missing.
  void find_primitives(const std::array<std::string, kChannels>& names) {
    for (int channel = 0; channel < kChannels; ++channel) {
      const auto field = std::ranges::find(fields, names[channel], &FieldLayout::dataset);
      if (field == fields.end() || field->components != 1 || field->type == ValueType::kInt32) {
        throw FileFault("it lacks " + names[channel] + ", as a real number for each cell");
      }
      primitives[channel] = {static_cast<int>(field - fields.begin()), 0};
    }
  }
  bool operator==(const DumpLayout&) const = default;
};

/// For a code whose step is constant, and which may have printed its time with few digits.
struct StepClock {
  double printed_tg;
  std::int64_t cycle;
  double rounding_tg;  ///< the most that the printed time can be out; zero if it is exact
  double step_tg;      ///< as the input deck suggests it; zero if it does not
};

/// The times of a run that are settled, as those in an archive are, by their cycles.
using CycleTimes = std::multimap<std::int64_t, double>;

struct DumpHeader {
  double time_tg = 0;
  Simulation simulation;
  DumpLayout layout;
  std::optional<StepClock> clock;
  std::vector<std::filesystem::path> other_files;  ///< that hold parts of the same dump
  bool refines_adaptively = false;
  bool reads_by_block = false;  ///< whether its reader has `from_block`
  std::string warning;          ///< for the user, once for each run
  std::string format;           ///< its name in the table of formats, which sets it
};

/// The primitives as scalars and vectors, in the order of their channels.
struct PrimitiveField {
  std::string_view name;
  int components;

  std::string kharma_name() const { return "prims." + std::string(name); }
};
inline constexpr std::array<PrimitiveField, 4> kPrimitiveFields{{{"rho", 1}, {"u", 1}, {"uvec", 3}, {"B", 3}}};

}  // namespace slowlight
