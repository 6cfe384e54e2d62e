// What a round does before it reads a state: it traces its rays, and finds the tiles and the memory that they need.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/host_memory.hpp"
#include "fluid/grid/spherical_grid.hpp"
#include "grrt/render/camera/supersampling.hpp"
#include "grrt/render/round.hpp"

namespace slowlight {
namespace {

/// Of a ray within a pixel, however the run is split: its place on the host and on the device, its share, and the
/// count of its knots.
constexpr std::size_t kBytesPerExtraRay = 2 * sizeof(SkyPoint) + sizeof(RayPattern::Share) + sizeof(std::uint16_t) + 1;

std::size_t pixel_count(const View& view) {
  return view.sample.pixels.empty() ? static_cast<std::size_t>(view.camera.width) * view.camera.height
                                    : view.sample.pixels.size();
}

/// With what the sink makes of it.
std::size_t bytes_of_a_frame(const Scene& scene) {
  std::size_t bytes = scene.sink_host_bytes;
  for (const View& view : scene.views) {
    const std::size_t planes = kLightPlanes + (view.maps_origins ? kOriginPlanes : 0);
    bytes += pixel_count(view) * view.channel_count() * (1 + scene.variants.size()) * planes * sizeof(float);
  }
  return bytes;
}

/// The most rays within pixels that `supersample: auto` may come to. A sample follows the first view's level.
std::size_t most_refined_rays(const Scene& scene, const View& view, const Simulation& simulation) {
  const View& first = scene.views[0];
  const bool refines = !view.camera.supersample &&
                       (view.sample.pixels.empty() || (first.sample.pixels.empty() && view.camera == first.camera));
  return refines ? most_extra_rays(view.camera, simulation.cells_across()) : 0;
}

}  // namespace

std::size_t ample_bytes(const Scene& scene, FluidSource& source, const Device& device) {
  const FluidCatalog& catalog = source.catalog();
  int states = 1;
  for (std::size_t edge = 1; edge < catalog.group_edges.size(); ++edge) {
    states = std::max(states, catalog.group_edges[edge] - catalog.group_edges[edge - 1] + 1);
  }
  // A block mesh also has the codes of its ghost cells, and the means of some.
  const std::size_t tiles =
      static_cast<std::size_t>(catalog.tiling.tile_count()) * (catalog.simulation.mesh ? 3 : 2) / 2;
  const std::size_t variant_count = 1 + scene.variants.size();
  const LoadCost load = VariantSet(source, scene.variants).load_cost(tiles);
  std::size_t bytes = bytes_of_a_frame(scene) + scene.leftover_bytes + load.host_bytes + load.device_bytes +
                      (tiles + 1) * catalog.tiling.tile_cells() * states * variant_count *
                          (sizeof(CellRecord) + sizeof(TemperatureRecord));
  for (const View& view : scene.views) {
    const std::size_t side = view.camera.supersample.value_or(1);
    const std::size_t extra_rays =
        side > 1 ? pixel_count(view) * side * side : most_refined_rays(scene, view, catalog.simulation);
    // The last term is for the probes, and for the smallest band.
    bytes += extra_rays * kBytesPerExtraRay + pixel_count(view) * sizeof(std::uint16_t) +
             (64 + 2 * view.channel_count() * variant_count) * kMiB;
  }
  constexpr std::size_t kMostStackBytes = 1024 * kMiB;  // on a GPU
  return resident_host_bytes() + bytes / 4 * 5 + (device.is_cuda() ? kMostStackBytes : device.threads() * kMiB);
}

Round::Round(Scene scene, std::vector<FrameEffort> efforts, FluidSource& source, Device& device, Resident& resident,
             const MemoryAllowance& memory, std::optional<Baseline> baseline)
    : scene_(std::move(scene)),
      efforts_(std::move(efforts)),
      memory_(memory),
      rays_(resident.rays),
      is_first_(!baseline),
      baseline_(baseline.value_or(Baseline{device.allocated_bytes() - resident.allocated_bytes()})),
      source_bytes_(device.allocated_bytes() - resident.allocated_bytes() - baseline_.device_bytes),
      timeline_(scene_.timeline),
      catalog_(source.catalog()),
      variant_set_(source, scene_.variants),
      device_(device),
      free_bytes_(device.free_bytes() + (device.is_cuda()
                                             ? source_bytes_ + resident.allocated_bytes() + device.stack_bytes()
                                             : resident_host_bytes())),
      schedule_(timeline_, catalog_),
      grid_patches_(device),
      grid_(SphericalGrid(catalog_.simulation).tabulate_map(timeline_.edge_radius_rg, grid_patches_)),
      electrons_(electron_models(scene_.views, catalog_.simulation)),
      radiation_(device, catalog_.simulation.gamma),
      window_(resident.window),
      view_states_(make_view_states(source)),
      needs_(make_needs(true)),
      plan_(make_plan()) {}

/// Planning traces every ray, which for a huge image takes minutes. One that cannot even be held is refused first.
void Round::require_room_for_a_frame(FluidSource& source) const {
  const std::size_t bytes = bytes_of_a_frame(scene_);
  if (bytes <= 256 * kMiB) {
    return;
  }
  if (const std::size_t room = available_host_bytes(); bytes > room) {
    throw InputError(
        fmt::format("a frame and its output take over {} on the host, but only {} is free. Lower `camera.pixels`, or "
                    "free some memory.",
                    format_bytes(bytes), format_bytes(room)));
  }
  if (memory_.kind == MemoryBudget::Kind::kFixed && !memory_.is_checked && !device_.is_cuda() &&
      bytes > memory_.bytes) {
    const std::size_t ample = ample_bytes(scene_, source, device_);
    throw MemoryShortage(fmt::format("`memory` of {} is too small: a frame and its output alone take over {}. Lower "
                                     "`camera.pixels`, or give it at least {} MiB to be sure.",
                                     format_bytes(memory_.bytes), format_bytes(bytes), ample / kMiB + 1),
                         ample, memory_.bytes);
  }
}

std::deque<ViewState> Round::make_view_states(FluidSource& source) {
  require_room_for_a_frame(source);
  const SceneContext shared{device_, catalog_, timeline_, grid_, electrons_, radiation_, rays_};
  std::deque<ViewState> view_states;
  for (std::size_t view = 0; view < scene_.views.size(); ++view) {
    view_states.emplace_back(shared, scene_.views[view], efforts_[0][view].rays(), variant_set_.variant_count());
  }
  return view_states;
}

TileNeeds Round::make_needs(bool follows_checks) {
  std::vector<RaysView> preview_rays;
  std::vector<RaysView> outer_rays;
  for (const ViewState& view_state : view_states_) {
    std::ranges::copy(view_state.check.rays(), std::back_inserter(preview_rays));
    if (view_state.outer_light) {
      outer_rays.push_back(view_state.outer_light->rays());
    }
  }
  TileNeeds needs(timeline_, catalog_, window_.grid(), grid_, preview_rays, outer_rays);
  for (const ViewState& view_state : view_states_) {
    if (follows_checks && view_state.check.follows_frames()) {
      std::ranges::for_each(view_state.check.rays(), [&](const RaysView& rays) { needs.add(grid_, rays); });
    }
  }
  return needs;
}

/// What a later round may need beyond this one, for closer rays and for the probes of finer steps.
std::size_t Round::refining_bytes(std::size_t probe_bytes) const {
  std::size_t bytes = 0;
  bool refines_steps = false;
  for (const ViewState& view_state : view_states_) {
    const std::size_t most = most_refined_rays(scene_, view_state.view, catalog_.simulation);
    bytes += (most - std::min(most, view_state.rays->pattern().points.size())) *
             (device_.is_cuda() ? sizeof(SkyPoint) : kBytesPerExtraRay);
    refines_steps = refines_steps || (view_state.view.checks_steps && view_state.view.quality == Quality::kStandard);
  }
  return bytes + (refines_steps ? probe_bytes : 0);
}

/// Under `low`, a guess that the planner has yet to improve.
std::size_t Round::budget_bytes() const {
  const std::size_t low_bytes = memory_.first_round_bytes > 0 ? memory_.first_round_bytes : 768 * kMiB;
  return std::min(free_bytes_, memory_.kind == MemoryBudget::Kind::kFixed ? memory_.bytes
                               : memory_.kind == MemoryBudget::Kind::kLow ? low_bytes
                                                                          : free_bytes_);
}

bool Round::fits_in(double share) const {
  return memory_.kind != MemoryBudget::Kind::kLow && plan_.passes() == 1 &&
         static_cast<double>(charged_bytes(plan_, device_)) <= share * static_cast<double>(budget_bytes());
}

MemoryPlan Round::make_plan() {
  // Libraries, thread stacks and the allocator grow by about this much once the work begins.
  const std::size_t slack = 10 * kMiB + device_.threads() * kMiB / 4;
  std::size_t pattern_bytes = 0;
  std::size_t stack_bytes = 0;
  std::set<const CameraRays*> distinct_rays;
  std::size_t reused_bytes = window_.allocated_bytes();  // which the plan counts as if they were new
  for (const ViewState& view_state : view_states_) {
    pattern_bytes += view_state.rays->host_bytes();
    reused_bytes += distinct_rays.insert(view_state.rays.get()).second ? view_state.rays->band_bytes() : 0;
    stack_bytes = std::max(stack_bytes, view_state.light.stack_bytes());
  }
  if (is_first_) {
    const std::size_t resident = resident_host_bytes();
    baseline_.host_bytes =
        resident - (device_.is_cuda() ? 0 : std::min(reused_bytes, resident)) + slack + scene_.sink_host_bytes;
    baseline_.pattern_bytes = pattern_bytes + slack / 4;
  }
  device_.count_stacks(stack_bytes);
  const std::size_t own_bytes = device_.allocated_bytes() - source_bytes_ - reused_bytes;
  FixedCosts fixed{own_bytes + device_.stack_bytes() + (is_first_ ? kMiB : 0),
                   baseline_.host_bytes + pattern_bytes - std::min(pattern_bytes, baseline_.pattern_bytes),
                   ResidentWindow::bytes_per_record(electrons_.size()), 0};
  const std::size_t refining = refining_bytes(own_bytes - baseline_.device_bytes);
  fixed.later_bytes = refining + scene_.leftover_bytes;
  fixed.may_refine = refining > 0;
  std::vector<CameraCost> cameras;
  std::size_t ray_bytes = 0;
  for (const ViewState& view_state : view_states_) {
    cameras.push_back({view_state.rays.get(), view_state.light.bytes_per_ray()});
    fixed.bytes_per_frame += view_state.frame_bytes();
    fixed.bytes_per_open_frame += view_state.check.bytes_per_open_frame();
    ray_bytes += view_state.rays->device_bytes(view_state.rays->all());
  }

  const std::size_t budget = budget_bytes();
  const std::size_t taken = fixed.device_bytes + (device_.is_cuda() ? 0 : fixed.host_bytes);
  const std::size_t bands = 1 + ray_bytes / std::max((budget - std::min(budget, taken)) / 2, 2 * kMiB);
  for (ViewState& view_state : view_states_) {
    const std::size_t count = std::max(bands, view_state.rays->fewest_bands());
    for (std::size_t band = 0; needs_.follows_rays() && band < count; ++band) {
      needs_.add(grid_, view_state.rays->trace(view_state.rays->band(band, count)));
    }
  }
  return MemoryPlanner(device_, variant_set_, timeline_, schedule_, cameras, needs_, fixed).plan(memory_, free_bytes_);
}

std::size_t Round::ray_count() const {
  return total_of(view_states_, [](const ViewState& view_state) { return view_state.rays->all().count; });
}

std::size_t Round::bytes_to_read() const {
  const auto bytes_of_loads = [&](const WindowLayout& window_layout, const TileSet& tiles) {
    return total_of(window_layout.loads, [&](const auto& load) {
      return load.source->estimate_bytes({load.states, window_.grid().stored_among(tiles.list())});
    });
  };
  std::size_t bytes = 0;
  for (const int state : schedule_.previewed_states()) {
    bytes += bytes_of_loads(variant_set_.input_alone({state, state}), needs_.preview_tiles(bytes == 0));
  }
  if (timeline_.light == Light::kSlow && measures_spacing()) {
    const int next = schedule_.preview_states(0)[0] + 1;
    bytes += bytes_of_loads(variant_set_.input_alone({next, next}), needs_.preview_tiles(false));
  }
  for (const FrameRange& batch : plan_.batches) {
    for (const Stage& stage :
         needs_.divided(schedule_, schedule_.stages(batch, plan_.merges_stages), plan_.most_stage_tiles)) {
      bytes += plan_.bands * bytes_of_loads(variant_set_.around(stage.states), needs_.tiles(schedule_, stage));
    }
  }
  return bytes;
}

}  // namespace slowlight
