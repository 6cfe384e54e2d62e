#include "codec/decode/archive_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/ranges.hpp"
#include "fluid/dumps/electron_field.hpp"

namespace slowlight {

ArchiveSource::ArchiveSource(const std::filesystem::path& folder, Device& device, const std::string& entropy,
                             const GivenParameters& given)
    : archive_(folder),
      catalog_{.simulation = archive_.manifest().simulation,
               .tiling = archive_.parts()[0].tiling,
               .times_tg = archive_.manifest().times_tg,
               .group_edges = archive_.manifest().anchor_states,
               .decodes_whole_groups = true,
               .stored_bytes = archive_.stored_bytes()} {
  archive_.require_one_run();
  given.apply_to(catalog_.simulation, folder);
  const Manifest& manifest = archive_.manifest();
  for (int state = 0; state < std::ssize(manifest.times_tg); ++state) {
    catalog_.digests.push_back(archive_.entry_of(archive_.file_of(state)).header_checksum);
  }
  feeds_.emplace_back(archive_, device, 0, 0);
  const std::string field = electron_field(catalog_.simulation, manifest.layout, entropy);
  if (field.empty()) {
    return;
  }
  const ChannelPlace place = find_scalar(manifest.layout, field);
  const std::vector<MeshPart>& parts = archive_.parts();
  const auto part =
      std::ranges::find_if(parts, [&](const MeshPart& each) { return std::ranges::count(each.channels, place) > 0; });
  if (part->tiling != parts[0].tiling) {
    throw InputError(fmt::format(
        "cannot take `{}` from '{}', since it was stored with ghost zones. Decode the archive, and render the dumps.",
        entropy, folder.string()));
  }
  feeds_.emplace_front(archive_, device, static_cast<int>(part - parts.begin()),
                       std::ranges::find(part->channels, place) - part->channels.begin());
}

LoadCost ArchiveSource::load_cost(std::size_t tiles) const {
  LoadCost total{0, 0};
  std::ranges::for_each(feeds_, [&](const Feed& feed) { total += feed.decoder.cost(feed.part, tiles); });
  return total;
}

void ArchiveSource::reserve(std::size_t tiles) {
  std::ranges::for_each(feeds_, [&](Feed& feed) { feed.decoder.reserve(feed.part, tiles); });
}

std::size_t ArchiveSource::estimate_bytes(const LoadRequest& request) const {
  std::vector<FileId> files = files_for(archive_, request.states);
  if (files.size() > 1) {
    files.erase(files.begin());  // mostly still in memory
  }
  return total_of(files, [&](FileId id) {
    const std::unique_ptr<UnitFile> file = archive_.open(id);
    return file->header_bytes() + 2 * file->unit_words(0, request.tiles);
  });
}

void ArchiveSource::announce(std::span<const LoadRequest> requests) {
  for (Feed& feed : feeds_) {
    feed.decoder.announce(
        transformed(requests, [&](const LoadRequest& request) { return TileRequest{request, feed.part}; }));
  }
}

void ArchiveSource::load(const LoadRequest& request, const Receiver& receive) {
  for (Feed& feed : feeds_) {
    feed.decoder.queue({request, feed.part}, [&](const DecodedTiles& decoded) {
      receive({{decoded.values + feed.channel * catalog_.tiling.tile_cells(), decoded.tile_stride, decoded.state_stride,
                static_cast<int>(decoded.count), request.states.count()},
               static_cast<int>(decoded.first_slot),
               request.states.first,
               &feed != &feeds_.back()});
    });
  }
  tiles_decoded_ += request.tiles.size();
}

void ArchiveSource::settle() {
  std::ranges::for_each(feeds_, [](Feed& feed) { feed.decoder.settle(); });
}

ReadCounts ArchiveSource::counts() const {
  return {total_of(feeds_, [](const Feed& feed) { return feed.decoder.bytes_read(); }), tiles_decoded_};
}

}  // namespace slowlight
