#pragma once

// Faster ways to read a large dataset than HDF5's own.

#include <optional>

#include "base/hdf5/hdf5.hpp"

namespace slowlight::hdf5 {

struct BulkTarget {
  std::string dataset;
  hid_t memory_type;
  std::span<std::uint8_t> bytes;
};

/// The origins of a dataset's chunks, if each is one run of its values as they lie in memory, and otherwise none.
std::vector<Shape> consecutive_chunks(hid_t dataset, const Shape& shape);

/// Where a chunk lies in its file.
struct StoredChunk {
  haddr_t address = HADDR_UNDEF;
  hsize_t bytes = 0;
  unsigned skipped_filters = 0;
};

/// One for each origin, or none if the chunks cannot be read straight from the file.
std::vector<StoredChunk> locate_chunks(hid_t dataset, std::span<const Shape> origins);
/// Of the file that holds a dataset, which may be a link into another.
std::string path_of(hid_t dataset);

/// Reads whole datasets and returns the bytes that they take in the file. HDF5 inflates on one core, so where the
/// layout allows, chunks are taken raw and inflated here on all threads.
std::size_t read_in_bulk(const File& file, std::span<const BulkTarget> targets, int threads);

/// Reads only the wanted pages of a dataset's values, straight from the file, on all threads. Returns the bytes read,
/// or nothing if the dataset is compressed or otherwise not laid out as it is in memory.
std::optional<std::size_t> read_pages(const File& file, const BulkTarget& target, const std::vector<bool>& wanted,
                                      int threads);

}  // namespace slowlight::hdf5
