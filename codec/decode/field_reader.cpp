#include "codec/decode/field_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/parallel_for.hpp"
#include "base/ranges.hpp"
#include "codec/decode/tile_decoder.hpp"

namespace slowlight {
namespace {

/// The channels of a part that must be decoded for these.
ChannelRange range_holding(const MeshPart& part, const std::vector<ChannelPlace>& wanted) {
  const auto is_wanted = [&](ChannelPlace place) { return std::ranges::count(wanted, place) > 0; };
  ChannelRange range{part.channel_count(), 0};
  for (int first = 0, group = 0; first < part.channel_count(); ++group) {
    const int count = part.kind == MeshPart::Kind::kFluid ? kPrimitiveFields[group].components : 1;
    if (std::ranges::any_of(std::span(part.channels).subspan(first, count), is_wanted)) {
      range = {std::min(range.first, first), first + count};
    }
    first += count;
  }
  return range;
}

}  // namespace

FieldReader::FieldReader(const std::filesystem::path& folder, Reporter& reporter) : archive_(folder) {
  archive_.report(reporter);
  if (manifest().layout.blocks.refined) {
    archive_.require_one_run();
    if (!simulation().mesh) {
      throw InputError(
          fmt::format("cannot read the fields of '{}': {}. Decode it.", folder.string(), simulation().obstacle));
    }
  }
  mesh_ = simulation().mesh
              ? simulation().mesh
              : std::make_shared<BlockMesh>(simulation().cells, simulation().cells, std::vector<LeafBlock>(1));
}

Index3 FieldReader::cells(Indexing indexing) const {
  const int finest = mesh_->finest_level();
  return indexing == Indexing::kListedBlocks
             ? archive_.parts()[0].tiling.cells
             : Index3{mesh_->cells_along(0, finest), mesh_->cells_along(1, finest), mesh_->cells_along(2, finest)};
}

std::vector<std::string> FieldReader::fields() const {
  std::vector<std::string> names{"rho", "u", "uvec", "B"};
  std::ranges::copy(manifest().layout.datasets(), std::back_inserter(names));
  return names;
}

std::vector<ChannelPlace> FieldReader::channels_of_field(const std::string& field) const {
  const DumpLayout& layout = manifest().layout;
  for (const auto* first = layout.primitives.data(); const PrimitiveField& primitive : kPrimitiveFields) {
    if (primitive.name == field) {
      return {first, first + primitive.components};
    }
    first += primitive.components;
  }
  const auto found = std::ranges::find(layout.fields, field, &FieldLayout::dataset);
  if (found == layout.fields.end()) {
    throw InputError(fmt::format("'{}' has no field '{}'. Choose from: {}.", archive_.folder().string(), field,
                                 fmt::join(fields(), ", ")));
  }
  std::vector<ChannelPlace> channels(found->components);
  for (int component = 0; component < found->components; ++component) {
    channels[component] = {static_cast<int>(found - layout.fields.begin()), component};
  }
  return channels;
}

Index3 FieldReader::cell_in_part(const MeshPart& part, Index3 cell, Indexing indexing) const {
  if (indexing == Indexing::kFinestGrid && mesh_->block_count() > 1) {
    const auto [block, within] = mesh_->leaf_cell(mesh_->finest_level(), cell);
    cell = {within[0], within[1], block * mesh_->block_size()[2] + within[2]};
  }
  const Index3& interior = archive_.parts()[0].block_size;
  for (int axis = 0; axis < 3 && part.kind == MeshPart::Kind::kOther; ++axis) {
    cell[axis] = cell[axis] / interior[axis] * part.block_size[axis] + manifest().layout.blocks.ghosts[axis] +
                 cell[axis] % interior[axis];
  }
  return cell;
}

std::vector<int> FieldReader::states_lacking(int field, StateRange states) const {
  std::vector<int> lacking;
  const bool holds_fluid = std::ranges::count(manifest().layout.primitives, field, &ChannelPlace::field) > 0;
  for (int state = states.first; !holds_fluid && state <= states.last;) {
    const FileId file = archive_.file_of(state);
    const StateRange held = archive_.states_in(file);
    const std::vector<StateRecord> records = archive_.records(file);
    for (; state <= std::min(held.last, states.last); ++state) {
      if (!records[state - held.first].fields[field]) {
        lacking.push_back(state);
      }
    }
  }
  return lacking;
}

void FieldReader::decode(Box& box) const {
  const Index3& first = box.first;
  const Index3 size = box.size();
  const std::vector<ChannelPlace> channels = channels_of_field(box.field);
  box.values.resize(box.states.count() * channels.size() * volume(size));
  box.lacking_states = states_lacking(channels[0].field, box.states);
  Device host;
  TileDecoder decoder(archive_, host);
  for (int index = 0; index < std::ssize(archive_.parts()); ++index) {
    const MeshPart& part = archive_.parts()[index];
    if (part.kind == MeshPart::Kind::kGhosts || std::ranges::find_first_of(channels, part.channels) == channels.end()) {
      continue;
    }
    std::vector<std::vector<std::pair<int, std::uint32_t>>> wanted(
        part.tiling.tile_count());  // cell, and its place in the box
    for (std::uint32_t at = 0; at < volume(size); ++at) {
      const auto column = static_cast<int>(at / size[2]);
      const auto [tile, cell] = part.tiling.place_of(cell_in_part(
          part, {first[0] + column / size[1], first[1] + column % size[1], first[2] + static_cast<int>(at % size[2])},
          box.indexing));
      wanted[tile].emplace_back(cell, at);
    }
    std::vector<int> tiles = all_tiles(part.tiling);
    std::erase_if(tiles, [&](int tile) { return wanted[tile].empty(); });
    decoder.queue({{box.states, tiles}, index, range_holding(part, channels)}, [&](const DecodedTiles& decoded) {
      parallel_for(decoded.count, host.threads(), [&](std::size_t slot) {
        for (std::size_t component = 0; component < channels.size(); ++component) {
          const auto channel = std::ranges::find(part.channels, channels[component]) - part.channels.begin();
          for (int state = 0; state < box.states.count() && channel < part.channel_count(); ++state) {
            const float* plane = decoded.values + slot * decoded.tile_stride + state * decoded.state_stride +
                                 channel * part.tiling.tile_cells();
            float* target = box.values.data() + (state * channels.size() + component) * volume(size);
            for (const auto& [cell, at] : wanted[tiles[decoded.first_slot + slot]]) {
              target[at] = plane[cell];
            }
          }
        }
      });
    });
    decoder.settle();
  }
}

std::shared_ptr<const FieldReader::Box> FieldReader::find_or_decode(Box wanted) const {
  std::unique_lock lock(mutex_);
  for (const std::shared_ptr<const Box>& box : kept_) {
    if (box->field == wanted.field && box->first == wanted.first && box->end == wanted.end &&
        box->indexing == wanted.indexing && box->states.first <= wanted.states.first &&
        wanted.states.last <= box->states.last) {
      return box;
    }
  }
  lock.unlock();
  // An anchor is read alone, since that is quicker, and does not need a sound GOP.
  if (const FileId file = archive_.file_of(wanted.states.first); !file.is_anchor || wanted.states.count() > 1) {
    const StateRange group = manifest().states_of(file.number);
    if (group.count() * channels_of_field(wanted.field).size() * volume(wanted.size()) <= kMostKeptValues) {
      wanted.states = group;
    }
  }
  decode(wanted);
  auto box = std::make_shared<const Box>(std::move(wanted));
  lock.lock();
  kept_.push_front(box);
  constexpr std::size_t kMostBoxes = 16;
  while (kept_.size() > kMostBoxes ||
         total_of(kept_, [](const auto& each) { return each->values.size(); }) > kMostKeptValues) {
    kept_.pop_back();
  }
  return box;
}

std::vector<float> FieldReader::read(double time_tg, const std::string& field, const Index3& first, const Index3& end,
                                     Indexing indexing) const {
  const std::vector<double>& times = manifest().times_tg;
  if (!(time_tg >= times.front() && time_tg <= times.back())) {
    throw InputError(fmt::format("'{}' covers t = {} to {} M, and not {} M. Choose a time within that.",
                                 archive_.folder().string(), times.front(), times.back(), time_tg));
  }
  for (int axis = 0; axis < 3; ++axis) {
    ensure(first[axis] >= 0 && end[axis] >= first[axis] && end[axis] <= cells(indexing)[axis],
           "a box lies outside its grid");
  }
  if (1.0 * (end[0] - first[0]) * (end[1] - first[1]) * (end[2] - first[2]) > kMostCells) {
    throw InputError(
        fmt::format("cannot read a region of over 2^30 cells from the finest grid of '{}'. Choose a smaller one, or "
                    "use `read_blocks`.",
                    archive_.folder().string()));
  }
  if (field == "u" && simulation().lacks_gamma) {
    throw InputError(fmt::format(
        "'{}' holds the pressure, and does not know the adiabatic index that gives `u`. Read `{}`, or encode with "
        "--adiabatic-index.",
        archive_.folder().string(), manifest().layout.fields[manifest().layout.primitives[1].field].dataset));
  }
  const StateRange states = states_around(times, time_tg);
  const std::shared_ptr<const Box> box = find_or_decode({field, first, end, indexing, states});
  for (const int state : box->lacking_states) {
    if (state == states.first || state == states.last) {
      throw InputError(
          fmt::format("'{}' has no '{}' at t = {} M, since its dump of t = {} M had none. Choose another time.",
                      archive_.folder().string(), field, time_tg, times[state]));
    }
  }
  const std::size_t count = box->values.size() / box->states.count();
  const float* earlier = box->values.data() + (states.first - box->states.first) * count;
  std::vector<float> values(earlier, earlier + count);
  const auto weight = static_cast<float>(
      states.count() == 1 ? 0 : (time_tg - times[states.first]) / (times[states.last] - times[states.first]));
  for (std::size_t at = 0; at < count && weight != 0; ++at) {
    values[at] = std::lerp(earlier[at], earlier[count + at], weight);
  }
  if (field == "u" && simulation().holds_pressure) {
    std::ranges::for_each(values, [&](float& value) { value *= static_cast<float>(simulation().energy_scale()); });
  }
  return values;
}

}  // namespace slowlight
