#pragma once

#include "codec/encode/archive_writer.hpp"

namespace slowlight {

struct EncodeSummary {
  std::size_t appended = 0;
  double reading_seconds = 0;
};

/// Encodes all the dumps that the archive does not have yet.
EncodeSummary encode_dumps(DumpSeries series, const std::filesystem::path& folder, const EncodeOptions& options,
                           Reporter& reporter);

}  // namespace slowlight
