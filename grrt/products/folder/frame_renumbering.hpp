#pragma once

// When a run grows, its frames keep their times. Their numbers rise if the new frames come before or between them.

#include "grrt/products/folder/folder_contents.hpp"

namespace slowlight {

/// A stored frame for which these rising times have no place. Null if there is none.
const FolderContents::StoredFrame* find_stray_frame(const FolderContents& contents, std::span<const double> times_tg);

/// Gives each frame its number among the times. If this is cut short, it can be done again.
void renumber_frames(const FolderContents& contents, std::span<const double> times_tg);

}  // namespace slowlight
