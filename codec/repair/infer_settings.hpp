#pragma once

#include "codec/format/archive.hpp"

// For an archive that has no manifest left to say how it was made.

namespace slowlight {

/// The adaptive profile with the bound that gives a group's largest steps, or else `paper`. Throws Damage if no bound
/// gives them.
CodecSettings settings_behind(const FileHeader& group);

/// What the user says of the field u, where the files alone do not show it.
struct PaperHints {
  std::optional<Index3> u_tile;
  double percentile = PaperQuantizer().percentile;
};

/// The paper's profile whose tiles of u and whose bits give the scales of the first group that decodes. Throws an
/// InputError if the tiles cannot be confirmed.
CodecSettings infer_paper_settings(const Archive& archive, const PaperHints& hints, int threads);

}  // namespace slowlight
