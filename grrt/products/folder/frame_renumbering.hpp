#pragma once

// When a run grows, its frames keep their times. Their numbers rise if the new frames come before or between them.

#include "fluid/fluid_source.hpp"
#include "grrt/products/folder/folder_contents.hpp"

namespace slowlight {

/// A frame of a state follows that state, if the restored time of its dump has moved. It is then out of date.
void follow_restored_times(FolderContents& contents, const RenderConfig& config, const FluidCatalog& catalog);

/// A stored frame for which these rising times have no place. Null if there is none.
const FolderContents::StoredFrame* find_stray_frame(const FolderContents& contents, std::span<const double> times_tg);

/// Gives each frame its number among the times. If this is cut short, it can be done again.
void renumber_frames(const FolderContents& contents, std::span<const double> times_tg);

}  // namespace slowlight
