#pragma once

#include <filesystem>

#include "base/hdf5/hdf5.hpp"
#include "base/reporter.hpp"
#include "fluid/grid/simulation.hpp"
#include "kernels/grid/primitives.hpp"

namespace slowlight {

enum class DumpFormat : std::uint8_t { kKharma, kIharm };
enum class ValueType : std::uint8_t { kFloat32, kFloat64, kInt32 };

inline std::size_t size_of(ValueType type) { return type == ValueType::kFloat64 ? 8 : 4; }

/// How a dataset holds a field of the mesh: strides are in values.
struct FieldLayout {
  std::string dataset;
  ValueType type = ValueType::kFloat32;
  int components = 1;
  Index3 block_size{};  ///< as stored, with any ghost zones
  std::size_t block_stride = 0, component_stride = 0;
  std::array<std::size_t, 3> cell_strides{};

  bool operator==(const FieldLayout&) const = default;
};

/// How the mesh's blocks fill the grid.
struct BlockLayout {
  Index3 counts{1, 1, 1};
  std::vector<int> block_at{0};  ///< the stored place of each block, with the first axis fastest
  Index3 ghosts{};               ///< stored at each end of a block
  bool refined = false;          ///< if so, the blocks are simply listed along the third axis

  bool operator==(const BlockLayout&) const = default;
};

struct ChannelPlace {
  int field, component;

  bool operator==(const ChannelPlace&) const = default;
};

struct DumpLayout {
  BlockLayout blocks;
  std::vector<FieldLayout> fields;
  std::array<ChannelPlace, kChannels> primitives{};

  std::size_t bytes_of(const FieldLayout& field) const {
    return blocks.block_at.size() * field.components * volume(field.block_size) * size_of(field.type);
  }
  std::vector<std::string> datasets() const;
  bool operator==(const DumpLayout&) const = default;
};

struct RefinedBlock {
  int level;
  Index3 location;  ///< in blocks of its own level

  bool operator==(const RefinedBlock&) const = default;
};

struct DumpHeader {
  DumpFormat format = DumpFormat::kKharma;
  double time_tg = 0;
  Simulation simulation;
  DumpLayout layout;
  std::vector<RefinedBlock> refined_blocks;  ///< empty for a mesh of one level
  bool refines_adaptively = false;
  int format_version = 0;  ///< Parthenon's
};

struct KharmaField {
  const char* name;
  int components;
};
inline constexpr std::array<KharmaField, 4> kKharmaPrimitives{
    {{"prims.rho", 1}, {"prims.u", 1}, {"prims.uvec", 3}, {"prims.B", 3}}};

/// A sound file that holds no fluid, such as a grid or an image.
class NotADump : public hdf5::Error {
 public:
  using Error::Error;
};

/// These throw hdf5::Error with the cause.
DumpHeader read_dump_header(const hdf5::File& file);
DumpHeader read_kharma_header(const hdf5::File& file);
DumpHeader read_iharm_header(const hdf5::File& file);
std::optional<ValueType> stored_type(const hdf5::File& file, const std::string& dataset);
hid_t memory_type(ValueType type);

/// Throws an InputError that lists the fields, unless each name is one of them.
void require_fields(const DumpLayout& layout, const std::vector<std::string>& datasets);
/// Warns if the dump's format is newer than those that are known.
void warn_of_newer_format(const DumpHeader& header, Reporter& reporter);

/// Adds the file and the remedy.
std::string explain_bad_dump(const std::filesystem::path& path, const hdf5::Error& cause);

}  // namespace slowlight
