#pragma once

#include "fluid/readers/athenak_file.hpp"
#include "fluid/readers/dump_header.hpp"

namespace slowlight {

/// The folders `rank_00000000` and so on within one, in order.
std::vector<std::string> rank_folders(const std::filesystem::path& folder);

/// The files of one state: one for each rank if they were written so, and as many again if the magnetic field is a
/// series of its own. Every fault is a FileFault.
struct AthenakDump {
  std::vector<std::string> ranks;                ///< their folders; none if one file has all the blocks
  std::string field_file_name;                   ///< empty if the fluid's files have the field
  std::vector<std::vector<AthenakFile>> series;  ///< [the fluid, and the field if it is apart][rank]

  /// `path` is the fluid's file, of any rank.
  static AthenakDump open(const std::filesystem::path& path);
  /// Nothing if it is of another format.
  static std::optional<AthenakDump> from_skeleton(Piece skeleton);
  Bytes skeleton() const;

  /// Checks that the files fit together, and that their blocks fill the grid.
  DumpHeader header() const;
  /// Within the folder of a run, in the order of `series`. `name` is that of the fluid's files.
  std::vector<std::filesystem::path> relative_paths(const std::string& name) const;
};

}  // namespace slowlight
