#pragma once

#include "codec/decode/restore.hpp"

namespace slowlight {

/// Decodes every tile of every file. Returns one message for each damaged file.
std::vector<std::string> verify_archive(const Archive& archive, Device& device, Reporter& reporter);

struct DumpCheck {
  DumpEntry dump;
  bool is_anchor;
  std::size_t values = 0;
  double worst_share = 0;  ///< the largest error, as a share of its bound
  std::string fault;       ///< empty if every value keeps its bound
  /// Set if the dump is, by name and byte for byte, the file that was encoded, and the archive holds all that it holds.
  std::optional<FileStamp> dispensable;
};

/// Checks every value of some dumps against what the archive decodes to, in double precision. `dumps` rise in time.
std::vector<DumpCheck> check_against(const Archive& archive, std::span<const DumpEntry> dumps, Device& device,
                                     Reporter& reporter);

}  // namespace slowlight
