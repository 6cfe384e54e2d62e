#include "grrt/pipeline/pipeline.hpp"

#include <fmt/format.h>

#include <numeric>

#include "grrt/pipeline/band_points.hpp"
#include "grrt/pipeline/error_budget.hpp"
#include "grrt/pipeline/open_source.hpp"

namespace slowlight {

Pipeline::Pipeline(const RenderConfig& config, Front front, Device& device, Reporter& reporter)
    : reporter_(reporter), source_(open_source(config, device, reporter)), renderer_(*source_, device, config.memory) {
  warn_of_unused_keys(config, front, reporter);
  if (constexpr double kSoftestXRayHz = 2.4e16;
      std::ranges::max(config.frequencies_hz) > kSoftestXRayHz && config.source.model().has_electrons()) {
    reporter.note(fmt::format("X-ray fluxes lack Compton scattering{}, and so are lower bounds.",
                              config.plasma.bremsstrahlung ? "" : " and `plasma.bremsstrahlung`"));
  }
}

Job& Pipeline::add_job(Resolved model) {
  Job& job = jobs_.emplace_back(std::move(model.config), std::move(model.timeline));
  job.spin = catalog().simulation.coordinates.spin;
  add_to_sweeps(sweeps_, job, catalog().simulation);
  return job;
}

void Pipeline::plan_memory(Destination& destination, MemoryCheck& check) {
  for (const Sweep& sweep : sweeps_) {
    for (Scene& trial : largest_fitting_scenes(sweep.scene(), catalog())) {
      check.add(std::move(trial), renderer_);
    }
    destination.plan_memory(sweep, check);
  }
  renderer_.trust_budget();
}

void Pipeline::fit(Sweep& sweep, Destination& destination, Team& team) {
  Scene scene = sweep.scene();
  const std::vector<FitFailure> failures = fit_mass_units(scene, renderer_, team, reporter_);
  const std::vector<std::vector<Job*>> views = sweep.views;
  for (std::size_t view = 0; view < views.size(); ++view) {
    for (std::size_t model = 0; model < views[view].size(); ++model) {
      views[view][model]->fit.mass_unit_g = scene.views[view].models[model].plasma.mass_unit_g;
    }
  }
  for (const FitFailure& failure : failures) {
    destination.give_up(*views[failure.view][failure.model], team, failure.message);
    sweep.remove(views[failure.view][failure.model]);
  }
}

void Pipeline::count(const Sweep& sweep, const RenderStatistics& statistics) {
  statistics.report_bad_cells(reporter_);
  sweep.distribute(statistics.budgets);
  totals_.passes += statistics.passes;
  totals_.frames += static_cast<double>(statistics.frames * sweep.jobs().size());
  totals_.samples += std::reduce(statistics.samples.begin(), statistics.samples.end());
  totals_.rays += static_cast<double>(statistics.rays);
}

/// Returns true if it has changed the mass unit. Only a run that has rendered its target's frequency can be checked.
bool Pipeline::correct(Job& job, bool takes_corrections) const {
  const FluxTarget& target = job.fit.flux;
  const auto frequency = std::ranges::find(job.config.frequencies_hz, target.frequency_hz);
  if (target.jansky == 0 || frequency == job.config.frequencies_hz.end() ||
      !(job.config.plasma.flux.is_set() || job.fit.is_extended)) {
    return false;
  }
  const double flux_jy = job.means[frequency - job.config.frequencies_hz.begin()]["I_Jy"];
  if (std::abs(flux_jy - target.jansky) <= kFluxTolerance * target.jansky) {
    return false;
  }
  if (job.fit.is_extended) {
    reporter_.warn(fmt::format(
        "{}the mass unit of {:g} g was fitted to {:g} Jy before the run was extended, and is kept with the frames that "
        "were made then. The mean flux is now {:.4g} Jy. To fit it to all frames, pass --overwrite, with "
        "`plasma.flux` in place of any `plasma.mass_unit`.",
        job.config.choices.empty() ? "" : job.config.output.filename().string() + ": ", job.fit.mass_unit_g,
        target.jansky, flux_jy));
    return false;
  }
  if (!takes_corrections) {
    reporter_.warn(
        fmt::format("the mean flux came to {:.4g} Jy, not {:g}, and frames that were handed over cannot be "
                    "replaced. `slowlight.render` would correct them.",
                    flux_jy, target.jansky));
    return false;
  }
  job.correction.apply(job.fit, flux_jy);
  reporter_.note(fmt::format("The flux came to {:.4g} Jy, so the frames are rendered again with {:g} g.", flux_jy,
                             job.fit.mass_unit_g));
  return true;
}

void Pipeline::run(Sweep& sweep, Destination& destination, Team& team) {
  if (!sweep.views.empty()) {
    fit(sweep, destination, team);
    choose_band_points(sweep, renderer_, reporter_);
  }
  for (bool repeats = true; repeats && !sweep.views.empty();) {
    if (const std::optional<RenderStatistics> statistics = destination.deliver(sweep, team)) {
      count(sweep, *statistics);
    }
    repeats = false;
    for (Job* job : team.count == 1 ? sweep.jobs() : std::vector<Job*>()) {
      job->means = destination.means(*job);
      for (std::size_t frequency = 0; frequency < job->budgets.size(); ++frequency) {
        job->budgets[frequency].early_share = job->means[frequency]["early_share"];
      }
      try {
        repeats = correct(*job, destination.takes_corrections()) || repeats;
      } catch (const UnreachableFlux& failure) {
        destination.give_up(*job, team, failure.what());
        job->means.clear();
        job->budgets.clear();
        sweep.remove(job);
      }
    }
  }
}

void Pipeline::warn_of_errors() const {
  std::vector<ErrorBudget> budgets;
  std::ranges::for_each(jobs_,
                        [&](const Job& job) { budgets.insert(budgets.end(), job.budgets.begin(), job.budgets.end()); });
  warn_of_large_errors(budgets, jobs_[0].config, reporter_);
}

}  // namespace slowlight
