#pragma once

#include "fluid/dumps/dump_values.hpp"

namespace slowlight {

struct Skeleton {
  /// An HDF5 file with all of a dump but the values of its fields, whose datasets are there and empty.
  Bytes image;
  bool is_complete;  ///< false if the dump holds anything that neither this nor the fields do
};

/// Leaves room for the fields that `values` holds, and leaves out the datasets in `dropped`.
Skeleton make_skeleton(const hdf5::File& dump, const DumpValues& values, const std::vector<std::string>& dropped);

/// Fills a skeleton with the fields that `values` holds, and removes the datasets in `dropped`.
void write_dump(const std::filesystem::path& path, std::span<const std::uint8_t> skeleton, const DumpValues& values,
                const std::vector<std::string>& dropped);

}  // namespace slowlight
