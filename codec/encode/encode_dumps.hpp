#pragma once

#include "codec/encode/archive_writer.hpp"

namespace slowlight {

/// Two runs can share a grid and their times, so before an archive is continued, the values of a dump that it has must
/// match it.
void require_same_source(const Archive& archive, const DumpEntry& dump);

struct EncodeSummary {
  std::size_t appended = 0;
  double reading_seconds = 0;
};

/// Encodes all the dumps that the archive does not have yet.
EncodeSummary encode_dumps(const DumpSeries& series, const std::filesystem::path& folder, const EncodeOptions& options,
                           Reporter& reporter);

}  // namespace slowlight
