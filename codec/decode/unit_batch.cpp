#include "codec/decode/unit_batch.hpp"

#include <algorithm>

namespace slowlight {
namespace {

template <class Make>
auto made_on_demand(Make make) {
  return std::async(std::launch::deferred, std::move(make)).share();
}

OpenRequest::File open_on_demand(const Archive& archive, FileId id, int part, const OpenRequest* before) {
  OpenRequest::File file{id, made_on_demand([&archive, id] { return archive.open(id); })};
  if (before != nullptr) {
    if (const auto same = std::ranges::find(before->files, id, &OpenRequest::File::id); same != before->files.end()) {
      file = {id, same->units, same->tables, true};
    }
  }
  if (!file.is_shared || before->part != part) {
    file.tables = made_on_demand([units = file.units, part] {
      auto tables = std::make_unique<DecodingTables>();
      fill_decoding_tables(units.get()->header().parts[part].frequencies, *tables);
      return tables;
    });
  }
  return file;
}

}  // namespace

std::vector<FileId> files_for(const Archive& archive, StateRange states) {
  const FileId first = archive.file_of(states.first);
  if (first.is_anchor && states.count() == 1) {
    return {first};
  }
  std::vector<FileId> files{{true, first.number}, {true, first.number + 1}};
  if (archive.states_in({false, first.number}).count() > 0) {
    files.push_back({false, first.number});
  }
  return files;
}

OpenRequest::OpenRequest(const Archive& its_archive, TileRequest request, OpenRequest* before, bool is_pending)
    : TileRequest(std::move(request)), archive(its_archive), earlier_slots(tiles.size(), -1) {
  for (const FileId id : files_for(archive, states)) {
    files.push_back(open_on_demand(archive, id, part, before));
  }
  held = files.size() == 1 ? states : archive.manifest().states_of(files[0].id.number);
  if (!is_pending || before->part != part || before->held.last != held.first) {
    return;
  }
  takes_anchor_over = before->hands_anchor_on = true;
  for (std::size_t slot = 0; slot < tiles.size(); ++slot) {
    if (const auto same = std::ranges::equal_range(before->tiles, tiles[slot]); !same.empty()) {
      earlier_slots[slot] = static_cast<int>(same.begin() - before->tiles.begin());
    }
  }
}

std::size_t PackedBatch::overhead_bytes(std::size_t tiles, int states, int channels) {
  return kRequestFiles * Parcel::bytes_for<DecodingTables>(1) + 2 * Parcel::bytes_for<std::uint16_t>(kLookaheadWords) +
         Parcel::bytes_for<StreamSpan>(tiles * (channels + 2)) + Parcel::bytes_for<AnchorPlace>(2 * tiles) +
         Parcel::bytes_for<PredictionStep>(states) + 2 * Parcel::bytes_for<int>(tiles);
}

void PackedBatch::read(const Batch& batch) {
  const OpenRequest& request = *batch.request;
  const int part = request.part;
  const int channels = request.archive.parts()[part].channel_count();
  const auto batch_tiles = std::span(request.tiles).subspan(batch.first_slot, batch.count);
  const auto earlier = std::span(request.earlier_slots).subspan(batch.first_slot, batch.count);

  std::vector<std::vector<int>> tiles_of_file(request.files.size());
  std::vector<AnchorPlace> places;
  std::size_t word_count = 0;
  for (std::size_t file = 0; file < request.files.size(); ++file) {
    for (int slot = 0; slot < std::ssize(batch_tiles); ++slot) {
      if (file == kFirstAnchor && earlier[slot] >= 0) {
        continue;
      }
      tiles_of_file[file].push_back(batch_tiles[slot]);
      if (file != kGroupFile) {
        places.push_back({slot, file == kFirstAnchor ? 0 : request.held.count() - 1});
      }
    }
    word_count += request.files[file].units.get()->unit_words(part, tiles_of_file[file]);
    request.archive.blaming(request.files[file].id,
                            [&] { expect(word_count < std::size_t{1} << 31, "its units are too long"); });
  }

  const std::size_t code_streams = request.files.size() > kGroupFile ? batch.count * channels : 0;
  parcel.begin(2 * word_count + overhead_bytes(batch.count, request.held.count(), channels));
  words = parcel.add<std::uint16_t>(word_count + kLookaheadWords).first(word_count);
  spans = parcel.add<StreamSpan>(code_streams + places.size());
  anchors = parcel.add<AnchorPlace>(places.size());
  std::ranges::copy(places, anchors.begin());
  tiles = parcel.attach(batch_tiles);
  earlier_slots = parcel.attach(earlier);
  tables = {};
  steps = nullptr;

  std::uint32_t at = 0;
  std::span<StreamSpan> unfilled = spans.subspan(code_streams);
  for (std::size_t file = 0; file < request.files.size(); ++file) {
    const UnitFile& units = *request.files[file].units.get();
    if (!tiles_of_file[file].empty()) {
      tables[file] = parcel.attach<DecodingTables>({request.files[file].tables.get().get(), 1});
    }
    if (file == kGroupFile) {
      steps = parcel.attach<PredictionStep>(units.header().steps);
      unfilled = spans;
    }
    const std::size_t streams_per_unit = file == kGroupFile ? channels : 1;
    request.archive.blaming(request.files[file].id, [&] {
      units.read_units(part, tiles_of_file[file], words.data() + at);
      for (const int tile : tiles_of_file[file]) {
        const StreamSpan unit{at, at + static_cast<std::uint32_t>(units.unit_words(part, tile))};
        split_unit(words, unit, unfilled.first(streams_per_unit));
        unfilled = unfilled.subspan(streams_per_unit);
        at = unit.end;
      }
    });
  }
}

}  // namespace slowlight
