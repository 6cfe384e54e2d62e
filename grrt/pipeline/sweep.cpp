#include "grrt/pipeline/sweep.hpp"

#include <algorithm>

#include "grrt/render/plasma_model.hpp"

namespace slowlight {
namespace {

/// More would share little more, and each holds its open frames and its averages.
constexpr std::size_t kMostJobsInSweep = 24;

bool share_rays(const RenderConfig& a, const RenderConfig& b) {
  return a.camera == b.camera && a.plasma.sigma_cut == b.plasma.sigma_cut &&
         a.plasma.polar_cut_rad == b.plasma.polar_cut_rad;
}

bool can_join(const Sweep& sweep, const Job& job, const Simulation& simulation) {
  const std::vector<Job*> members = sweep.jobs();
  if (members.size() == kMostJobsInSweep || members[0]->timeline != job.timeline) {
    return false;
  }
  std::vector<View> views{view_of(job.config)};
  std::ranges::transform(members, std::back_inserter(views), [](const Job* member) { return view_of(member->config); });
  return electron_models(views, simulation).size() <= kMaxElectronModels;
}

}  // namespace

std::vector<Job*> Sweep::jobs() const {
  std::vector<Job*> all;
  for (const std::vector<Job*>& members : views) {
    all.insert(all.end(), members.begin(), members.end());
  }
  return all;
}

void Sweep::remove(const Job* job) {
  std::ranges::for_each(views, [&](std::vector<Job*>& members) { std::erase(members, job); });
  std::erase_if(views, [](const std::vector<Job*>& members) { return members.empty(); });
}

Scene Sweep::scene() const {
  const Job& first = *views[0][0];
  Scene scene{first.timeline, {}, first.config.memory};
  for (const std::vector<Job*>& members : views) {
    View& view = scene.views.emplace_back(view_of(members[0]->config));
    view.models.clear();
    for (const Job* job : members) {
      view.models.push_back(view_of(job->config).models[0]);
      scene.sink_host_bytes += OutputFolder::host_bytes(job->config, job->timeline.frame_count());
    }
  }
  return scene;
}

void Sweep::distribute(std::vector<Frame>& frames, const std::function<void(Job&, Frame&&)>& use) const {
  for (std::size_t view = 0; view < views.size(); ++view) {
    auto next = std::make_move_iterator(frames[view].images.begin());
    for (Job* job : views[view]) {
      const auto end = next + std::ssize(job->config.frequencies_hz);
      use(*job, {frames[view].index, {next, end}, frames[view].accretion});
      next = end;
    }
  }
}

void Sweep::distribute(const std::vector<std::vector<ErrorBudget>>& budgets) const {
  for (std::size_t view = 0; view < views.size(); ++view) {
    auto next = budgets[view].begin();
    for (Job* job : views[view]) {
      job->budgets.assign(next, next + std::ssize(job->config.frequencies_hz));
      next += std::ssize(job->budgets);
    }
  }
}

std::vector<Sweep> group_into_sweeps(std::deque<Job>& jobs, const Simulation& simulation) {
  std::vector<Sweep> sweeps;
  for (Job& job : jobs) {
    const auto found =
        std::ranges::find_if(sweeps, [&](const Sweep& sweep) { return can_join(sweep, job, simulation); });
    auto& views = (found != sweeps.end() ? *found : sweeps.emplace_back()).views;
    const auto view =
        std::ranges::find_if(views, [&](const auto& members) { return share_rays(members[0]->config, job.config); });
    (view != views.end() ? *view : views.emplace_back()).push_back(&job);
  }
  return sweeps;
}

}  // namespace slowlight
