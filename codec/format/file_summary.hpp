#pragma once

#include "codec/format/unit_file.hpp"

// What an anchor's file or a group's says about itself, without a manifest. These read its header and the records at
// its end, and none of its tiles. Faults are Damage.

namespace slowlight {

struct FileSummary {
  FileEntry entry;
  std::vector<PredictionStep> steps;          ///< none in an anchor
  bool has_own_checksum = false;              ///< of its header; otherwise only a manifest has one
  std::optional<AnchorFingerprints> anchors;  ///< of a group
  std::uint64_t fingerprint = 0;              ///< of an anchor
};

/// `inspect`, if given, is shown the whole header.
FileSummary summarize_file(const std::filesystem::path& path, const std::vector<MeshPart>& parts,
                           const std::function<void(const FileHeader&)>& inspect = {});

/// The header of the dump that an anchor was made from.
DumpHeader anchor_dump_header(const std::filesystem::path& path);
/// The times of a group's states.
std::vector<double> group_times(const std::filesystem::path& path, const DumpLayout& layout, std::size_t states);

/// Whether a group was predicted between anchors at the first and the last of these times, with its states at the rest.
bool fits_times(const std::vector<PredictionStep>& steps, std::span<const double> times_tg);

}  // namespace slowlight
