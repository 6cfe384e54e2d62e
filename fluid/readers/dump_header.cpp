#include "fluid/readers/dump_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.hpp"

namespace slowlight {

DumpHeader read_dump_header(const hdf5::File& file) {
  const bool is_kharma = file.has({"Info"});
  if (!is_kharma && !(file.has({"prims"}) && file.has({"header"}))) {
    throw NotADump("it is neither a KHARMA nor an iharm dump");
  }
  DumpHeader header = is_kharma ? read_kharma_header(file) : read_iharm_header(file);
  if (const auto fault = find_fault(header.simulation)) {
    throw hdf5::Error(*fault);
  }
  if (!std::isfinite(header.time_tg)) {
    throw hdf5::Error("its time is not a number");
  }
  return header;
}

std::optional<ValueType> stored_type(const hdf5::File& file, const std::string& dataset) {
  const hdf5::Handle type(H5Dget_type(file.dataset(dataset)), "read the type of " + dataset);
  const std::size_t size = H5Tget_size(type);
  if (H5Tget_class(type) == H5T_FLOAT && (size == 4 || size == 8)) {
    return size == 4 ? ValueType::kFloat32 : ValueType::kFloat64;
  }
  if (H5Tget_class(type) == H5T_INTEGER && size == 4 && H5Tget_sign(type) == H5T_SGN_2) {
    return ValueType::kInt32;
  }
  return std::nullopt;
}

hid_t memory_type(ValueType type) {
  return type == ValueType::kFloat32   ? H5T_NATIVE_FLOAT
         : type == ValueType::kFloat64 ? H5T_NATIVE_DOUBLE
                                       : H5T_NATIVE_INT32;
}

std::vector<std::string> DumpLayout::datasets() const {
  std::vector<std::string> names;
  std::ranges::transform(fields, std::back_inserter(names), &FieldLayout::dataset);
  return names;
}

void require_fields(const DumpLayout& layout, const std::vector<std::string>& datasets) {
  for (const std::string& name : datasets) {
    if (std::ranges::count(layout.fields, name, &FieldLayout::dataset) == 0) {
      throw InputError(
          fmt::format("there is no field '{}'. Choose from: {}.", name, fmt::join(layout.datasets(), ", ")));
    }
  }
}

void warn_of_newer_format(const DumpHeader& header, Reporter& reporter) {
  constexpr int kNewestKnown = 4;
  if (header.format_version > kNewestKnown) {
    reporter.warn(
        fmt::format("the dumps are in Parthenon's output format {}, and the newest known is {}. Their shapes agree "
                    "with that, so they are read as it is.",
                    header.format_version, kNewestKnown));
  }
}

std::string explain_bad_dump(const std::filesystem::path& path, const hdf5::Error& cause) {
  const std::string_view text = cause.what();
  if (dynamic_cast<const hdf5::MissingFilter*>(&cause) != nullptr) {
    return fmt::format(
        "cannot read the dump '{}': {}. Set HDF5_PLUGIN_PATH to a folder with that filter's plugin, or rewrite the "
        "dump where the filter is installed, as with `h5repack -f GZIP=1 OLD NEW`.",
        path.string(), text);
  }
  if (text.find("truncated") != std::string_view::npos) {
    return fmt::format(
        "cannot read the dump '{}': it is truncated, as when a job is killed or a copy is cut short; {}. Copy it "
        "again, "
        "or move it out of the folder.",
        path.string(), text);
  }
  return fmt::format(
      "cannot read the dump '{}': {}. slowlight takes complete KHARMA (.phdf) and iharm (.h5) dumps; replace the file "
      "or move it away.",
      path.string(), text);
}

}  // namespace slowlight
