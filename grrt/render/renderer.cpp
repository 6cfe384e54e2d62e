#include "grrt/render/renderer.hpp"

#include <fmt/format.h>

#include "base/host_memory.hpp"
#include "base/text.hpp"
#include "grrt/render/frame_queue.hpp"

namespace slowlight {
namespace {

std::vector<FrameEffort> least_efforts(const Scene& scene) {
  FrameEffort effort;
  for (const View& view : scene.views) {
    effort.push_back({std::vector<int>(view.channel_count())});
  }
  std::vector<FrameEffort> efforts(scene.timeline.frame_count(), effort);
  for (std::size_t frame = 0; frame < scene.pixel_levels.size(); ++frame) {
    for (Effort& view : efforts[frame]) {
      view.pixel_level = scene.pixel_levels[frame];
      view.has_fixed_pixels = true;
    }
  }
  return efforts;
}

bool share_rays(const FrameEffort& a, const FrameEffort& b) {
  return std::ranges::equal(a, b, {}, &Effort::rays, &Effort::rays);
}

}  // namespace

Renderer::Renderer(Scene scene, FluidSource& source, Device& device)
    : scene_(std::move(scene)), source_(source), device_(device) {
  for (FrameEffort& effort : least_efforts(scene_)) {
    pending_.emplace_hint(pending_.end(), static_cast<int>(pending_.size()), std::move(effort));
  }
  plan_ = begin_round().plan();
  scene_.memory.is_checked = true;  // that plan left room for the later rounds
  if (scene_.memory.kind == MemoryBudget::Kind::kLow) {
    scene_.memory.bytes = charged_bytes(plan_, device_);
  }
}

/// Takes the first pending frame, and all that share its rays.
Round& Renderer::begin_round() {
  round_frames_.clear();
  std::vector<FrameEffort> efforts;
  std::erase_if(pending_, [&](const auto& entry) {
    const bool joins = efforts.empty() || share_rays(efforts[0], entry.second);
    if (joins) {
      round_frames_.push_back(entry.first);
      efforts.push_back(entry.second);
    }
    return joins;
  });
  Scene part = scene_;
  part.timeline = scene_.timeline.with_frames(round_frames_);
  const std::optional baseline = round_ ? std::optional(round_->baseline()) : std::nullopt;
  round_.reset();
  release_free_host_memory();
  round_ = std::make_unique<Round>(std::move(part), std::move(efforts), source_, device_, baseline);
  return *round_;
}

RenderStatistics Renderer::render(const FrameSink& sink, Reporter& reporter, const std::string& activity) {
  RenderStatistics statistics{std::vector<double>(scene_.views.size())};
  for (const View& view : scene_.views) {
    statistics.budgets.emplace_back(view.channel_count());
  }
  const FrameSink renumbering_sink = [&](std::vector<Frame>&& views) {
    std::ranges::for_each(views, [&](Frame& view) { view.index = round_frames_[view.index]; });
    sink(std::move(views));
  };
  const auto finish = [&](Round& round, const std::string& name) {
    for (auto& [frame, effort] : round.render(renumbering_sink, statistics, reporter, name)) {
      pending_[round_frames_[frame]] = std::move(effort);
    }
  };
  finish(*round_, activity);
  while (!pending_.empty()) {
    Round& round = begin_round();
    reporter.note(fmt::format("Refining: {} with {} rays{}, in at most {}", counted(round_frames_.size(), "frame"),
                              round.ray_count(),
                              scene_.views[0].camera.supersample ? "" : " (`camera.supersample: 1` gives a quick look)",
                              format_bytes(charged_bytes(round.plan(), device_))));
    finish(round, "Refining");
  }
  round_.reset();
  return statistics;
}

RenderStatistics Renderer::render_in_order(const FrameSink& sink, Reporter& reporter, const std::string& activity) {
  FrameQueue queue(sink);
  return render([&](std::vector<Frame>&& views) { queue.add(std::move(views)); }, reporter, activity);
}

}  // namespace slowlight
