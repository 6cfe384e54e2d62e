#include "grrt/render/plan/memory_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/files.hpp"
#include "base/host_memory.hpp"
#include "base/ranges.hpp"

namespace slowlight {

const Batching& MemoryPlanner::batching(int batch_frames, Staging staging) const {
  const int frames = timeline_.frame_count();
  const int batch_count = (frames + batch_frames - 1) / batch_frames;
  const auto [entry, is_new] = batchings_.try_emplace({batch_count, staging});
  Batching& result = entry->second;
  if (!is_new) {
    return result;
  }
  result.merges_stages = staging == Staging::kMerged;
  if (staging == Staging::kDivided) {  // to about what any one frame needs
    result.most_stage_tiles = std::ranges::max(transformed(
        schedule_.stages({0, 0}, false), [&](const Stage& stage) { return needs_.tiles(schedule_, stage).size(); }));
  }
  const auto hold = [&](std::size_t tiles, int states) {
    const std::size_t slots = tiles + 1;  // one stands in for absent tiles
    result.window_records =
        std::max(result.window_records, slots * states * variant_set_.catalog().tiling.tile_cells());
  };
  int most_states = 1;
  for (std::int64_t batch = 0; batch < batch_count; ++batch) {
    result.batches.push_back(
        {static_cast<int>(batch * frames / batch_count), static_cast<int>((batch + 1) * frames / batch_count) - 1});
    const std::vector<Stage> stages = schedule_.stages(result.batches.back(), result.merges_stages);
    result.open_frames = std::max(result.open_frames, schedule_.open_frames(stages));
    for (const Stage& stage : needs_.divided(schedule_, stages, result.most_stage_tiles)) {
      const std::size_t tiles = needs_.tiles(schedule_, stage).size();
      hold(tiles, variant_set_.around(stage.states).places);
      result.window_tiles = std::max(result.window_tiles, tiles);
      result.loaded_tiles += tiles;
      most_states = std::max(most_states, stage.states.count());
    }
  }
  const std::size_t preview_tiles = needs_.preview_tiles(true).size();
  hold(preview_tiles, 1);
  result.window_tiles = std::max(result.window_tiles, (preview_tiles + most_states - 1) / most_states);
  return result;
}

MemoryPlan MemoryPlanner::evaluate(std::size_t band_count, const Batching& batching) const {
  MemoryPlan plan{batching, band_count};
  const LoadCost load = variant_set_.load_cost(batching.window_tiles);
  plan.device_bytes = fixed_.device_bytes + needs_.scratch_bytes() + load.device_bytes +
                      plan.window_records * fixed_.bytes_per_record + plan.open_frames * fixed_.bytes_per_open_frame;
  // With several bands, a batch's frames wait on the host for the last.
  const int waiting = band_count == 1 ? 1 : std::ranges::max(plan.batches, {}, &FrameRange::count).count();
  plan.host_bytes = fixed_.host_bytes + load.host_bytes + waiting * fixed_.bytes_per_frame;
  for (const CameraCost& camera : cameras_) {
    std::size_t ray_bytes = 0;
    std::size_t light_bytes = 0;
    for (std::size_t index = 0; index < band_count; ++index) {
      const RayBand band = camera.rays->band(index, band_count);
      ray_bytes = std::max(ray_bytes, camera.rays->device_bytes(band));
      light_bytes = std::max(light_bytes, band.count * camera.bytes_per_open_ray);
    }
    plan.device_bytes += ray_bytes + plan.open_frames * light_bytes;
    plan.host_bytes += light_bytes;
  }
  return plan;
}

std::size_t charged_bytes(const MemoryPlan& plan, const Device& device) {
  return plan.device_bytes + (device.is_cuda() ? 0 : plan.host_bytes);
}

std::size_t allowed_bytes(const MemoryAllowance& budget, std::size_t free_bytes) {
  const bool is_capped = budget.kind == MemoryBudget::Kind::kFixed && !budget.is_checked;
  return std::min(free_bytes / 10 * 9, is_capped ? budget.bytes : SIZE_MAX);
}

std::optional<MemoryShortage> find_shortage(std::size_t needed_bytes, const MemoryAllowance& budget,
                                            std::size_t free_bytes, const Device& device) {
  const std::size_t allowed = allowed_bytes(budget, free_bytes);
  if (needed_bytes <= allowed) {
    return std::nullopt;
  }
  const std::size_t needed_mib = needed_bytes / kMiB + 3;  // a process's own size differs a little from run to run
  const std::size_t usable = allowed_bytes({}, free_bytes);
  const std::string cause =
      needed_bytes <= usable
          ? fmt::format("`memory` of {} is too small: this run needs at least {} MiB. Raise it",
                        format_bytes(budget.bytes), needed_mib)
          : fmt::format(
                "this run needs at least {} MiB, but it can have only {} of what is free on the {}. Free some memory",
                needed_mib, format_bytes(usable), device.is_cuda() ? "GPU" : "host");
  return MemoryShortage(cause + ", or lower `plasma.r_max` or the pixels.", needed_bytes, allowed);
}

std::optional<MemoryPlan> MemoryPlanner::largest_batches(std::size_t band_count, std::size_t budget_bytes,
                                                         bool divides) const {
  const std::size_t host_limit = device_.is_cuda() ? fixed_.host_bytes + available_host_bytes() / 4 * 3 : budget_bytes;
  const auto attempt = [&](int batch_frames) -> std::optional<MemoryPlan> {
    for (const Staging staging : {Staging::kMerged, divides ? Staging::kDivided : Staging::kPlain}) {
      if (staging == Staging::kMerged && (divides || !variant_set_.catalog().decodes_whole_groups)) {
        continue;
      }
      MemoryPlan plan = evaluate(band_count, batching(batch_frames, staging));
      if (charged_bytes(plan, device_) <= budget_bytes && plan.host_bytes <= host_limit &&
          plan.window_records <= std::size_t{std::numeric_limits<int>::max()}) {
        return plan;
      }
    }
    return std::nullopt;
  };
  std::optional<MemoryPlan> best = attempt(timeline_.frame_count());
  for (int fits = 0, fails = timeline_.frame_count(); (fits > 0 || !best) && fails - fits > 1;) {
    const int batch_frames = (fits + fails) / 2;
    std::optional<MemoryPlan> plan = attempt(batch_frames);
    (plan ? fits : fails) = batch_frames;
    if (plan) {
      best = std::move(plan);
    }
  }
  return best;
}

/// Bands of fewer rays than this would not keep the device busy.
std::vector<std::size_t> MemoryPlanner::band_counts() const {
  const std::size_t least_rays = device_.is_cuda() ? 16384 : 1024;
  std::vector<std::size_t> counts{1};
  std::size_t rays = 0;
  for (const CameraCost& camera : cameras_) {
    rays = std::max(rays, camera.rays->all().count);
    counts[0] = std::max(counts[0], camera.rays->fewest_bands());
  }
  while (rays / (counts.back() + 1) >= least_rays) {
    counts.push_back(std::max(counts.back() + 1, counts.back() * 4 / 3));
  }
  return counts;
}

MemoryPlan MemoryPlanner::least_plan() const { return evaluate(band_counts().back(), batching(1, Staging::kPlain)); }

std::optional<MemoryPlan> MemoryPlanner::fewest_passes(std::size_t budget_bytes, bool divides) const {
  std::optional<MemoryPlan> best;
  for (const std::size_t band_count : band_counts()) {
    if (best && best->passes() <= band_count) {
      break;
    }
    std::optional<MemoryPlan> plan = largest_batches(band_count, budget_bytes, divides);
    if (plan && (!best || plan->passes() < best->passes())) {
      best = std::move(plan);
    }
  }
  return best;
}

/// Only the few stages in which rays pass the hole have many tiles, so dividing those may cost less than more passes.
std::optional<MemoryPlan> MemoryPlanner::least_loading(std::size_t budget_bytes) const {
  std::optional<MemoryPlan> whole = fewest_passes(budget_bytes, false);
  if (timeline_.light == Light::kFast || (whole && whole->passes() == 1)) {
    return whole;
  }
  std::optional<MemoryPlan> divided = fewest_passes(budget_bytes, true);
  const auto loading = [](const std::optional<MemoryPlan>& plan) {
    return plan ? plan->bands * plan->loaded_tiles : SIZE_MAX;
  };
  return loading(divided) < loading(whole) ? divided : whole;
}

/// Each pass reads the states again, so a low budget still lets a few frames and a fair band of rays share one.
/// On a large grid it settles for divided stages and narrower bands.
std::size_t MemoryPlanner::low_budget_bytes(std::size_t earlier_bytes) const {
  if (earlier_bytes > 0) {
    return std::max(earlier_bytes, charged_bytes(least_plan(), device_) / 8 * 9);
  }
  constexpr std::size_t kAmpleBytes = 1536 * kMiB;
  constexpr std::size_t kBandBytes = 384 * kMiB;
  std::size_t ray_bytes = 0;
  for (const CameraCost& camera : cameras_) {
    ray_bytes += camera.rays->device_bytes(camera.rays->all());
  }
  const std::vector<std::size_t> counts = band_counts();
  const auto bytes_for = [&](std::size_t least_bands, Staging staging) {
    const std::size_t bands = *std::min(
        std::ranges::lower_bound(counts, std::max(least_bands, ray_bytes / kBandBytes + 1)), counts.end() - 1);
    return charged_bytes(evaluate(bands, batching(timeline_.light == Light::kFast ? 1 : 16, staging)), device_);
  };
  const std::size_t roomy = bytes_for(1, Staging::kPlain);
  return roomy <= kAmpleBytes ? roomy : std::max(kAmpleBytes, bytes_for(4, Staging::kDivided));
}

MemoryPlan MemoryPlanner::plan(const MemoryAllowance& budget, std::size_t free_bytes) const {
  const std::size_t usable = allowed_bytes({}, free_bytes);
  const std::size_t asked = budget.kind == MemoryBudget::Kind::kFixed ? budget.bytes
                            : budget.kind == MemoryBudget::Kind::kLow ? low_budget_bytes(budget.first_round_bytes)
                                                                      : usable;
  std::optional<MemoryPlan> best = least_loading(std::min(asked, usable));
  const auto with_later_needs = [&](const MemoryPlan& plan) {
    // Closer rays, and those that go deeper, touch a few more tiles.
    const std::size_t later = fixed_.later_bytes + (fixed_.may_refine ? plan.device_bytes / 8 : 0);
    return charged_bytes(plan, device_) + (budget.is_checked ? 0 : later);
  };
  if (best && with_later_needs(*best) <= allowed_bytes(budget, free_bytes)) {
    return *best;
  }
  const MemoryPlan least = least_plan();
  if (const auto shortage = find_shortage(with_later_needs(least), budget, free_bytes, device_)) {
    throw MemoryShortage(*shortage);
  }
  // A checked budget is missed only by what is counted twice: the process's measured size has the source's buffers.
  best = best ? best : least_loading(charged_bytes(least, device_));
  if (!best) {
    throw InputError(fmt::format(
        "this run's smallest pass is too large, with {} on the host and {} cells of states. Free some of the host's "
        "memory, or lower `plasma.r_max` or the pixels.",
        format_bytes(least.host_bytes), least.window_records));
  }
  return *best;
}

}  // namespace slowlight
