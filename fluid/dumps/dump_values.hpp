#pragma once

#include "base/errors.hpp"
#include "base/files.hpp"
#include "fluid/dumps/dump_series.hpp"
#include "fluid/dumps/mesh_part.hpp"

namespace slowlight {

/// The fields of one dump in memory, as the file lays them out.
struct DumpValues {
  DumpLayout layout;
  std::vector<Bytes> fields;  ///< empty for those that are absent

  /// Reads those fields of `layout` that the dump holds in the same form. Given `pages`, it may skip the others.
  ReadResult read(const OpenDump& dump, int threads, const Pages& pages = {});
  Pages pages_of(const MeshPart& part, std::span<const int> tiles) const;

  double value(int field, std::size_t offset) const;
  void put(int field, std::size_t offset, float value);
  /// Writes [channel][cell], as float or double. Absent fields, and the inside of a part of ghost zones, read as zero.
  template <class T>
  void gather(const MeshPart& part, int tile, T* target) const;
  void scatter(const MeshPart& part, int tile, const float* source);
};

/// Throws an InputError that lists the fields, unless each name is one of them.
void require_fields(const DumpLayout& layout, const std::vector<std::string>& datasets);
/// The layout with the primitives and the named datasets alone.
DumpLayout with_fields(const DumpLayout& layout, const std::vector<std::string>& datasets);

/// Gives its header the listed time. Throws a FileFault, also if it has changed since it was listed.
OpenDump open_listed_dump(const DumpEntry& dump, const Simulation& simulation);

/// Runs `action`, and turns a FileFault into an InputError that names the dump.
template <class Action>
auto blaming_dump(const DumpEntry& dump, const Action& action) {
  try {
    return action();
  } catch (const FileFault& cause) {
    throw InputError(explain_bad_dump(dump.path, cause));
  }
}

/// Opens a listed dump for `use(OpenDump)`. Any fault, or a change since it was listed, becomes an InputError.
template <class Use>
auto with_open_dump(const DumpEntry& dump, const Simulation& simulation, const Use& use) {
  return blaming_dump(dump, [&] {
    OpenDump opened = open_listed_dump(dump, simulation);
    return use(opened);
  });
}

}  // namespace slowlight
