#pragma once

#include "codec/archive/archive.hpp"

// For an archive that has no manifest left to say how it was made.

namespace slowlight {

/// The adaptive profile with the bound that gives a group's largest steps, or else `paper`. Throws Damage if no bound
/// gives them.
CodecSettings settings_behind(const FileHeader& group);

/// The paper's profile whose tiles of u and whose bits give the scales of the first group that decodes. Only `u_tile`
/// is tried if it is given. Throws an InputError if the tiles cannot be told.
CodecSettings infer_paper_settings(const Archive& archive, std::optional<Index3> u_tile, int threads);

}  // namespace slowlight
