#include "fluid/refined/refined_source.hpp"

#include <algorithm>

#include "base/parallel_for.hpp"
#include "base/ranges.hpp"
#include "kernels/grid/gather_cells.hpp"
#include "kernels/platform/launch.hpp"

namespace slowlight {
namespace {

void sort_without_repeats(std::vector<int>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  values.shrink_to_fit();
}

}  // namespace

RefinedSource::RefinedSource(std::unique_ptr<FluidSource> blocks, RefinedMesh mesh, bool has_entropy, Device& device)
    : blocks_(std::move(blocks)),
      mesh_(std::move(mesh)),
      channels_(kChannels + (has_entropy ? 1 : 0)),
      device_(device),
      catalog_(blocks_->catalog()),
      stored_(device),
      part_(device),
      origins_(device) {
  catalog_.simulation = mesh_.finest();
  catalog_.tiling = default_tiling(catalog_.simulation.cells);
  stored_by_tile_.resize(catalog_.tiling.tile_count());
  parallel_for(stored_by_tile_.size(), device.threads(), [&](std::size_t tile) {
    stored_by_tile_[tile] = transformed(origins_of(static_cast<int>(tile)), &std::pair<int, int>::first);
    sort_without_repeats(stored_by_tile_[tile]);
  });
}

std::vector<std::pair<int, int>> RefinedSource::origins_of(int tile) const {
  return transformed(std::views::iota(0, catalog_.tiling.tile_cells()), [&](int cell) {
    return blocks_->catalog().tiling.place_of(mesh_.stored_cell(catalog_.tiling.cell_at(tile, cell)));
  });
}

LoadRequest RefinedSource::as_stored(const LoadRequest& request) const {
  std::vector<int> stored;
  for (const int tile : request.tiles) {
    stored.insert(stored.end(), stored_by_tile_[tile].begin(), stored_by_tile_[tile].end());
  }
  sort_without_repeats(stored);
  return {request.states, std::move(stored)};
}

std::size_t RefinedSource::most_stored_tiles(std::size_t tiles) const {
  const std::size_t most_per_tile = std::ranges::max_element(stored_by_tile_, {}, &std::vector<int>::size)->size();
  return std::min<std::size_t>(tiles * most_per_tile, blocks_->catalog().tiling.tile_count());
}

LoadCost RefinedSource::load_cost(std::size_t tiles) const {
  const Tiling& tiling = blocks_->catalog().tiling;
  const std::size_t stored = most_stored_tiles(tiles);
  std::size_t states = 1;
  for (std::size_t group = 1; group < catalog_.group_edges.size(); ++group) {
    states = std::max<std::size_t>(states, catalog_.group_edges[group] - catalog_.group_edges[group - 1] + 1);
  }
  LoadCost cost = blocks_->load_cost(stored);
  cost.device_bytes += (stored * tiling.tile_cells() + kTilesPerPart * catalog_.tiling.tile_cells()) *
                       (states * channels_ + 1) * sizeof(float);
  return cost;
}

void RefinedSource::announce(std::span<const LoadRequest> requests) {
  blocks_->announce(transformed(requests, [&](const LoadRequest& request) { return as_stored(request); }));
}

void RefinedSource::load(const LoadRequest& request, const Receiver& receive) {
  const StateRange states = request.states;
  const std::vector<int>& tiles = request.tiles;
  const LoadRequest stored_request = as_stored(request);
  const std::vector<int>& stored = stored_request.tiles;
  const int stored_cells = blocks_->catalog().tiling.tile_cells();
  const std::size_t stored_state = static_cast<std::size_t>(channels_) * stored_cells;
  const std::size_t stored_tile = stored_state * states.count();
  stored_.resize(stored.size() * stored_tile);
  blocks_->load(stored_request, [&](const LoadedPart& part) {
    float* first = stored_.data() + part.first_slot * stored_tile + (part.first_state - states.first) * stored_state;
    launch(device_, GatherCells{part.primitives, nullptr, first + (part.is_entropy ? kChannels * stored_cells : 0),
                                stored_tile, stored_state, static_cast<std::size_t>(part.primitives.tile_count),
                                part.is_entropy ? 1 : kChannels, stored_cells, stored_cells});
  });

  const int cells = catalog_.tiling.tile_cells();
  const std::size_t state_stride = static_cast<std::size_t>(channels_) * cells;
  const std::size_t tile_stride = state_stride * states.count();
  for (std::size_t first = 0; first < tiles.size(); first += kTilesPerPart) {
    const std::size_t count = std::min(kTilesPerPart, tiles.size() - first);
    std::vector<int> origins(count * cells);
    parallel_for(count, device_.threads(), [&](std::size_t slot) {
      std::ranges::transform(
          origins_of(tiles[first + slot]), &origins[slot * cells], [&](const std::pair<int, int>& origin) {
            return static_cast<int>(std::ranges::lower_bound(stored, origin.first) - stored.begin()) * stored_cells +
                   origin.second;
          });
    });
    origins_.assign(origins);
    part_.resize(count * tile_stride);
    launch(device_, GatherCells{{stored_.data(), stored_tile, stored_state, 0, states.count()},
                                origins_.data(),
                                part_.data(),
                                tile_stride,
                                state_stride,
                                count,
                                channels_,
                                stored_cells,
                                cells});
    for (int is_entropy = channels_ - kChannels; is_entropy >= 0; --is_entropy) {
      receive({{part_.data() + is_entropy * kChannels * cells, tile_stride, state_stride, static_cast<int>(count),
                states.count()},
               static_cast<int>(first),
               states.first,
               is_entropy == 1});
    }
  }
}

}  // namespace slowlight
