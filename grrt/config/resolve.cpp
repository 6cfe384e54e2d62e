#include "grrt/config/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "grrt/config/renderable.hpp"

namespace slowlight {
namespace {

/// A time typed with three decimals still counts as that of the first or last state.
constexpr double kSlackTg = 1e-3;

/// The camera's angles refer to the disc's axis, so a retrograde hole is seen from the other side. The jet that
/// approaches stays where it is on the sky.
void point_spin_away(RenderConfig& config, double spin) {
  const PresetAngles angles = std::exchange(config.preset_angles, {});
  CameraConfig& camera = config.camera;
  if (spin < 0 && angles.inclination) {
    camera.inclination_deg = 180 - camera.inclination_deg;
  }
  if (spin < 0 && angles.position_angle && camera.inclination_deg < 90) {
    camera.position_angle_deg += 180;
  }
}

/// Gas far out still turns the polarization, but changes too slowly to be worth a longer span of states.
void take_whole_grid(RenderConfig& config, const FluidCatalog& catalog) {
  config.plasma.r_max_rg =
      config.source.is_set() ? kUsualRadiusRg : std::min(catalog.simulation.outer_radius(), kMostRadiusRg);
  if (config.light == Light::kSlow && config.plasma.r_max_rg > kUsualRadiusRg && !config.frames.slow_radius_rg) {
    config.frames.slow_radius_rg = kUsualRadiusRg;
  }
}

/// A mesh that changes is rendered one dump at a time.
void require_one_mesh_in_a_frame(const RenderConfig& config, const FluidCatalog& catalog, const Timeline& timeline) {
  const auto refuse = [&](int change, std::string_view problem, std::string_view remedy) {
    throw InputError(
        fmt::format("cannot render {}: the mesh of '{}' changes in time (adaptive refinement), as between t = {:.3f} "
                    "and {:.3f} M. {}.",
                    problem, config.input.string(), catalog.times_tg[change - 1], catalog.times_tg[change], remedy));
  };
  if (timeline.light == Light::kSlow && !catalog.mesh_changes.empty()) {
    refuse(catalog.mesh_changes[0], "slow light", "Use `light: fast`, or a folder with only dumps of one mesh");
  }
  for (int frame = 0; frame < timeline.frame_count(); ++frame) {
    const auto [earlier, later] = states_around(catalog.times_tg, timeline.simulation_time_tg(frame));
    if (catalog.mesh_number(earlier) != catalog.mesh_number(later)) {
      refuse(later, fmt::format("frame {}, which lies between two dumps", frame),
             "Leave out `frames.step` and `frames.times`, for one frame of each dump");
    }
  }
}

class FramePlanner {
 public:
  FramePlanner(const RenderConfig& config, const FluidCatalog& catalog, const Timeline& timeline)
      : config_(config),
        times_(catalog.times_tg),
        timeline_(timeline),
        has_changing_mesh_(!catalog.mesh_changes.empty()),
        earliest_(times_.front() + timeline.max_delay_tg + timeline.clock_offset_tg),
        latest_(times_.back() - timeline.max_lead_tg + timeline.clock_offset_tg) {}

  /// Completes `frames` and returns their times.
  std::vector<double> plan(FramesConfig& frames) const {
    std::vector<double> result = frames.times_tg;
    const double stop = std::exchange(frames.stop_tg, std::nullopt).value_or(latest_);
    if (stop != latest_ && !covers(stop)) {
      reject(fmt::format("frames up to t = {:.3f} M", stop), stop);
    }
    if (frames.step_tg) {
      frames.start_tg = frames.start_tg.value_or(
          std::min(std::ceil(earliest_ / *frames.step_tg) * *frames.step_tg, std::max(earliest_, stop)));
      const double possible = std::floor((stop + kSlackTg - *frames.start_tg) / *frames.step_tg) + 1;
      if (!frames.count && possible > kMostFrames) {
        throw InputError(
            fmt::format("`frames.step` gives {:.3g} frames, and the limit is {}. Set a larger step, or a count.",
                        possible, kMostFrames));
      }
      frames.count = frames.count.value_or(static_cast<int>(std::max(possible, 1.0)));
      for (int frame = 0; frame < *frames.count; ++frame) {
        result.push_back(*frames.start_tg + frame * *frames.step_tg);
      }
    } else if (result.empty()) {
      result = frames.start_tg && frames.count == 1 ? std::vector{*frames.start_tg} : at_states(frames, stop);
      frames.start_tg.reset();
      frames.count.reset();
      frames.times_tg = result;
    }
    if (has_changing_mesh_ && !frames.step_tg) {
      std::ranges::for_each(result, [&](double& time) { time = snapped_to_state(time); });
      frames.times_tg = result;
    }
    for (std::size_t frame = 0; frame < result.size(); ++frame) {
      if (!covers(result[frame])) {
        reject(fmt::format("frame {} (t = {:.3f} M)", frame, result[frame]), result[frame]);
      }
    }
    return result;
  }

 private:
  bool covers(double time) const { return time >= earliest_ - kSlackTg && time <= latest_ + kSlackTg; }

