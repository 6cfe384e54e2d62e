#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace slowlight {

/// A name such as torus.out0.00012.phdf or dump_00000012.h5.
struct DumpName {
  std::filesystem::path path;
  std::string prefix;  ///< all before the number; a simulation's dumps share it
  std::uint64_t number = 0;
  bool is_numbered;  ///< unlike `final`
  /// The name with `#` for each number, and for KHARMA's `final` and `now`. All that one job writes share it.
  std::string pattern;
  bool is_converted_copy = false;  ///< an .athdf whose .bin is beside it, or has been archived

  explicit DumpName(const std::filesystem::path& file);

  /// The output of KHARMA or Athena that wrote it, such as "out0".
  std::string stream() const;
  /// Whether this is of the same series, and not later.
  bool is_reached_by(const std::optional<DumpName>& last) const {
    return last && is_numbered && last->is_numbered && prefix == last->prefix && number <= last->number;
  }
};

/// The files of a folder, and of its first rank, that may be dumps, with each prefix's numbers in order. Where several
/// hold one time, the first is most likely the simulation's own and the others copies: names that end with a counter
/// come first, and among them those like `last_archived`, then the commonest pattern, then the oldest.
std::vector<DumpName> list_dump_names(const std::filesystem::path& folder,
                                      const std::optional<DumpName>& last_archived);

}  // namespace slowlight
