#include "base/hdf5/bulk_read.hpp"

#include <fcntl.h>
#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <memory>
#include <mutex>

#include "base/files.hpp"
#include "base/parallel_for.hpp"

namespace slowlight::hdf5 {
namespace {

struct Chunk {
  const BulkTarget* target;
  hid_t dataset;
  Shape origin;
  std::span<std::uint8_t> bytes;
  int deflate_count;
  const OpenFile* file;  ///< null if only the library can find it
  StoredChunk stored;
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

/// Returns its bytes as they are stored, and sets the filters that were skipped for it.
Bytes read_raw(const Chunk& chunk, std::mutex& library, std::uint32_t& skipped_filters) {
  const auto room_for = [&](std::size_t size) {
    if (size == 0 || size > 2 * chunk.bytes.size() + 1024) {
      throw Error("part of " + chunk.target->dataset + " was never written");
    }
    return Bytes(size);
  };
  if (chunk.file != nullptr) {
    Bytes stored = room_for(chunk.stored.bytes);
    chunk.file->read(chunk.stored.address, stored);
    skipped_filters = chunk.stored.skipped_filters;
    return stored;
  }
  const std::string action = "read " + chunk.target->dataset;
  const std::lock_guard lock(library);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // a setting of each thread
  hsize_t size = 0;
  check(H5Dget_chunk_storage_size(chunk.dataset, chunk.origin.data(), &size), action);
  Bytes stored = room_for(size);
#if H5_VERSION_GE(2, 0, 0)
  std::size_t capacity = size;
  check(H5Dread_chunk2(chunk.dataset, H5P_DEFAULT, chunk.origin.data(), &skipped_filters, stored.data(), &capacity),
        action);
#else
  check(H5Dread_chunk(chunk.dataset, H5P_DEFAULT, chunk.origin.data(), &skipped_filters, stored.data()), action);
#endif
  return stored;
}

void inflate(const Chunk& chunk, std::mutex& library) {
  std::uint32_t skipped_filters = 0;
  Bytes stored = read_raw(chunk, library, skipped_filters);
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

std::vector<StoredChunk> locate_chunks(hid_t dataset, std::span<const Shape> origins) {
  constexpr std::size_t kMostChunks = 512;  // finding one takes HDF5 a time that grows with their number
  const Handle file(H5Iget_file_id(dataset), "find a file");
  if (origins.size() > kMostChunks || has_user_block(dataset) ||
      H5Pget_driver(Handle(H5Fget_access_plist(file), "find a file")) != H5FD_SEC2) {
    return {};
  }
  hsize_t file_bytes = 0;
  check(H5Fget_filesize(file, &file_bytes), "find a file");
  std::vector<StoredChunk> chunks;
  for (const Shape& origin : origins) {
    StoredChunk& chunk = chunks.emplace_back();
    check(H5Dget_chunk_info_by_coord(dataset, origin.data(), &chunk.skipped_filters, &chunk.address, &chunk.bytes),
          "find a chunk");
    if (chunk.address > file_bytes || chunk.bytes > file_bytes - chunk.address) {
      return {};  // the library will say what is wrong
    }
  }
  return chunks;
}

std::string path_of(hid_t dataset) {
  std::string path(check(H5Fget_name(dataset, nullptr, 0), "find a file"), '\0');
  H5Fget_name(dataset, path.data(), path.size() + 1);
  return path;
}

std::size_t read_in_bulk(const File& file, std::span<const BulkTarget> targets, int threads) {
  std::vector<Handle> datasets;
  std::deque<OpenFile> files;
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
    const std::vector<StoredChunk> places = locate_chunks(dataset, origins);
    const OpenFile* source = places.empty() ? nullptr : &files.emplace_back(path_of(dataset), O_RDONLY);
    for (std::size_t chunk = 0; chunk < origins.size(); ++chunk) {
      const std::size_t size = target.bytes.size() / origins.size();
      chunks.push_back({&target, dataset, origins[chunk], target.bytes.subspan(chunk * size, size), deflations, source,
                        places.empty() ? StoredChunk() : places[chunk]});
    }
    if (origins.empty()) {
      read_dataset(dataset, target.dataset, target.memory_type, target.bytes.data());
    }
  }
  std::mutex library;
  const auto inflate_all = [&] {
    parallel_for(chunks.size(), threads, [&](std::size_t chunk) { inflate(chunks[chunk], library); });
  };
  if (std::ranges::all_of(chunks, &Chunk::file)) {
    file.without_library(inflate_all);
  } else {
    inflate_all();
  }
  return stored_bytes;
}

}  // namespace slowlight::hdf5