  /// Times are printed, and so typed, with three decimals.
  double snapped_to_state(double time) const {
    const auto state = std::ranges::lower_bound(times_, time - timeline_.clock_offset_tg - kSlackTg);
    return state != times_.end() && *state + timeline_.clock_offset_tg <= time + kSlackTg
               ? *state + timeline_.clock_offset_tg
               : time;
  }

  /// One frame for each state.
  std::vector<double> at_states(const FramesConfig& frames, double stop) const {
    const double start = frames.start_tg.value_or(earliest_);
    if (!covers(start)) {
      reject(frames.start_tg ? fmt::format("a frame at t = {:.3f} M", start) : "any frame", start);
    }
    std::vector<double> result;
    for (const double state_time : times_) {
      const double time = state_time + timeline_.clock_offset_tg;
      if (time >= start - kSlackTg && time <= stop + kSlackTg && covers(time) &&
          std::ssize(result) < frames.count.value_or(kMostFrames)) {
        result.push_back(time);
      }
    }
    if (result.empty()) {
      result.push_back(start);
    }
    if (const int wanted = frames.count.value_or(0); std::ssize(result) < wanted) {
      throw InputError(
          fmt::format("cannot render {} frames, one for each state: only {} of the states in '{}' can be frames. {} "
                      "Lower `frames.count`, or set `frames.step`.",
                      wanted, result.size(), config_.input.string(), possible_frames()));
    }
    return result;
  }

  std::string possible_frames() const {
    return fmt::format("Frames are possible from t = {:.3f} to {:.3f} M on the {} clock.", earliest_, latest_,
                       timeline_.clock_offset_tg == 0 ? "simulation's" : "camera's");
  }

  [[noreturn]] void reject(const std::string& what, double clock_time) const {
    const double time = clock_time - timeline_.clock_offset_tg;
    const std::string need = timeline_.light == Light::kFast
                                 ? fmt::format("it needs the fluid at t = {:.3f} M", time)
                                 : fmt::format("its rays need the fluid from t = {:.3f} to {:.3f} M",
                                               time - timeline_.max_delay_tg, time + timeline_.max_lead_tg);
    const std::string remedy =
        earliest_ <= latest_ + 2 * kSlackTg
            ? possible_frames() + " Change `frames`, or add states."
            : fmt::format(
                  "No frame is possible, since each needs a span of {:.1f} M and the input has {:.1f} M. Add states, "
                  "set "
                  "`frames.slow_radius`, lower `plasma.r_max` or `frames.max_delay`, or use `light: fast`.",
                  timeline_.max_delay_tg + timeline_.max_lead_tg, times_.back() - times_.front());
    throw InputError(fmt::format("cannot render {}: {}, but '{}' covers t = {:.3f} to {:.3f} M. {}", what, need,
                                 config_.input.string(), times_.front(), times_.back(), remedy));
  }

  const RenderConfig& config_;
  const std::vector<double>& times_;
  const Timeline& timeline_;
  bool has_changing_mesh_;
  double earliest_, latest_;  ///< on the chosen clock
};

}  // namespace

double clock_offset_tg(const RenderConfig& config) {
  const double radius = config.camera.radius_rg;
  return config.frames.clock == Clock::kCamera ? radius + 4 * std::log(radius / 2) : 0;
}

Resolved resolve(RenderConfig config, const FluidCatalog& catalog) {
  require_renderable(catalog.simulation, config);
  FramesConfig& frames = config.frames;
  const double camera_radius = config.camera.radius_rg;
  config.light = config.light.value_or(catalog.moves() ? Light::kSlow : Light::kFast);
  if (config.source.is_set() && frames.times_tg.empty()) {
    frames.start_tg = frames.start_tg.value_or(std::min(frames.stop_tg.value_or(0), 0.0));
    frames.count = frames.stop_tg ? frames.count : frames.count.value_or(1);
    frames.step_tg = frames.step_tg.value_or(1);
  }
  point_spin_away(config, catalog.simulation.coordinates.spin);
  if (!config.plasma.r_max_rg) {
    take_whole_grid(config, catalog);
  }
  Timeline timeline{
      .light = *config.light,
      .edge_radius_rg = std::min(config.plasma.r_max_rg.value_or(kUsualRadiusRg), catalog.simulation.outer_radius()),
      .clock_offset_tg = clock_offset_tg(config)};
  if (timeline.light == Light::kSlow) {
    require_one_mesh_in_a_frame(config, catalog, timeline);  // before the span of its states is found too short
    if (frames.slow_radius_rg.value_or(timeline.edge_radius_rg) < timeline.edge_radius_rg) {
      timeline.slow_radius_rg = frames.slow_radius_rg;
    }
    const double radius = timeline.slow_radius_rg.value_or(timeline.edge_radius_rg);
    frames.max_delay_tg = timeline.max_delay_tg = frames.max_delay_tg.value_or(radius + 50);
    timeline.max_lead_tg = catalog.simulation.spacetime().max_lead_tg(radius, camera_radius);
  }
  timeline.clock_times_tg = FramePlanner(config, catalog, timeline).plan(frames);
  require_one_mesh_in_a_frame(config, catalog, timeline);
  return {std::move(config), std::move(timeline)};
}

}  // namespace slowlight
