#include "grrt/products/capture/capture_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>

#include "base/hdf5/extend_file.hpp"
#include "base/hdf5/hdf5.hpp"
#include "base/host_memory.hpp"
#include "base/parallel_for.hpp"

namespace slowlight {
namespace {

template <class Value, class Stored>
void append_per_ray(const std::vector<Value>& column, const CaptureRows& rows, std::vector<Stored>& target) {
  for (std::size_t ray = 0; ray < rows.ray_count(); ++ray) {
    const std::span values(&column[rows.ray_starts[ray]], rows.ray_starts[ray + 1] - rows.ray_starts[ray]);
    ensure(std::ranges::count(values, values[0]) == std::ssize(values),
           "a column that is stored once varies along a ray");
    target.push_back(values[0]);
  }
}

void write_header(hdf5::File& file, const CaptureHeader& header) {
  file.write({"header/capture_version"}, kCaptureVersion);
  file.write({"header/coefficient_revision"}, header.coefficient_revision);
  file.write({"header/version"}, std::string("slowlight " SLOWLIGHT_VERSION));
  file.write({"header/config"}, header.config);
  file.write({"header/input_digest"}, header.input_digest);
  file.write({"header/simulation/coordinates"}, name_of(header.simulation.coordinates.system));
  file.write({"header/simulation/cells"}, {3}, header.simulation.cells.data());
  for (const auto& [name, value] : header.simulation.named_values()) {
    file.write({fmt::format("header/simulation/{}", name)}, value);
  }
  file.write({"frames/time"}, {header.times_tg.size()}, header.times_tg.data());
  for (const auto& [name, member] : kAccretionParts) {
    std::vector<double> values(header.accretion.size());
    std::ranges::transform(header.accretion, values.begin(), member);
    file.write({fmt::format("frames/{}", name)}, {values.size()}, values.data());
  }
}

}  // namespace

CaptureWriter::CaptureWriter(std::filesystem::path path, int threads, const CaptureLayout& layout)
    : file_(std::move(path)), threads_(threads), layout_(layout) {
  OpenFile empty(file_.path(), O_WRONLY);
  empty.append(hdf5::File::create_in_memory().image());
  empty.close();
}

void CaptureWriter::append(const CaptureRows& rows) {
  for (std::size_t ray = 0; ray < rows.ray_count(); ++ray) {
    ray_integers_["first_row"].push_back(static_cast<std::int64_t>(row_count_ + rows.ray_starts[ray]));
    ray_integers_["row_count"].push_back(static_cast<std::int64_t>(rows.ray_starts[ray + 1] - rows.ray_starts[ray]));
  }
  for (const auto& [name, values] : rows.integers) {
    if (is_per_ray(name)) {
      append_per_ray(values, rows, ray_integers_[name]);
      continue;
    }
    ensure(std::ranges::all_of(values, [](int value) { return value >= 0 && value < 256; }),
           "a column does not fit its byte");
    Bytes& pending = columns_.try_emplace(name, Column{true}).first->second.pending;
    pending.insert(pending.end(), values.begin(), values.end());
  }
  for (const auto& [name, values] : rows.reals) {
    if (is_per_ray(name)) {
      append_per_ray(values, rows, ray_reals_[name]);
      continue;
    }
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
    Bytes& pending = columns_.try_emplace(name, Column{false}).first->second.pending;
    pending.insert(pending.end(), bytes, bytes + values.size() * sizeof(float));
  }
  row_count_ += rows.row_count();
  write_chunks((row_count_ - rows_written_) / layout_.chunk_rows * layout_.chunk_rows);
}

/// HDF5's own filters, which it would run on one core.
Bytes CaptureWriter::pack(std::span<const std::uint8_t> values, std::size_t value_bytes) const {
  Bytes chunk(layout_.chunk_rows * value_bytes);
  if (layout_.shuffles && value_bytes == sizeof(float)) {
    for (std::size_t byte = 0; byte < sizeof(float); ++byte) {
      std::uint8_t* plane = &chunk[byte * layout_.chunk_rows];
      for (std::size_t row = 0; row < values.size() / sizeof(float); ++row) {
        plane[row] = values[row * sizeof(float) + byte];
      }
    }
  } else {
    std::ranges::copy(values, chunk.begin());
  }
  if (layout_.deflate_level == 0) {
    return chunk;
  }
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(layout_.deflate_level), libdeflate_free_compressor);
  if (!compressor) {
    throw std::bad_alloc();
  }
  Bytes packed(libdeflate_zlib_compress_bound(compressor.get(), chunk.size()));
  packed.resize(libdeflate_zlib_compress(compressor.get(), chunk.data(), chunk.size(), packed.data(), packed.size()));
  return packed;
}

void CaptureWriter::write_chunks(std::size_t rows) {
  const std::size_t chunks = (rows + layout_.chunk_rows - 1) / layout_.chunk_rows;
  std::vector<Column*> columns;
  std::ranges::transform(columns_, std::back_inserter(columns), [](auto& entry) { return &entry.second; });
  std::vector<Bytes> packed(columns.size() * chunks);
  parallel_for(columns.size(), threads_, [&](std::size_t index) {
    Bytes& pending = columns[index]->pending;
    const std::size_t size = columns[index]->is_integer ? 1 : sizeof(float);
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      const std::size_t first = chunk * layout_.chunk_rows;
      packed[index * chunks + chunk] =
          pack(std::span(pending).subspan(first * size, std::min(layout_.chunk_rows, rows - first) * size), size);
    }
    pending.erase(pending.begin(), pending.begin() + static_cast<std::ptrdiff_t>(rows * size));
  });
  std::size_t bytes = 0;
  std::ranges::for_each(packed, [&](const Bytes& chunk) { bytes += chunk.size(); });
  hdf5::extend_file(file_.path(), bytes, [&](hdf5::File& file) {
    std::span<const Bytes> rest = packed;
    for (const auto& [name, column] : columns_) {
      file.append_chunks(
          "rows/" + name, column.is_integer ? hdf5::native_type<std::uint8_t>() : hdf5::native_type<float>(),
          {{layout_.chunk_rows}, layout_.shuffles, layout_.deflate_level}, {rows_written_, rows}, rest.first(chunks));
      rest = rest.subspan(chunks);
    }
  });
  rows_written_ += rows;
}

void CaptureWriter::finish(const CaptureHeader& header) {
  write_chunks(row_count_ - rows_written_);
  hdf5::extend_file(file_.path(), 32 * (ray_count() + header.times_tg.size()) + header.config.size(),
                    [&](hdf5::File& file) {
                      for (const auto& [name, values] : ray_integers_) {
                        file.write_narrowed("rays/" + name, values);
                      }
                      for (const auto& [name, values] : ray_reals_) {
                        file.write({"rays/" + name}, {values.size()}, values.data());
                      }
                      write_header(file, header);
                    });
  file_.publish();
}

}  // namespace slowlight
