#pragma once

// What the formats in HDF5 share: each field is a dataset, and a skeleton is the file with those datasets emptied.

#include "base/hdf5/hdf5.hpp"
#include "fluid/readers/dump_reader.hpp"

namespace slowlight {

/// One code's use of HDF5.
struct Hdf5Dialect {
  std::vector<hdf5::Item> items;  ///< a file is this code's if it has all of these
  DumpHeader (*read_header)(const hdf5::File&);
  /// Whether a skeleton also keeps the file's other bytes as they are, where the fields lie in it in one piece each.
  bool restores_bytes = false;
};

/// Also for the dumps that slowlight itself makes.
Hdf5Dialect kharma_dialect();

/// Gives a format its functions.
DumpFormat hdf5_format(DumpFormat format, const Hdf5Dialect& dialect);
/// For a file that is open already, such as one in memory.
std::unique_ptr<DumpReader> hdf5_reader(hdf5::File file, const Hdf5Dialect& dialect);

/// Nothing unless the dataset has a type that a field can have.
std::optional<ValueType> field_type(const hdf5::File& file, const std::string& dataset);
/// The layout of a dataset shaped [n1, n2, n3] or [n1, n2, n3, component], if it is one that can be a field.
std::optional<FieldLayout> whole_grid_field(const hdf5::File& file, const std::string& name, const Index3& cells);
hid_t memory_type(ValueType type);

}  // namespace slowlight
