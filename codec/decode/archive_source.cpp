#include "codec/decode/archive_source.hpp"

namespace slowlight {

ArchiveSource::ArchiveSource(const std::filesystem::path& folder, Device& device)
    : archive_(folder),
      decoder_(archive_, device),
      catalog_{archive_.manifest().simulation,
               archive_.parts()[0].tiling,
               archive_.manifest().times_tg,
               archive_.manifest().anchor_states,
               true,
               archive_.stored_bytes()} {
  const Manifest& manifest = archive_.manifest();
  require_one_level(manifest.layout, folder);
  for (int state = 0; state < std::ssize(manifest.times_tg); ++state) {
    const FileId file = archive_.file_of(state);
    catalog_.digests.push_back((file.is_anchor ? manifest.anchors : manifest.groups)[file.number].header_checksum);
  }
}

std::size_t ArchiveSource::estimate_bytes(StateRange states, std::span<const int> tiles) const {
  std::vector<FileId> files = decoder_.files_for(states);
  if (files.size() > 1) {
    files.erase(files.begin());  // mostly still in memory
  }
  std::size_t bytes = 0;
  for (const FileId id : files) {
    const std::unique_ptr<UnitFile> file = archive_.open(id);
    bytes += file->bytes_read();
    for (const int tile : tiles) {
      bytes += file->unit_bytes(0, tile);
    }
  }
  return bytes;
}

void ArchiveSource::prefetch(StateRange states, std::span<const int> tiles) { decoder_.read(0, states, tiles); }

void ArchiveSource::load(StateRange states, std::span<const int> tiles, const Receiver& receive) {
  decoder_.decode(0, states, tiles, [&](const DecodedTiles& decoded) {
    receive(
        {{decoded.values, decoded.tile_stride, decoded.state_stride, static_cast<int>(decoded.count), states.count()},
         static_cast<int>(decoded.first_slot),
         states.first});
  });
  tiles_decoded_ += tiles.size();
}

}  // namespace slowlight
