#include "base/hdf5/bulk_read.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <mutex>

#include "base/parallel_for.hpp"

namespace slowlight::hdf5 {
namespace {

struct Chunk {
  const BulkTarget* target;
  hid_t dataset;
  Shape origin;
  std::span<std::uint8_t> bytes;
  int deflate_count;
};

/// How often a dataset was deflated, or 0 if anything else was done to it. KHARMA deflates each field once more than
/// the one before.
int deflate_count(hid_t dataset, hid_t memory_type) {
  const Handle creation(H5Dget_create_plist(dataset), "read a dataset's layout");
  const int filters = H5Pget_nfilters(creation);
  for (int filter = 0; filter < filters; ++filter) {
    unsigned flags = 0;
    if (H5Pget_filter2(creation, filter, &flags, nullptr, nullptr, 0, nullptr, nullptr) != H5Z_FILTER_DEFLATE) {
      return 0;
    }
  }
  return H5Tequal(Handle(H5Dget_type(dataset), "read a dataset's type"), memory_type) > 0 ? filters : 0;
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
#if H5_VERSION_GE(2, 0, 0)
    std::size_t capacity = size;
    check(H5Dread_chunk2(chunk.dataset, H5P_DEFAULT, chunk.origin.data(), &skipped_filters, stored.data(), &capacity),
          action);
#else
    check(H5Dread_chunk(chunk.dataset, H5P_DEFAULT, chunk.origin.data(), &skipped_filters, stored.data()), action);
#endif
  }
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const auto unpack = [&](std::span<std::uint8_t> target, std::size_t* size) {
    if (libdeflate_zlib_decompress(inflater.get(), stored.data(), stored.size(), target.data(), target.size(), size) !=
        LIBDEFLATE_SUCCESS) {
      throw Error("the compressed data of " + chunk.target->dataset + " is corrupt");
    }
  };
  int layers = chunk.deflate_count - std::popcount(skipped_filters);
  for (std::vector<std::uint8_t> inner; layers > 1; --layers) {
    inner.resize(chunk.bytes.size() + chunk.bytes.size() / 32 + 1024);  // a layer adds at most its blocks' headers
    std::size_t size = 0;
    unpack(inner, &size);
    inner.resize(size);
    stored.swap(inner);
  }
  if (layers <= 0 && stored.size() == chunk.bytes.size()) {
    std::ranges::copy(stored, chunk.bytes.begin());
  } else {
    unpack(chunk.bytes, nullptr);
  }
}

}  // namespace

std::vector<Shape> consecutive_chunks(hid_t dataset, const Shape& shape) {
  const Handle creation(H5Dget_create_plist(dataset), "read a dataset's layout");
  if (H5Pget_layout(creation) != H5D_CHUNKED) {
    return {};
  }
  Shape chunk(shape.size());
  check(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()), "read a dataset's layout");
  std::size_t cut_axis = 0;
  while (cut_axis + 1 < chunk.size() && chunk[cut_axis] == 1) {
    ++cut_axis;
  }
  const auto whole = static_cast<std::ptrdiff_t>(cut_axis + 1);
  if (shape[cut_axis] % chunk[cut_axis] != 0 ||
      !std::equal(chunk.begin() + whole, chunk.end(), shape.begin() + whole)) {
    return {};
  }
  std::vector<Shape> origins;
  for (std::size_t first = 0; first < element_count(shape); first += element_count(chunk)) {
    Shape& origin = origins.emplace_back(shape.size());
    for (std::size_t axis = shape.size(), rest = first; axis-- > 0; rest /= shape[axis]) {
      origin[axis] = rest % shape[axis];
    }
  }
  return origins;
}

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
    const int deflations = deflate_count(dataset, target.memory_type);
    const std::vector<Shape> origins = deflations > 0 ? consecutive_chunks(dataset, shape) : std::vector<Shape>();
    for (std::size_t chunk = 0; chunk < origins.size(); ++chunk) {
      const std::size_t size = target.bytes.size() / origins.size();
      chunks.push_back({&target, dataset, origins[chunk], target.bytes.subspan(chunk * size, size), deflations});
    }
    if (origins.empty()) {
      read_dataset(dataset, target.dataset, target.memory_type, target.bytes.data());
    }
  }
  std::mutex library;
  parallel_for(chunks.size(), threads, [&](std::size_t chunk) { inflate(chunks[chunk], library); });
  return stored_bytes;
}

}  // namespace slowlight::hdf5
