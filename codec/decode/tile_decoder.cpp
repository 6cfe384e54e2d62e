#include "codec/decode/tile_decoder.hpp"

#include <algorithm>
#include <utility>

#include "base/host_memory.hpp"
#include "base/ranges.hpp"
#include "kernels/platform/launch.hpp"

namespace slowlight {
namespace {

int workbench_count(const Device& device) { return device.is_cuda() ? 4 : 1; }

/// One more than the threads that read. Each of those keeps up with about eight that decode.
int parcel_count(const Device& device) {
  const int threads = device.threads();
  return 1 + (device.is_cuda() ? std::min(threads, 8) : std::min(threads / 2, 1 + threads / 8));
}

}  // namespace

TileDecoder::TileDecoder(const Archive& archive, Device& device)
    : archive_(archive),
      device_(device),
      coding_(device),
      anchors_{DeviceArray<float>(device), DeviceArray<float>(device)},
      reader_(parcel_count(device), [](const Batch& batch, PackedBatch& packed) { packed.read(batch); }, device) {
  renew_workbenches();
}

/// Arrays keep their memory when they shrink, which a smaller plan has no room for.
void TileDecoder::renew_workbenches() {
  workbenches_.clear();
  std::ranges::for_each(anchors_, &DeviceArray<float>::clear);
  for (int count = 0; count < workbench_count(device_); ++count) {
    workbenches_.emplace_back(device_);
  }
}

/// A CPU's batch stays in its cache. A GPU's must have enough streams to hide their latency.
TileDecoder::BatchSizes TileDecoder::batch_sizes(int part, std::size_t most_tiles, int least_states) const {
  const Manifest& manifest = archive_.manifest();
  const int states =
      std::max(least_states, std::min(manifest.settings.gop + 1, static_cast<int>(manifest.times_tg.size())));
  const std::size_t tile_bytes = GroupStorage::bytes(1, states, archive_.parts()[part].channel_count(), kMostTileCells);
  most_tiles = std::clamp<std::size_t>(most_tiles, 1, archive_.parts()[part].tiling.tile_count());
  const std::size_t share = (most_tiles + workbenches_.size() - 1) / workbenches_.size();
  // On a GPU it is also kept to a small part of the window.
  const std::size_t bytes =
      device_.is_cuda() ? std::clamp(share * tile_bytes / 6, 32 * kMiB, 128 * kMiB) : 3 * kMiB * device_.threads();
  const std::size_t fitting = bytes / tile_bytes;
  const std::size_t tiles = std::min(std::max<std::size_t>(fitting, device_.threads()), share);
  return {tiles, std::min(tiles * std::min(states, 4), share), states};
}

/// Other parts have no more channels than the fluid where this matters, and their units are taken to be no larger.
std::size_t TileDecoder::parcel_bytes(int part, const BatchSizes& sizes) const {
  const auto most = [&](const std::vector<FileEntry>& files, std::size_t tiles) {
    std::size_t bytes = 0;
    for (const FileEntry& file : files) {
      bytes = std::max<std::size_t>(bytes, std::min(file.bytes, tiles * file.largest_fluid_unit));
    }
    return bytes;
  };
  const Manifest& manifest = archive_.manifest();
  return std::max(most(manifest.anchors, sizes.anchor_tiles),
                  2 * most(manifest.anchors, sizes.tiles) + most(manifest.groups, sizes.tiles)) +
         PackedBatch::overhead_bytes(sizes.anchor_tiles, sizes.states, archive_.parts()[part].channel_count());
}

LoadCost TileDecoder::cost(int part, std::size_t tiles) const {
  const Tiling& tiling = archive_.parts()[part].tiling;
  const int channels = archive_.parts()[part].channel_count();
  const BatchSizes sizes = batch_sizes(part, tiles);
  const std::size_t parcel = parcel_bytes(part, sizes);
  const Simulation& simulation = archive_.manifest().simulation;
  const std::size_t layers =
      simulation.mesh && !simulation.coordinates.is_cartesian() ? simulation.mesh->block_count() : 1;
  const std::size_t weights = 16 * layers * tiling.cells[0] * tiling.cells[1];
  const std::size_t open_file = sizeof(DecodingTables) + std::size_t{32} * tiling.tile_count() + weights;
  const std::size_t parcels = reader_.buffer_count();
  const std::size_t workbench =
      GroupStorage::bytes(sizes.tiles, sizes.states, channels, tiling.tile_cells()) + (device_.is_cuda() ? parcel : 0);
  const std::size_t anchors = 2 * tiles * channels * tiling.tile_cells() * sizeof(float);
  return {parcels * Parcel::host_bytes(device_.is_cuda(), parcel) + (2 * parcels + 3) * open_file,
          workbenches_.size() * workbench + anchors + 2 * weights + std::size_t{64} * tiling.tile_count()};
}

void TileDecoder::reserve(int part, std::size_t tiles) {
  settle();
  announce({});
  if (std::exchange(most_tiles_, tiles) != tiles) {
    renew_workbenches();
  }
  const MeshPart& mesh = archive_.parts()[part];
  const BatchSizes sizes = batch_sizes(part, tiles);
  for (Workbench& workbench : workbenches_) {
    workbench.storage.reserve(sizes.tiles, sizes.states, mesh.channel_count(), mesh.tiling.tile_cells());
    workbench.filters.resize(2 * sizes.anchor_tiles * mesh.channel_count());
    workbench.landing.resize(device_.is_cuda() ? parcel_bytes(part, sizes) : 0);
  }
  for (DeviceArray<float>& anchor : anchors_) {
    anchor.resize(tiles * mesh.channel_count() * mesh.tiling.tile_cells());
  }
}

std::vector<Batch> TileDecoder::batches_of(const std::shared_ptr<const OpenRequest>& request) const {
  const BatchSizes sizes = batch_sizes(request->part, most_tiles_, request->held.count());
  const std::size_t most = request->held.count() == 1 ? sizes.anchor_tiles : sizes.tiles;
  const std::size_t tiles = request->tiles.size();
  const std::size_t count = (tiles + most - 1) / most;
  return transformed(std::views::iota(std::size_t{0}, count), [&](std::size_t index) {
    return Batch{request, index * tiles / count, (index + 1) * tiles / count - index * tiles / count};
  });
}

void TileDecoder::announce(std::span<const TileRequest> requests) {
  std::size_t kept = 0;
  while (kept < std::min(announced_.size(), requests.size()) && requests[kept] == *announced_[kept]) {
    ++kept;
  }
  announced_.resize(kept);
  for (const TileRequest& request : requests.subspan(kept)) {
    const bool follows = !announced_.empty();
    announced_.push_back(
        std::make_shared<OpenRequest>(archive_, request, (follows ? announced_.back() : last_).get(), follows));
  }
  std::deque<Batch> batches;
  for (const std::shared_ptr<OpenRequest>& request : announced_) {
    std::ranges::move(batches_of(request), std::back_inserter(batches));
  }
  reader_.expect(std::move(batches));
}

void TileDecoder::check(Workbench& workbench) {
  const std::vector<FileId> files = std::exchange(workbench.unchecked, {});
  const std::span<const int> failed = workbench.verdict.values();
  for (std::size_t file = 0; file < files.size(); ++file) {
    archive_.blaming(files[file], [&] { expect_checksum(failed[file] == 0, "a stream in it does not decode"); });
  }
}

void TileDecoder::settle() {
  try {
    std::ranges::for_each(workbenches_, [&](Workbench& workbench) { check(workbench); });
  } catch (const InputError&) {
    abandon();
    throw;
  }
}

/// After a fault, so that the next request is not blamed for it.
void TileDecoder::abandon() {
  announce({});
  device_.wait();
  std::ranges::for_each(workbenches_, [](Workbench& workbench) { workbench.unchecked.clear(); });
}

void TileDecoder::queue_batch(const Batch& batch, const Receiver& receive) {
  const OpenRequest& request = *batch.request;
  const MeshPart& mesh = archive_.parts()[request.part];
  const bool has_codes = request.files.size() > kGroupFile;
  Workbench& workbench = workbenches_[batches_done_++ % workbenches_.size()];
  check(workbench);
  PackedBatch& packed = reader_.take();
  bytes_read_ += packed.words.size_bytes();
  if (batch.first_slot == 0) {
    for (const OpenRequest::File& file : request.files) {
      bytes_read_ += file.is_shared ? 0 : file.units.get()->header_bytes();
    }
  }

  const StreamHandle stream = workbench.stream.handle();
  const GroupBuffer buffer =
      workbench.storage.reserve(batch.count, request.held.count(), mesh.channel_count(), mesh.tiling.tile_cells());
  workbench.filters.resize(packed.anchors.size() * buffer.channels);
  workbench.failed.resize(kRequestFiles);
  device_.fill(workbench.failed.data(), 0, kRequestFiles * sizeof(int), stream);
  packed.parcel.send(workbench.landing, stream);
  const auto sent = [&](const auto* array) { return packed.parcel.on_device(array); };
  const AnchorPlanes anchors{buffer, sent(packed.anchors.data()), packed.anchors.size(), workbench.filters.data()};
  launch(device_,
         DecodeStreams{{sent(packed.tables[0]), sent(packed.tables[1]), sent(packed.tables[2])},
                       sent(packed.words.data()),
                       sent(packed.spans.data()),
                       sent(packed.steps),
                       has_codes ? batch.count : 0,
                       request.channels,
                       anchors,
                       workbench.failed.data(),
                       device_.is_cuda() ? 4U : 1U},
         stream);
  launch(device_, ApplyDistances{anchors}, stream);
  workbench.stream.join_main_stream();

  if (request.hands_anchor_on || request.takes_anchor_over) {
    const std::size_t tile_values = static_cast<std::size_t>(buffer.channels) * buffer.cells;
    DeviceArray<float>& later = anchors_[requests_done_ % 2];
    later.resize(request.hands_anchor_on ? request.tiles.size() * tile_values : 0);
    launch(device_,
           RelayAnchors{buffer, batch.count, sent(packed.earlier_slots), anchors_[1 - requests_done_ % 2].data(),
                        request.hands_anchor_on ? later.data() + batch.first_slot * tile_values : nullptr});
  }
  if (has_codes) {
    if (batch.first_slot == 0) {
      const FileHeader& header = request.files[kGroupFile].units.get()->header();
      coding_.assign(archive_.manifest().settings, mesh, header.parts[request.part].coding, header.steps);
    }
    for (const ChannelCoding& channel : coding_.channels()) {
      if (request.channels.contains(channel.channel)) {
        launch(device_, ApplyCodes{buffer, channel, sent(packed.tiles), batch.count});
      }
    }
  }
  receive({buffer.values + buffer.plane(0, request.states.first - request.held.first, 0), buffer.tile_stride(),
           static_cast<std::size_t>(buffer.state_stride()), batch.first_slot, batch.count});
  workbench.verdict.request(workbench.failed);  // last, since it also says when the workbench is free
  workbench.unchecked = transformed(request.files, &OpenRequest::File::id);
}

void TileDecoder::queue(const TileRequest& request, const Receiver& receive) {
  if (announced_.empty() || request != *announced_.front()) {
    announce({&request, 1});
  }
  last_ = std::move(announced_.front());
  announced_.pop_front();
  try {
    std::ranges::for_each(batches_of(last_), [&](const Batch& batch) { queue_batch(batch, receive); });
  } catch (...) {
    abandon();
    throw;
  }
  ++requests_done_;
}

void TileDecoder::decode_all(int part, StateRange states, const Receiver& receive) {
  queue({{states, all_tiles(archive_.parts()[part].tiling)}, part}, receive);
  settle();
}

void TileDecoder::decode_into(const GroupBuffer& target, int part, StateRange states) {
  decode_all(part, states, [&](const DecodedTiles& decoded) {
    for (std::size_t slot = 0; slot < decoded.count; ++slot) {
      std::copy_n(decoded.values + slot * decoded.tile_stride, states.count() * decoded.state_stride,
                  target.values + target.plane(decoded.first_slot + slot, 0, 0));
    }
  });
}

}  // namespace slowlight
