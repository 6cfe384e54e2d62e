#pragma once

#include "base/team.hpp"
#include "codec/encode/encode_dumps.hpp"

namespace slowlight {

/// Encodes this member's GOPs into an archive of their own, inside `folder`. The member that finds all of them complete
/// joins them into the same archive that one process would make; the others are given nothing.
std::optional<EncodeSummary> encode_in_team(DumpSeries series, const std::filesystem::path& folder,
                                            const EncodeOptions& options, Team& team, Reporter& reporter);

}  // namespace slowlight
