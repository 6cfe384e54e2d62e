#include "grrt/render/resident_window.hpp"

#include <algorithm>
#include <utility>

#include "base/constants.hpp"
#include "base/stopwatch.hpp"
#include "grrt/render/plan/timeline.hpp"
#include "kernels/platform/launch.hpp"

namespace slowlight {
namespace {

bool covers(const WindowRequest& resident, const WindowRequest& request) {
  return resident.layout.loads == request.layout.loads &&
         resident.variability_sigma_cut == request.variability_sigma_cut &&
         std::ranges::includes(resident.tiles, request.tiles);
}

}  // namespace

ResidentWindow::ResidentWindow(Device& device, const FluidCatalog& catalog)
    : device_(device),
      catalog_(catalog),
      tiles_(device),
      tile_offsets_(device),
      intervals_(device),
      records_(device),
      temperatures_(device),
      bad_counts_(device),
      bad_per_place_(device) {}

void ResidentWindow::use_grid(double edge_radius_rg) {
  if (!grid_ || grid_->simulation().mesh != catalog_.simulation.mesh) {
    release();
    grid_.reset();
    grid_ = std::make_unique<DeviceGrid>(device_, catalog_);
    tile_shift_ = grid_->empty_window().tile_shift;
    tiles_.resize(grid_->tile_count());
    tile_offsets_.resize(grid_->tile_count());
  }
  grid_->place_spheres(edge_radius_rg);
}

std::size_t ResidentWindow::bytes_per_record(std::size_t electron_models) {
  return sizeof(CellRecord) + (electron_models > 1 ? sizeof(TemperatureRecord) : 0);
}

void ResidentWindow::prepare(const std::vector<ElectronModel>& electrons, std::size_t records) {
  ensure(electrons.size() <= kMaxElectronModels, "too many models of the electrons share a window");
  if (electrons != electrons_ || records != records_.size()) {
    release();
    electrons_ = electrons;
    temperatures_.resize(electrons.size() > 1 ? records : 0);
    records_.resize(records);
  }
  loading_seconds_.clear();
  unsettled_.clear();
  uncounted_.clear();
  bad_cells_ = {};
}

void ResidentWindow::release() {
  contents_.reset();
  records_.clear();
  temperatures_.clear();
}

void ResidentWindow::place_tiles(const std::vector<int>& tiles, std::size_t slot_records) {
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
}

void ResidentWindow::place_times() {
  const double origin_tg = states_[0][0].time_tg;
  std::vector<VariantTimes::Interval> intervals;
  std::vector<std::size_t> firsts;
  times_.clear();
  for (const std::vector<WindowLayout::State>& states : states_) {
    firsts.push_back(intervals.size());
    const std::size_t count = std::max<std::size_t>(states.size() - 1, 1);
    for (std::size_t index = 0; index < count; ++index) {
      const WindowLayout::State& earlier = states[index];
      const WindowLayout::State later =
          states.size() > 1 ? states[index + 1] : WindowLayout::State{earlier.time_tg + 1, earlier.place};
      intervals.push_back({static_cast<float>(earlier.time_tg - origin_tg),
                           static_cast<float>(later.time_tg - origin_tg), static_cast<float>(earlier.place),
                           static_cast<float>(later.place)});
    }
    const float span_tg = intervals.back().end_tg - intervals[firsts.back()].begin_tg;
    times_.push_back({nullptr, static_cast<int>(count), static_cast<float>(count) / span_tg, times_.empty()});
  }
  intervals_.assign(intervals);
  for (std::size_t variant = 0; variant < times_.size(); ++variant) {
    times_[variant].intervals = intervals_.data() + firsts[variant];
  }
}

void ResidentWindow::fill(const WindowRequest& contents) {
  contents_.reset();
  const int places = contents.layout.places;
  const std::size_t slot_records = static_cast<std::size_t>(places) << tile_shift_;
  place_tiles(contents.tiles, slot_records);
  bad_counts_.assign(std::vector<BadCellCount>(places));
  std::array<ElectronModel, kMaxElectronModels> electrons;
  electrons.fill(electrons_.front());
  std::ranges::copy(electrons_, electrons.begin());
  const Simulation& simulation = catalog_.simulation;
  const PrimitiveForm form{static_cast<float>(simulation.energy_scale()), simulation.coordinates.has_radial_vectors(),
                           simulation.coordinates.system == CoordinateSystem::kHamr,
                           static_cast<float>(simulation.excised_radius_rg)};
  // A temperature is held in units of m_p c^2, as the entropy of electrons whose adiabatic index is 1.
  constexpr auto kPerKelvin =
      static_cast<float>(cgs::kBoltzmann / (cgs::kProtonMass * cgs::kLightSpeed * cgs::kLightSpeed));
  for (const WindowLayout::Load& load : contents.layout.loads) {
    const Stopwatch stopwatch;
    unsettled_.insert(load.source);
    load.source->load({load.states, grid_->stored_among(contents.tiles)}, [&](const LoadedPart& part) {
      const std::size_t first = part.first_slot * slot_records;
      const int first_place = load.first_place + part.first_state - load.states.first;
      if (part.is_entropy) {
        launch(device_, PlaceEntropy{part.primitives, records_.data() + first + (first_place << tile_shift_), places,
                                     tile_shift_, simulation.has_electrons_in_kelvin ? kPerKelvin : 1});
        return;
      }
      const bool varies = contents.variability_sigma_cut && load.first_place == 0 && load.states.count() > 2;
      launch(device_, DeriveCells{.source = part.primitives,
                                  .tiles = tiles_.data() + part.first_slot,
                                  .records = records_.data() + first,
                                  .temperatures = electrons_.size() > 1 ? temperatures_.data() + first : nullptr,
                                  .window_states = places,
                                  .tile_shift = tile_shift_,
                                  .geometry = grid_->geometry(),
                                  .form = form,
                                  .electrons = electrons,
                                  .variability_states = varies ? load.states.count() : 0,
                                  .first_place = first_place,
                                  .variability_sigma_cut = contents.variability_sigma_cut.value_or(1),
                                  .tiling = catalog_.tiling,
                                  .bad_cells = bad_counts_.data()});
    });
    if (contents.layout.states.size() > 1) {  // a comparison reports what each variant costs
      device_.wait();
    }
    loading_seconds_[load.source] += stopwatch.seconds();
  }
  grid_->blend({.window = view(),
                .records = records_.data(),
                .temperatures = electrons_.size() > 1 ? temperatures_.data() : nullptr,
                .states = places,
                .first_absent_place = static_cast<int>(contents.tiles.size() * slot_records)});
  count_bad_cells();  // of the load before, which the device has done by now
  bad_per_place_.request(bad_counts_);
  contents_ = contents;
}

void ResidentWindow::announce(std::span<const WindowRequest> requests) {
  std::map<FluidSource*, std::vector<LoadRequest>> by_source;
  const WindowRequest* resident = contents_ ? &*contents_ : nullptr;
  for (const WindowRequest& request : requests) {
    if (resident == nullptr || !covers(*resident, request)) {
      for (const WindowLayout::Load& load : request.layout.loads) {
        by_source[load.source].push_back({load.states, grid_->stored_among(request.tiles)});
      }
      resident = &request;
    }
  }
  for (const auto& [source, loads] : by_source) {
    source->announce(loads);
  }
}

void ResidentWindow::load(std::span<const WindowRequest> requests) {
  const WindowRequest& request = requests.front();
  announce(requests);
  states_ = request.layout.states;
  place_times();
  if (!contents_ || !covers(*contents_, request)) {
    fill(request);
  }
  uncounted_ = states_[0];
}

void ResidentWindow::count_bad_cells() {
  const std::span<const BadCellCount> counts = bad_per_place_.values();
  for (const WindowLayout::State& state : std::exchange(uncounted_, {})) {
    const BadCellCount& bad = counts[state.place];
    bad_cells_.add(state.time_tg, bad.count, catalog_.tiling.cell_at(bad.tile, bad.cell));
  }
}

void ResidentWindow::settle() {
  std::optional<WindowRequest> contents = std::exchange(contents_, std::nullopt);  // not resident if it is faulty
  std::ranges::for_each(std::exchange(unsettled_, {}), &FluidSource::settle);
  contents_ = std::move(contents);
  count_bad_cells();
}

WindowView ResidentWindow::view() const {
  WindowView window = grid_->empty_window();
  window.records = records_.data();
  window.temperatures = temperatures_.data();
  window.tile_offsets = tile_offsets_.data();
  return window;
}

std::array<Moment<float>, kMaxVariants> ResidentWindow::moments(double time_tg) const {
  std::array<Moment<float>, kMaxVariants> result{};
  for (std::size_t variant = 0; variant < states_.size(); ++variant) {
    std::vector<double> times;
    std::ranges::transform(states_[variant], std::back_inserter(times), &WindowLayout::State::time_tg);
    const StateRange pair = states_around(times, time_tg);
    const double spacing = times[pair.last] - times[pair.first];
    const double weight = pair.count() == 1 ? 0 : (time_tg - times[pair.first]) / spacing;
    result[variant] = {static_cast<float>(states_[variant][pair.first].place),
                       static_cast<float>(states_[variant][pair.last].place), static_cast<float>(weight),
                       static_cast<float>(spacing)};
  }
  return result;
}

}  // namespace slowlight
