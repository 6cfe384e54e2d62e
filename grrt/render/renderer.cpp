#include "grrt/render/renderer.hpp"

#include <fmt/format.h>

#include "base/host_memory.hpp"
#include "base/text.hpp"
#include "grrt/render/frame_queue.hpp"

namespace slowlight {
namespace {

/// Reports the rounds of a mesh that changes as one activity.
class MeshByMesh : public Reporter {
 public:
  MeshByMesh(Reporter& reporter, std::size_t frames) : reporter_(reporter), frames_(frames) {}

  void begin_round(std::size_t frames_in_round, std::size_t frames_after) {
    done_ = frames_ - frames_in_round - frames_after;
    in_round_ = frames_in_round;
  }
  void progress(const std::string& activity, double done, const std::string& /*detail*/) override {
    const double frames = static_cast<double>(done_) + done * static_cast<double>(in_round_);
    reporter_.progress(activity, frames / static_cast<double>(frames_),
                       fmt::format("{:.0f} of {} frames", std::floor(frames), frames_));
  }

 private:
  Reporter& reporter_;
  std::size_t frames_, done_ = 0, in_round_ = 0;
};

}  // namespace

int Renderer::mesh_of(int frame) const {
  const FluidCatalog& catalog = source_.catalog();
  return catalog.mesh_changes.empty()
             ? 0
             : catalog.mesh_number(states_around(catalog.times_tg, scene_.timeline.simulation_time_tg(frame)).first);
}

MemoryPlan Renderer::plan(Scene scene) {
  end_round();
  scene_ = std::move(scene);
  sub_frequencies_ = SubFrequencies(scene_);
  pending_.clear();
  for (int index = 0; index < (scene_.frames.empty() ? scene_.timeline.frame_count() : std::ssize(scene_.frames));
       ++index) {
    FrameEffort& effort = pending_[scene_.frames.empty() ? index : scene_.frames[index]];
    const bool has_level = !scene_.pixel_levels.empty();
    for (const View& view : scene_.views) {
      effort.push_back({std::vector<int>(view.channel_count()), has_level ? scene_.pixel_levels[index] : 0, has_level});
    }
  }
  begin_round(memory_, std::nullopt);
  return round_->plan();
}

/// Takes the first pending frame, and all that share its rays and its mesh.
void Renderer::begin_round(const MemoryAllowance& memory, const std::optional<Round::Baseline>& baseline) {
  round_frames_.clear();
  std::vector<FrameEffort> efforts;
  mesh_ = mesh_of(pending_.begin()->first);
  source_.use_mesh(mesh_);
  resident_.window.use_grid(scene_.timeline.edge_radius_rg);
  std::erase_if(pending_, [&](const auto& entry) {
    const bool joins = efforts.empty() || (share_rays(efforts[0], entry.second) && mesh_of(entry.first) == mesh_);
    if (joins) {
      round_frames_.push_back(entry.first);
      efforts.push_back(entry.second);
    }
    return joins;
  });
  Scene part = scene_;
  part.timeline = scene_.timeline.with_frames(round_frames_);
  if (resident_.allocated_bytes() > 0) {
    try {
      round_ = std::make_unique<Round>(part, efforts, source_, device_, resident_, memory, baseline);
    } catch (const MemoryShortage&) {  // NOLINT(bugprone-empty-catch): it may fit once nothing is kept
    }
    if (round_ && round_->fits_in(0.9)) {
      return;
    }
  }
  forget();
  round_ = std::make_unique<Round>(std::move(part), std::move(efforts), source_, device_, resident_, memory, baseline);
}

/// What is kept takes at most half of the budget, so that the next round can be planned beside it.
void Renderer::end_round() {
  if (round_ && !round_->fits_in(0.5)) {
    forget();
  }
  round_.reset();
}

void Renderer::forget() {
  round_.reset();
  resident_.rays.shrink_to(0);
  resident_.window.release();
  source_.reserve(0);
  release_free_host_memory();
}

RenderStatistics Renderer::render(const FrameSink& sink, Reporter& reporter, const std::string& activity) {
  ensure(round_ != nullptr, "a scene is planned before it is rendered");
  RenderStatistics statistics{std::vector<double>(scene_.views.size())};
  for (const View& view : scene_.views) {
    statistics.budgets.emplace_back(view.channel_count());
  }
  const FrameSink renumbering_sink = [&](std::vector<Frame>&& views) {
    std::ranges::for_each(views, [&](Frame& view) { view.index = round_frames_[view.index]; });
    sub_frequencies_.average(views);
    sink(std::move(views));
  };
  // The first plan left room for the later rounds.
  const MemoryAllowance later{memory_, true, charged_bytes(round_->plan(), device_)};
  Round::Baseline baseline = round_->baseline();
  const bool changes_mesh = !source_.catalog().mesh_changes.empty();
  MeshByMesh overall(reporter, round_frames_.size() + pending_.size());
  for (std::string name = activity;; name = changes_mesh ? activity : "Refining") {
    overall.begin_round(round_frames_.size(), pending_.size());
    for (auto& [frame, effort] :
         round_->render(renumbering_sink, statistics, changes_mesh ? overall : reporter, name)) {
      pending_[round_frames_[frame]] = std::move(effort);
    }
    end_round();
    if (pending_.empty()) {
      sub_frequencies_.average(statistics.budgets);
      return statistics;
    }
    if (mesh_of(pending_.begin()->first) != mesh_) {
      begin_round(later, std::nullopt);
      baseline = round_->baseline();
      continue;
    }
    begin_round(later, baseline);
    if (changes_mesh) {  // a note for each frame would be too many
      continue;
    }
    reporter.note(fmt::format("Refining: {} with {} rays{}, in at most {}", counted(round_frames_.size(), "frame"),
                              round_->ray_count(),
                              scene_.views[0].camera.supersample ? "" : " (`camera.supersample: 1` gives a quick look)",
                              format_bytes(charged_bytes(round_->plan(), device_))));
  }
}

RenderStatistics Renderer::render_in_order(const FrameSink& sink, Reporter& reporter, const std::string& activity) {
  FrameQueue queue(sink);
  return render([&](std::vector<Frame>&& views) { queue.add(std::move(views)); }, reporter, activity);
}

}  // namespace slowlight
