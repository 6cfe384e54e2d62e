#include "grrt/pipeline/sweep.hpp"

#include <algorithm>

#include "grrt/config/config_text.hpp"
#include "grrt/render/plasma_model.hpp"

namespace slowlight {
namespace {

/// More would share little more, and each holds its open frames and its averages.
constexpr std::size_t kMostJobsInSweep = 24;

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
  Scene scene{views[0][0]->timeline};
  for (const std::vector<Job*>& members : views) {
    View& view = scene.views.emplace_back(view_of(members[0]->config));
    view.models.clear();
    for (const Job* job : members) {
      Band& band = view.models.emplace_back(view_of(job->fitted_config()).models[0]).band;
      band.points = job->band_points.empty() ? band.points : job->band_points;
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

void add_to_sweeps(std::vector<Sweep>& sweeps, Job& job, const Simulation& simulation) {
  const auto found = std::ranges::find_if(sweeps, [&](const Sweep& sweep) { return can_join(sweep, job, simulation); });
  auto& views = (found != sweeps.end() ? *found : sweeps.emplace_back()).views;
  const auto view = std::ranges::find_if(
      views, [&](const auto& members) { return first_difference(members[0]->config, job.config, kRays) == nullptr; });
  (view != views.end() ? *view : views.emplace_back()).push_back(&job);
}

}  // namespace slowlight
