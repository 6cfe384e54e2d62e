#pragma once

#include "base/hdf5/hdf5.hpp"

namespace slowlight::hdf5 {

struct BulkTarget {
  std::string dataset;
  hid_t memory_type;
  std::span<std::uint8_t> bytes;
};

/// The origins of a dataset's chunks, if each is one run of its values as they lie in memory, and otherwise none.
std::vector<Shape> consecutive_chunks(hid_t dataset, const Shape& shape);

/// Reads whole datasets and returns the bytes that they take in the file. HDF5 inflates on one core, so where the
/// layout allows, chunks are taken raw and inflated here on all threads.
std::size_t read_in_bulk(const File& file, std::span<const BulkTarget> targets, int threads);

}  // namespace slowlight::hdf5
