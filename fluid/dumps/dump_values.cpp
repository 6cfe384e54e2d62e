#include "fluid/dumps/dump_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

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

template <class From, class To>
void copy_row(const From* source, std::size_t source_stride, To* target, std::size_t target_stride) {
  if (std::is_same_v<From, To> && source_stride == 1 && target_stride == 1) {
    std::memcpy(target, source, kRow * sizeof(To));
    return;
  }
  for (std::size_t column = 0; column < kRow; ++column) {
    target[column * target_stride] = static_cast<To>(source[column * source_stride]);
  }
}

/// Where the rows of a tile begin in a field. The fields of a part mostly have the same strides, and so share these.
class RowOffsets {
 public:
  RowOffsets(const TileCells& cells, int count) : cells_(cells), rows_(count / kRow) {}

  std::span<const std::size_t> in(const FieldLayout& field) {
    if (field_ == nullptr || field.block_stride != field_->block_stride || field.cell_strides != field_->cell_strides) {
      field_ = &field;
      for (int row = 0; row < rows_; ++row) {
        offsets_[row] = cells_.offset(field, row * kRow);
      }
    }
    return std::span(offsets_).first(rows_);
  }

 private:
  const TileCells& cells_;
  int rows_;
  const FieldLayout* field_ = nullptr;
  std::array<std::size_t, kRow * kRow> offsets_;
};

}  // namespace

void require_fields(const DumpLayout& layout, const std::vector<std::string>& datasets) {
  for (const std::string& name : datasets) {
    if (std::ranges::count(layout.fields, name, &FieldLayout::dataset) == 0) {
      throw InputError(
          fmt::format("there is no field '{}'. Choose from: {}.", name, fmt::join(layout.datasets(), ", ")));
    }
  }
}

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

OpenDump open_listed_dump(const DumpEntry& dump, const Simulation& simulation) {
  OpenDump opened = open_dump(dump.path);
  DumpHeader& header = opened.header;
  const bool has_its_time =
      dump.clock ? header.clock && header.time_tg == dump.clock->printed_tg && header.clock->cycle == dump.clock->cycle
                 : header.time_tg == dump.time_tg;
  if (!has_its_time || find_difference(header.simulation, simulation)) {
    throw FileFault("it has been rewritten since the folder was listed");
  }
  header.time_tg = dump.time_tg;
  return opened;
}

Pages DumpValues::pages_of(const MeshPart& part, std::span<const int> tiles) const {
  Pages pages;
  for (const FieldLayout& field : layout.fields) {
    pages.emplace_back(layout.bytes_of(field) / kPageBytes + 1);
  }
  for (const int tile : tiles) {
    const TileCells cells(layout.blocks, part, tile);
    for (const ChannelPlace& channel : part.channels) {
      const FieldLayout& field = layout.fields[channel.field];
      const auto page = [&](int cell) {
        return (channel.component * field.component_stride + cells.offset(field, cell)) * size_of(field.type) /
               kPageBytes;
      };
      // A contiguous row touches every page between its ends, and so does a sheet of rows less than a page apart.
      constexpr int kSheet = kRow * kRow;
      const bool has_rows = cells.is_plain() && field.cell_strides[0] == 1;
      const bool has_sheets =
          has_rows && field.cell_strides[1] * size_of(field.type) <= kPageBytes && cells.has_sheets_in_one_block();
      const int stride = has_sheets ? kSheet : has_rows ? kRow : 1;
      for (int cell = 0; cell < part.tiling.tile_cells(); cell += stride) {
        for (std::size_t each = page(cell), last = page(cell + stride - 1); each <= last; ++each) {
          pages[channel.field][each] = true;
        }
      }
    }
  }
  return pages;
}

ReadResult DumpValues::read(const OpenDump& dump, int threads, const Pages& pages) {
  const DumpLayout& found = dump.header.layout;
  fields.resize(layout.fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index) {
    fields[index].resize(
        std::ranges::count(found.fields, layout.fields[index]) > 0 ? layout.bytes_of(layout.fields[index]) : 0);
  }
  const bool has_fluid =
      std::ranges::none_of(layout.primitives, [&](ChannelPlace place) { return fields[place.field].empty(); });
  if (found.blocks != layout.blocks || !has_fluid) {
    throw FileFault("its blocks, or the precision of its fields, differ from those of the earlier dumps");
  }
  return dump.reader->read(layout.fields, fields, pages, threads);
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
  RowOffsets rows(cells, count);
  for (const ChannelPlace& channel : part.channels) {
    const FieldLayout& field = layout.fields[channel.field];
    const Bytes& bytes = fields[channel.field];
    const std::size_t origin = channel.component * field.component_stride;
    const bool is_single = field.type == ValueType::kFloat32;
    const auto copy_rows = [&, stride = field.cell_strides[0]](const auto* values) {
      for (T* row = target; const std::size_t offset : rows.in(field)) {
        copy_row(values + origin + offset, stride, row, 1);
        row += kRow;
      }
    };
    if (bytes.empty()) {
      std::fill_n(target, count, 0);
    } else if (cells.is_plain() && is_single) {
      copy_rows(reinterpret_cast<const float*>(bytes.data()));
    } else if (cells.is_plain() && field.type == ValueType::kFloat64) {
      copy_rows(reinterpret_cast<const double*>(bytes.data()));
    } else if (cells.is_plain()) {
      copy_rows(reinterpret_cast<const std::int32_t*>(bytes.data()));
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
  RowOffsets rows(cells, count);
  for (const ChannelPlace& channel : part.channels) {
    const FieldLayout& field = layout.fields[channel.field];
    Bytes& bytes = fields[channel.field];
    const std::size_t origin = channel.component * field.component_stride;
    if (bytes.empty()) {
      // The dump lacks this field, or it was not asked for.
    } else if (cells.is_plain() && field.type == ValueType::kFloat32) {
      float* values = reinterpret_cast<float*>(bytes.data()) + origin;
      const std::size_t stride = field.cell_strides[0];
      for (const float* row = source; const std::size_t offset : rows.in(field)) {
        copy_row(row, 1, values + offset, stride);
        row += kRow;
      }
    } else {
      for (int cell = 0; cell < count; ++cell) {
        if (cells.owns(cell)) {
          put(channel.field, origin + cells.offset(field, cell), source[cell]);
        }
      }
    }
    source += count;
  }
}

}  // namespace slowlight
