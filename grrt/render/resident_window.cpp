#include "grrt/render/resident_window.hpp"

#include <algorithm>
#include <numbers>

#include "kernels/plasma/measure_flicker.hpp"
#include "kernels/platform/launch.hpp"

namespace slowlight {
namespace {

/// One axis's term of a cell's code.
int axis_code(const Tiling& tiling, int axis, int cell) {
  Index3 tile{};
  Index3 within{};
  tile[axis] = cell / tiling.tile_size[axis];
  within[axis] = cell % tiling.tile_size[axis];
  return tiling.tile_at(tile) * tiling.tile_cells() +
         (within[2] * tiling.tile_size[1] + within[1]) * tiling.tile_size[0] + within[0];
}

/// With a ghost cell at each end that repeats the edge.
std::vector<int> clamped_codes(const Tiling& tiling, int axis) {
  std::vector<int> codes;
  for (int cell = -1; cell <= tiling.cells[axis]; ++cell) {
    codes.push_back(axis_code(tiling, axis, std::clamp(cell, 0, tiling.cells[axis] - 1)));
  }
  return codes;
}

std::vector<int> periodic_codes(const Tiling& tiling, const Simulation& simulation) {
  const auto half_turn = static_cast<int>(std::floor(std::numbers::pi / simulation.step[2] + 0.25));
  std::vector<int> codes;
  for (const int shift : {0, half_turn}) {
    for (int cell = 0; cell <= tiling.cells[2]; ++cell) {
      codes.push_back(axis_code(tiling, 2, (cell + shift) % tiling.cells[2]));
    }
  }
  return codes;
}

std::vector<float> cell_geometry(const Tiling& tiling, const Simulation& simulation) {
  const int plane_cells = tiling.tile_size[0] * tiling.tile_size[1];
  const std::size_t count = static_cast<std::size_t>(tiling.tiles_along(0)) * tiling.tiles_along(1) * plane_cells;
  std::vector<float> values(CellGeometry::kQuantities * count);
  for (std::size_t place = 0; place < count; ++place) {
    const Index3 first = tiling.first_cell(static_cast<int>(place / plane_cells));
    const auto within = static_cast<int>(place % plane_cells);
    const double x1 = simulation.centre(0, std::min(first[0] + within % tiling.tile_size[0], tiling.cells[0] - 1));
    const double x2 = simulation.centre(1, std::min(first[1] + within / tiling.tile_size[0], tiling.cells[1] - 1));
    const Coordinates::Theta theta = simulation.coordinates.theta(x1, x2);
    const std::array quantities{std::exp(x1), std::sin(theta.value), std::cos(theta.value), theta.by_x1, theta.by_x2};
    for (std::size_t quantity = 0; quantity < quantities.size(); ++quantity) {
      values[quantity * count + place] = static_cast<float>(quantities[quantity]);
    }
  }
  return values;
}

}  // namespace

ResidentWindow::ResidentWindow(Device& device, FluidSource& source, const ElectronModel& electrons)
    : device_(device),
      source_(source),
      catalog_(source.catalog()),
      electrons_(electrons),
      tile_shift_(std::countr_zero(static_cast<unsigned>(catalog_.tiling.tile_cells()))),
      geometry_values_(device, cell_geometry(catalog_.tiling, catalog_.simulation)),
      geometry_{geometry_values_.data(), catalog_.tiling.tiles_along(0) * catalog_.tiling.tiles_along(1),
                catalog_.tiling.tile_size[0] * catalog_.tiling.tile_size[1],
                static_cast<float>(catalog_.simulation.coordinates.spin)},
      radial_codes_(device, clamped_codes(catalog_.tiling, 0)),
      polar_codes_(device, clamped_codes(catalog_.tiling, 1)),
      azimuthal_codes_(device, periodic_codes(catalog_.tiling, catalog_.simulation)),
      tiles_(device, catalog_.tiling.tile_count()),
      tile_offsets_(device, catalog_.tiling.tile_count()),
      times_tg_(device),
      records_(device),
      rings_(device, catalog_.tiling.cells[1]) {}

void ResidentWindow::load(StateRange states, const std::vector<int>& tiles,
                          const std::optional<FlickerModel>& flicker) {
  states_ = states;
  const std::size_t slot_records = static_cast<std::size_t>(states.count()) << tile_shift_;
  ensure((tiles.size() + 1) * slot_records <= records_.size(), "a stage outgrew the planned window");
  const auto offset = [&](std::size_t slot, int tile) {
    return static_cast<int>(slot * slot_records) - (tile << tile_shift_);
  };
  std::vector<int> offsets(tile_offsets_.size());
  for (int tile = 0; tile < std::ssize(offsets); ++tile) {
    offsets[tile] = offset(tiles.size(), tile);
  }
  for (std::size_t slot = 0; slot < tiles.size(); ++slot) {
    offsets[tiles[slot]] = offset(slot, tiles[slot]);
  }
  tile_offsets_.upload(offsets);
  tiles_.assign(tiles);
  records_.fill_bytes(0xFF, tiles.size() * slot_records, slot_records);

  std::vector<float> times(states.count() + 2);
  for (int state = states.first; state <= states.last; ++state) {
    times[state - states.first] = static_cast<float>(catalog_.times_tg[state] - catalog_.times_tg[states.first]);
  }
  times_tg_.assign(times);

  source_.load(states, tiles, [&](const LoadedPart& part) {
    CellRecord* target =
        records_.data() + part.first_slot * slot_records + ((part.first_state - states.first) << tile_shift_);
    launch(device_, DeriveCells{part.primitives, tiles_.data() + part.first_slot, target, states.count(), tile_shift_,
                                geometry_, electrons_});
    // As soon as these tiles have all their states, while they may still be in the cache.
    if (flicker && states.count() > 2 && part.first_state + part.primitives.state_count > states.last) {
      launch(device_, MeasureFlicker{records_.data() + part.first_slot * slot_records,
                                     static_cast<std::size_t>(part.primitives.tile_count), states.count(), tile_shift_,
                                     flicker->radiation, flicker->sigma_cut});
    }
  });
}

WindowView ResidentWindow::view() const {
  return {records_.data(),  tile_offsets_.data(),  radial_codes_.data(), polar_codes_.data(), azimuthal_codes_.data(),
          times_tg_.data(), catalog_.tiling.cells, tile_shift_,          states_.count()};
}

Moment<float> ResidentWindow::moment(StateRange states, double time_tg) const {
  const std::vector<double>& times = catalog_.times_tg;
  const double spacing = times[states.last] - times[states.first];
  const double weight = states.count() == 1 ? 0 : (time_tg - times[states.first]) / spacing;
  return {static_cast<float>(states.first - states_.first), static_cast<float>(weight), static_cast<float>(spacing)};
}

Accretion ResidentWindow::accretion(int shell, const Moment<float>& when) {
  launch(device_, MeasureAccretion{view(), geometry_, shell, when, rings_.data()});
  const double cell_area = catalog_.simulation.step[1] * 2 * std::numbers::pi / catalog_.simulation.cells[2];
  Accretion total;
  for (const RadialFluxes& ring : rings_.to_host()) {
    total.mass_rate -= ring.mass * cell_area;
    total.luminosity += ring.internal_energy * cell_area;
  }
  return total;
}

}  // namespace slowlight
