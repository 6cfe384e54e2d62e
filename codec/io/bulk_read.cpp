#include "codec/io/bulk_read.hpp"

#include <libdeflate.h>

#include <memory>
#include <mutex>
#include <optional>

#include "codec/io/parallel_for.hpp"

namespace slowlight::hdf5 {
namespace {

struct Chunk {
  const BulkTarget* target;
  hid_t dataset;
  Shape origin;
  std::span<std::uint8_t> bytes;
};

/// The chunks' shape, if each is deflated and nothing else, and is a contiguous run of the values as they lie in
/// memory.
std::optional<Shape> plain_chunk_shape(hid_t dataset, const Shape& shape, hid_t memory_type) {
  const Handle creation(H5Dget_create_plist(dataset), "read a dataset's layout");
  const Handle type(H5Dget_type(dataset), "read a dataset's type");
  unsigned flags = 0;
  if (H5Pget_layout(creation) != H5D_CHUNKED || H5Tequal(type, memory_type) <= 0 || H5Pget_nfilters(creation) != 1 ||
      H5Pget_filter2(creation, 0, &flags, nullptr, nullptr, 0, nullptr, nullptr) != H5Z_FILTER_DEFLATE) {
    return std::nullopt;
  }
  Shape chunk(shape.size());
  check(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()), "read a dataset's layout");
  std::size_t axis = 0;
  while (axis + 1 < chunk.size() && chunk[axis] == 1) {
    ++axis;
  }
  const auto rest = static_cast<std::ptrdiff_t>(axis + 1);
  if (shape[axis] % chunk[axis] != 0 || !std::equal(chunk.begin() + rest, chunk.end(), shape.begin() + rest)) {
    return std::nullopt;
  }
  return chunk;
}

void list_chunks(const BulkTarget& target, hid_t dataset, const Shape& shape, const Shape& chunk_shape,
                 std::vector<Chunk>& chunks) {
  const std::size_t element_bytes = H5Tget_size(target.memory_type);
  const std::size_t chunk_elements = element_count(chunk_shape);
  for (std::size_t first = 0; first < element_count(shape); first += chunk_elements) {
    Shape origin(shape.size());
    std::size_t rest = first;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      origin[axis] = rest % shape[axis];
    }
    chunks.push_back(
        {&target, dataset, origin, target.bytes.subspan(first * element_bytes, chunk_elements * element_bytes)});
  }
}

void inflate(const Chunk& chunk, std::mutex& library) {
  const std::string action = "read " + chunk.target->dataset;
  std::vector<std::uint8_t> stored;
  std::uint32_t skipped_filters = 0;
  {
    const std::lock_guard lock(library);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // a setting of each thread
    hsize_t size = 0;
    check(H5Dget_chunk_storage_size(chunk.dataset, chunk.origin.data(), &size), action);
    if (size == 0 || size > 2 * chunk.bytes.size() + 1024) {
      throw Error("part of " + chunk.target->dataset + " was never written");
    }
    stored.resize(size);
    check(H5Dread_chunk(chunk.dataset, H5P_DEFAULT, chunk.origin.data(), &skipped_filters, stored.data()), action);
  }
  if (skipped_filters != 0 && stored.size() == chunk.bytes.size()) {
    std::ranges::copy(stored, chunk.bytes.begin());
    return;
  }
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (libdeflate_zlib_decompress(inflater.get(), stored.data(), stored.size(), chunk.bytes.data(), chunk.bytes.size(),
                                 nullptr) != LIBDEFLATE_SUCCESS) {
    throw Error("the compressed data of " + chunk.target->dataset + " is corrupt");
  }
}

}  // namespace

std::size_t read_in_bulk(const File& file, std::span<const BulkTarget> targets, int threads) {
  std::vector<Handle> datasets;
  std::vector<Chunk> chunks;
  std::size_t stored_bytes = 0;
  for (const BulkTarget& target : targets) {
    const hid_t dataset = datasets.emplace_back(file.dataset(target.dataset));
    const Shape shape = file.shape({target.dataset});
    if (element_count(shape) * H5Tget_size(target.memory_type) != target.bytes.size()) {
      throw Error(target.dataset + " has an unexpected size");
    }
    const std::size_t stored = H5Dget_storage_size(dataset);
    if (stored == 0) {
      throw Error(target.dataset + " was never written");
    }
    stored_bytes += stored;
    if (const auto chunk_shape = plain_chunk_shape(dataset, shape, target.memory_type)) {
      list_chunks(target, dataset, shape, *chunk_shape, chunks);
    } else {
      check(H5Dread(dataset, target.memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, target.bytes.data()),
            "read " + target.dataset);
    }
  }
  std::mutex library;
  parallel_for(chunks.size(), threads, [&](std::size_t chunk) { inflate(chunks[chunk], library); });
  return stored_bytes;
}

}  // namespace slowlight::hdf5
