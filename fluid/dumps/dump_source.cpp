#include "fluid/dumps/dump_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/host_memory.hpp"
#include "base/parallel_for.hpp"
#include "base/ranges.hpp"
#include "fluid/dumps/electron_field.hpp"

namespace slowlight {
namespace {

std::uint64_t digest_of_dump(const DumpEntry& dump) {
  std::string text = fmt::format("{}", dump.time_tg);
  const auto add = [&](const std::filesystem::path& path) {
    const FileStamp stamp = stamp_of(path).value_or(FileStamp());
    text += fmt::format(" {} {}", stamp.size, stamp.modified_ns);
  };
  add(dump.path);
  std::ranges::for_each(dump.other_files, add, &StampedFile::path);
  return checksum(bytes_of(text));
}

/// A multiple of four, so that a slab has whole tiles.
int slab_blocks(const DumpHeader& header) {
  constexpr std::size_t kSlabCells = 1 << 20;
  const std::size_t block_cells = volume(header.layout.fields[header.layout.primitives[0].field].block_size);
  const std::size_t blocks = std::max<std::size_t>(kSlabCells / block_cells / 4, 1) * 4;
  return header.reads_by_block && blocks < header.layout.blocks.block_at.size() ? static_cast<int>(blocks) : 0;
}

/// Groups about as long as those of an archive of dense dumps: 2.5 M, and at most 25 intervals.
std::vector<int> group_edges(const std::vector<double>& times_tg) {
  std::vector<int> edges{0};
  const int last = static_cast<int>(times_tg.size()) - 1;
  for (int state = 1; state <= last; ++state) {
    if (state == last || state - edges.back() == 25 || times_tg[state + 1] - times_tg[edges.back()] > 2.75) {
      edges.push_back(state);
    }
  }
  return edges;
}

}  // namespace

DumpSource::DumpSource(DumpSeries series, Device& device, const std::string& entropy)
    : series_(std::move(series)),
      device_(device),
      entropy_(electron_field(series_.first.simulation, series_.first.layout, entropy)),
      slab_blocks_(slab_blocks(series_.first)),
      layout_(wanted_of(series_.first.layout)),
      reader_(dumps_in_memory(), [this](const DumpRead& wanted, DumpInMemory& dump) { read(wanted, dump); }) {
  for (int count = 0; count < (device.is_cuda() ? 3 : 1); ++count) {
    couriers_.emplace_back(device);
  }
  catalog_.simulation = series_.first.simulation;
  catalog_.tiling = mesh_parts(series_.first.layout).front().tiling;
  for (int state = 1; state < std::ssize(series_.dumps); ++state) {
    if (!is_same_mesh(series_.dumps[state - 1].mesh, series_.dumps[state].mesh)) {
      catalog_.mesh_changes.push_back(state);
    }
  }
  mesh_number_ = is_same_mesh(series_.dumps[0].mesh, catalog_.simulation.mesh) ? 0 : -1;
  catalog_.times_tg = times_of(series_.dumps);
  for (const DumpEntry& dump : series_.dumps) {
    catalog_.time_doubt_tg = std::max(catalog_.time_doubt_tg, dump.clock ? 4 * dump.clock->rounding_tg : 0);
  }
  catalog_.group_edges = group_edges(catalog_.times_tg);
  catalog_.stored_bytes = series_.stored_bytes;
  catalog_.digests = transformed(series_.dumps, digest_of_dump);
}

void DumpSource::use_mesh(int number) {
  if (std::exchange(mesh_number_, number) == number) {
    return;
  }
  announce({});  // which ends the reads of other threads
  const DumpEntry& first = series_.dumps[number == 0 ? 0 : catalog_.mesh_changes[number - 1]];
  catalog_.simulation.mesh = first.mesh;
  with_open_dump(first, catalog_.simulation, [&](const OpenDump& opened) {
    catalog_.tiling = mesh_parts(opened.header.layout).front().tiling;
    slab_blocks_ = slab_blocks(opened.header);
    layout_ = wanted_of(opened.header.layout);
  });
}

std::vector<DumpSource::DumpRead> DumpSource::reads_of(int state, const std::vector<int>& tiles) const {
  const int slab_tiles = (slab_blocks_ > 0 ? mesh_parts(layout_).front().tiling : catalog_.tiling).tile_count();
  std::vector<DumpRead> reads;
  for (const int tile : tiles) {
    if (reads.empty() || reads.back().slab != tile / slab_tiles) {
      reads.push_back({state, tile / slab_tiles});
    }
    reads.back().tiles.push_back(tile % slab_tiles);
  }
  return reads;
}

DumpLayout DumpSource::wanted_of(const DumpLayout& layout) const {
  DumpLayout wanted = entropy_.empty()
                          ? with_fields(layout, {})
                          : with_fields(layout, {layout.fields[find_scalar(layout, entropy_).field].dataset});
  if (slab_blocks_ > 0) {
    wanted.blocks = BlockLayout::listed(slab_blocks_, layout.blocks.ghosts);
  }
  return wanted;
}

MeshPart DumpSource::loaded_part(const DumpLayout& layout) const {
  MeshPart part = mesh_parts(layout).front();
  if (!entropy_.empty()) {
    part.channels.push_back(find_scalar(layout, entropy_));
  }
  return part;
}

std::size_t DumpSource::reading_bytes() const {
  const std::size_t dump = total_of(layout_.fields, [&](const FieldLayout& field) { return layout_.bytes_of(field); });
  const std::size_t being_inflated = 2 * dump / kChannels * std::min(device_.threads(), kChannels);
  return dump + being_inflated;
}

int DumpSource::dumps_in_memory() const {
  if (!device_.is_cuda() || series_.dumps.size() == 1) {
    return 1;
  }
  return static_cast<int>(std::clamp<std::size_t>(available_host_bytes() / 4 / reading_bytes(), 1, 3));
}

LoadCost DumpSource::load_cost(std::size_t /*tiles*/) const {
  const std::size_t part = std::min<std::size_t>(catalog_.tiling.tile_count(), tiles_per_part()) * (kChannels + 1) *
                           catalog_.tiling.tile_cells() * sizeof(float);
  return {reader_.buffer_count() * reading_bytes() + couriers_.size() * Parcel::host_bytes(device_.is_cuda(), part),
          device_.is_cuda() ? couriers_.size() * part : 0};
}

std::size_t DumpSource::estimate_bytes(const LoadRequest& request) const {
  const std::size_t dump = series_.stored_bytes / series_.dumps.size();
  const std::size_t read =
      series_.first.reads_by_block ? dump * request.tiles.size() / catalog_.tiling.tile_count() : dump;
  return request.tiles.empty() ? 0 : read * std::max(request.states.count() - 1, 1);
}

void DumpSource::read(const DumpRead& wanted, DumpInMemory& dump) const {
  const int threads = reader_.buffer_count() > 1 ? (device_.threads() + 1) / 2 : device_.threads();
  DumpValues& values = dump.values;
  if (values.fields.empty()) {  // before the file is open, since that may keep other threads from opening one
    values.layout = layout_;
    values.fields.resize(values.layout.fields.size());
    parallel_for(values.fields.size(), threads, [&](std::size_t field) {
      values.fields[field].resize(values.layout.bytes_of(values.layout.fields[field]));
    });
  }
  const DumpEntry& entry = series_.dumps[wanted.state];
  blaming_dump(entry, [&] {
    // An HDF5 file that stayed open would keep other threads from opening one, but it has no slabs.
    std::optional<OpenDump> kept = std::exchange(dump.opened, std::nullopt);
    OpenDump opened =
        kept && dump.read.state == wanted.state ? std::move(*kept) : open_listed_dump(entry, catalog_.simulation);
    if (slab_blocks_ == 0) {
      read_values(opened, wanted, threads, dump);
    } else {
      const OpenDump slab{opened.reader->from_block(wanted.slab * slab_blocks_),
                          {.layout = wanted_of(opened.header.layout)}};
      if (!slab.reader) {
        throw FileFault("it is not in the format of the other dumps");
      }
      read_values(slab, wanted, threads, dump);
      dump.opened = std::move(opened);
    }
    if (digest_of_dump(entry) != catalog_.digests[wanted.state]) {
      throw FileFault("it has been rewritten since the folder was listed");
    }
  });
}

void DumpSource::read_values(const OpenDump& opened, const DumpRead& wanted, int threads, DumpInMemory& dump) const {
  DumpValues& values = dump.values;
  const DumpLayout layout = wanted_of(opened.header.layout);
  const bool reads_pages = opened.reader->reads_pages(layout.fields[0]);
  if (std::exchange(values.layout, layout) != layout || wanted.tiles != dump.read.tiles ||
      reads_pages == dump.pages.empty()) {
    dump.pages = reads_pages ? values.pages_of(loaded_part(layout), wanted.tiles) : Pages();
  }
  dump.read = wanted;
  dump.result = values.read(opened, threads, dump.pages);
}

void DumpSource::announce(std::span<const LoadRequest> requests) {
  announced_.assign(requests.begin(), requests.end());
  std::deque<DumpRead> reads;
  for (const LoadRequest& request : requests) {
    for (int state = request.states.first; state <= request.states.last; ++state) {
      for (DumpRead& read : reads_of(state, request.tiles)) {
        if (reads.empty() || !reads.back().shares_slab(read)) {
          reads.push_back(std::move(read));
        } else {  // two groups meet here
          const std::vector<int> earlier = std::exchange(reads.back().tiles, {});
          std::ranges::set_union(earlier, read.tiles, std::back_inserter(reads.back().tiles));
        }
      }
    }
  }
  if (!reads.empty() && held_ != nullptr && held_->covers(reads.front())) {
    reads.pop_front();
  }
  reader_.expect(std::move(reads));
}

void DumpSource::deliver(const DumpRead& read, int first_slot, const Receiver& receive) {
  const std::size_t primitive_values = std::size_t{kChannels} * catalog_.tiling.tile_cells();
  const std::size_t tile_values = primitive_values + (entropy_.empty() ? 0 : catalog_.tiling.tile_cells());
  const MeshPart fluid = loaded_part(held_->values.layout);
  for (std::size_t first = 0; first < read.tiles.size(); first += tiles_per_part()) {
    const std::size_t count = std::min(tiles_per_part(), read.tiles.size() - first);
    Courier& courier = couriers_[parts_sent_++ % couriers_.size()];
    courier.parcel.begin(count * tile_values * sizeof(float));
    const std::span<float> packed = courier.parcel.add<float>(count * tile_values);
    parallel_for(count, device_.threads(), [&](std::size_t slot) {
      held_->values.gather(fluid, read.tiles[first + slot], &packed[slot * tile_values]);
    });
    courier.delivered.wait();
    courier.parcel.send(courier.landing, courier.stream.handle());
    courier.stream.join_main_stream();
    const float* values = courier.parcel.on_device(packed.data());
    for (int is_entropy = entropy_.empty() ? 0 : 1; is_entropy >= 0; --is_entropy) {
      receive({{values + is_entropy * primitive_values, tile_values, tile_values, static_cast<int>(count), 1},
               first_slot + static_cast<int>(first),
               read.state,
               is_entropy == 1});
    }
    courier.delivered.record();
  }
}

void DumpSource::load(const LoadRequest& request, const Receiver& receive) {
  if (announced_.empty() || announced_.front() != request) {
    announce({&request, 1});
  }
  std::deque<LoadRequest> later = std::exchange(announced_, {});  // forgotten if this one fails
  for (int state = request.states.first; state <= request.states.last; ++state) {
    for (int first_slot = 0; const DumpRead& read : reads_of(state, request.tiles)) {
      if (held_ == nullptr || !held_->covers(read)) {
        held_ = nullptr;
        held_ = &reader_.take();
        ensure(held_->covers(read), "dumps are taken in the order of their announcement");
        counts_.bytes += held_->result.bytes;
      }
      deliver(read, first_slot, receive);
      first_slot += static_cast<int>(read.tiles.size());
    }
  }
  later.pop_front();
  announced_ = std::move(later);
  counts_.tiles += request.tiles.size();
}

}  // namespace slowlight
