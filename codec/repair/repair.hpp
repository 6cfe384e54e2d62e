#pragma once

#include "codec/repair/infer_settings.hpp"

namespace slowlight {

struct RepairOptions {
  bool checks_tiles = false;  ///< reads every file whole, and not only its header and records
  PaperHints hints;
  int threads = 0;
};

struct RepairSummary {
  std::size_t states = 0, files = 0, set_aside = 0;
  bool was_sound = false;  ///< the manifest was right already
};

/// Writes the manifest that an archive's files call for. Those that cannot be decoded are set aside, and the rest keep
/// their names. It can be interrupted anywhere, and run again.
RepairSummary repair_archive(const std::filesystem::path& folder, const RepairOptions& options, Reporter& reporter);

}  // namespace slowlight
