#include "codec/dumps/dump_values.hpp"

#include <algorithm>
#include <cstring>

#include "codec/io/bulk_read.hpp"

namespace slowlight {
namespace {

constexpr int kRow = 8;

template <class T>
T stored_at(const Bytes& bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset * sizeof(T)], sizeof(T));
  return value;
}

template <class T>
void store_at(Bytes& bytes, std::size_t offset, T value) {
  std::memcpy(&bytes[offset * sizeof(T)], &value, sizeof(T));
}

}  // namespace

DumpLayout with_fields(const DumpLayout& layout, const std::vector<std::string>& datasets) {
  DumpLayout result{.blocks = layout.blocks, .primitives = layout.primitives};
  for (int field = 0; field < std::ssize(layout.fields); ++field) {
    bool is_kept = std::ranges::count(datasets, layout.fields[field].dataset) > 0;
    for (int channel = 0; channel < kChannels; ++channel) {
      if (layout.primitives[channel].field == field) {
        result.primitives[channel].field = static_cast<int>(result.fields.size());
        is_kept = true;
      }
    }
    if (is_kept) {
      result.fields.push_back(layout.fields[field]);
    }
  }
  return result;
}

std::size_t DumpValues::read(const hdf5::File& file, const DumpLayout& found, int threads) {
  fields.resize(layout.fields.size());
  std::vector<hdf5::BulkTarget> targets;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const FieldLayout& field = layout.fields[index];
    fields[index].resize(std::ranges::count(found.fields, field) > 0 ? layout.bytes_of(field) : 0);
    if (!fields[index].empty()) {
      targets.push_back({field.dataset, memory_type(field.type), fields[index]});
    }
  }
  const bool has_fluid =
      std::ranges::none_of(layout.primitives, [&](ChannelPlace place) { return fields[place.field].empty(); });
  if (found.blocks != layout.blocks || !has_fluid) {
    throw hdf5::Error("its blocks, or the precision of its fields, differ from those of the earlier dumps");
  }
  return hdf5::read_in_bulk(file, targets, threads);
}

double DumpValues::value(int field, std::size_t offset) const {
  switch (layout.fields[field].type) {
    case ValueType::kFloat32:
      return stored_at<float>(fields[field], offset);
    case ValueType::kFloat64:
      return stored_at<double>(fields[field], offset);
    default:
      return stored_at<std::int32_t>(fields[field], offset);
  }
}

void DumpValues::put(int field, std::size_t offset, float value) {
  switch (layout.fields[field].type) {
    case ValueType::kFloat32:
      return store_at(fields[field], offset, value);
    case ValueType::kFloat64:
      // Machines widen a NaN differently, so all become the same one.
      return store_at(fields[field], offset, std::isnan(value) ? std::bit_cast<double>(0x7FF8000000000000ULL) : value);
    default:
      return store_at(fields[field], offset, static_cast<std::int32_t>(clamp(value, -0x1p30F, 0x1p30F)));
  }
}

template <class T>
void DumpValues::gather(const MeshPart& part, int tile, T* target) const {
  const TileCells cells(layout.blocks, part, tile);
  const int count = part.tiling.tile_cells();
  for (const ChannelPlace& channel : part.channels) {
    const FieldLayout& field = layout.fields[channel.field];
    const Bytes& bytes = fields[channel.field];
    const std::size_t origin = channel.component * field.component_stride;
    const bool is_single = field.type == ValueType::kFloat32;
    if (bytes.empty()) {
      std::fill_n(target, count, 0);
    } else if (cells.is_plain() && is_single) {
      for (int row = 0; row < count; row += kRow) {
        const std::size_t first = origin + cells.offset(field, row);
        for (int column = 0; column < kRow; ++column) {
          target[row + column] = stored_at<float>(bytes, first + column * field.cell_strides[0]);
        }
      }
    } else {
      for (int cell = 0; cell < count; ++cell) {
        const std::size_t at = origin + cells.offset(field, cell);
        // A float does not go by way of double, which would change the bits of a signalling NaN.
        target[cell] = part.kind == MeshPart::Kind::kGhosts && !cells.owns(cell) ? T{0}
                       : is_single ? static_cast<T>(stored_at<float>(bytes, at))
                                   : static_cast<T>(value(channel.field, at));
      }
    }
    target += count;
  }
}
template void DumpValues::gather(const MeshPart&, int, float*) const;
template void DumpValues::gather(const MeshPart&, int, double*) const;

void DumpValues::scatter(const MeshPart& part, int tile, const float* source) {
  const TileCells cells(layout.blocks, part, tile);
  const int count = part.tiling.tile_cells();
  for (const ChannelPlace& channel : part.channels) {
    const FieldLayout& field = layout.fields[channel.field];
    Bytes& bytes = fields[channel.field];
    const std::size_t origin = channel.component * field.component_stride;
    const bool by_rows = cells.is_plain() && field.type == ValueType::kFloat32 && field.cell_strides[0] == 1;
    for (int cell = 0; cell < count && !bytes.empty(); cell += by_rows ? kRow : 1) {
      const std::size_t at = origin + cells.offset(field, cell);
      if (by_rows) {
        std::memcpy(&bytes[at * sizeof(float)], source + cell, kRow * sizeof(float));
      } else if (cells.is_plain() || cells.owns(cell)) {
        put(channel.field, at, source[cell]);
      }
    }
    source += count;
  }
}

}  // namespace slowlight
