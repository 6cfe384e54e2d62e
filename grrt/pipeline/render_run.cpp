#include "grrt/pipeline/render_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "grrt/pipeline/error_budget.hpp"
#include "grrt/pipeline/error_check.hpp"
#include "grrt/pipeline/memory_check.hpp"
#include "grrt/pipeline/open_source.hpp"
#include "grrt/pipeline/run_report.hpp"
#include "grrt/pipeline/teamwork.hpp"
#include "grrt/products/movie.hpp"
#include "grrt/render/renderer.hpp"

namespace slowlight {
namespace {

class RenderRun {
 public:
  RenderRun(std::vector<RenderConfig> configs, const RunOptions& options, Reporter& reporter, std::ostream& results)
      : options_(options),
        reporter_(reporter),
        results_(results),
        folder_(configs[0].choices.empty() ? configs[0].output : configs[0].output.parent_path()),
        device_(choose_backend(configs[0].device), configs[0].threads),
        source_(open_source(configs[0], device_, reporter)) {
    if (configs[0].movie != MovieFormat::kNone) {
      require_ffmpeg();
    }
    if (configs[0].source.model == AnalyticModel::Kind::kThinDisc &&
        std::ranges::any_of(configs, [&](const RenderConfig& config) {
          return config.black_hole.mass_msun != configs[0].black_hole.mass_msun;
        })) {
      throw InputError(
          "a survey cannot vary the mass of a thin disc, whose temperature depends on it. Run each mass by itself.");
    }
    const bool overwrite = options.overwrite || options.dry_run;
    if (!configs[0].choices.empty()) {
      require_usable_output(folder_, configs[0].input);
      if (!overwrite) {
        keep_model_folders(folder_, configs);
      }
      survey_.emplace(folder_, configs, std::set<std::string>{"survey.csv", "report.json"}, overwrite);
    }
    for (RenderConfig& config : configs) {
      jobs_.emplace_back(std::move(config), source_->catalog(), RunRecord::Kind::kRender, overwrite);
    }
    sweeps_ = group_into_sweeps(jobs_, source_->catalog().simulation);
  }

  void run(Team& team) {
    announce(describe_job(jobs_[0].config, jobs_[0].timeline, source_->catalog()));
    if (survey_) {
      announce(fmt::format("Survey:   {} in {}", counted(jobs_.size(), "model"), counted(sweeps_.size(), "sweep")));
    }
    check_memory(team);
    if (options_.dry_run) {
      std::ranges::for_each(sweeps_, [&](const Sweep& sweep) { plan(sweep); });
      return;
    }
    require_safe_overwrite(team, options_.overwrite);
    team.wait();  // each has seen the folder as it was
    claim_folder(team);
    if (team.count == 1) {
      run_alone(team);
    } else {
      run_as_member(team);
    }
    // A rank that failed would stop the first, which may still be at the products.
    if (!failures_.empty() && (!team.is_connected() || team.index == 0)) {
      throw InputError(fmt::format("{} of the {} models did not reach their flux, and are not in survey.csv:\n  {}",
                                   failures_.size(), jobs_.size(), fmt::join(failures_, "\n  ")));
    }
  }

 private:
  void announce(const std::string& text) {
    if (options_.dry_run) {
      results_ << text << '\n';
    } else {
      reporter_.note(text);
    }
  }

  /// A run of one sweep needs no check, since that sweep's own plan comes before any work.
  void check_memory(const Team& team) {
    if (!survey_ && !jobs_[0].config.plasma.flux && !options_.checks_errors && team.count == 1 &&
        !jobs_[0].record.has_other_frames()) {
      return;
    }
    MemoryCheck check;
    for (const Sweep& sweep : sweeps_) {
      check.add_flux_fit(sweep.scene(), *source_, device_);
      check.add(sweep.scene(), *source_, device_);
      if (options_.checks_errors) {
        check.add(checking_scene(sweep), *source_, device_);
      }
    }
    check.require_room();
    std::ranges::for_each(jobs_, [](Job& job) { job.config.memory.is_checked = true; });
  }

  /// A survey's models are claimed a sweep at a time, since a process may hold only so many files open.
  void claim_folder(Team& team) {
    if (!survey_) {
      jobs_[0].record.claim(team);
      return;
    }
    std::uint64_t run_key = 0;
    std::ranges::for_each(jobs_, [&](const Job& job) { run_key += job.record.run_key(); });
    survey_->claim(team, run_key);
    write_models(team, *survey_);
  }

  void release_models(const Sweep& sweep) {
    if (survey_) {
      std::ranges::for_each(sweep.jobs(), [](Job* job) { job->record.release(); });
    }
  }

  void run_as_member(Team& team) {
    for (Sweep& sweep : sweeps_) {
      fit(sweep, team);
      for (Job* job : sweep.jobs()) {
        job->record.claim(team);
        write_record(team, folder_, job->record);
      }
      render_missing_frames(sweep, team);
      release_models(sweep);
    }
    const auto is_complete = [&] {
      const bool is_whole = std::ranges::all_of(sweeps_, [](const Sweep& sweep) {
        return std::ranges::all_of(sweep.jobs(), [](Job* job) {
          job->output.take_stock(true);
          return job->output.is_complete();
        });
      });
      reporter_.note(is_whole ? "All shards are done."
                              : "This shard is done. The last to end makes the light curve and the pictures.");
      return is_whole;
    };
    finish_alone(team, folder_, is_complete, [&] { run_alone(team); });
  }

  /// `team` has done its work, but its other members may still be in the folder.
  void run_alone(const Team& team) {
    Team alone;
    for (Sweep& sweep : sweeps_) {
      fit(sweep, alone);
      std::ranges::for_each(sweep.jobs(), [&](Job* job) { job->record.claim(team); });
      do {
        render_missing_frames(sweep, alone);
      } while (correct_fluxes(sweep));
      finish(sweep);
      release_models(sweep);
    }
    report();
  }

  void plan(const Sweep& sweep) {
    const Renderer renderer(sweep.scene(), *source_, device_);
    announce(describe_dry_run(renderer, device_, source_->catalog()) +
             (jobs_[0].config.plasma.flux ? ", and as much again to fit the flux" : ""));
  }

  void fit(Sweep& sweep, Team& team) {
    if (sweep.views.empty()) {
      return;
    }
    Scene scene = sweep.scene();
    const std::vector<FitFailure> failures = fit_mass_units(scene, *source_, device_, team, reporter_);
    const std::vector<std::vector<Job*>> views = sweep.views;
    for (std::size_t view = 0; view < views.size(); ++view) {
      for (std::size_t model = 0; model < views[view].size(); ++model) {
        views[view][model]->config.plasma = scene.views[view].models[model].plasma;
      }
    }
    for (const FitFailure& failure : failures) {
      Job& job = *views[failure.view][failure.model];
      leave_out(job, sweep, failure.message);
      if (options_.overwrite && team.index == 0) {
        remove_model(job.config.output);
      }
    }
  }

  /// A survey goes on without a model that cannot reach its flux.
  void leave_out(Job& job, Sweep& sweep, const std::string& cause) {
    if (!survey_) {
      throw UnreachableFlux(cause);
    }
    failures_.push_back(fmt::format("{}: {}", job.config.output.filename().string(), cause));
    reporter_.warn("the survey goes on without " + failures_.back());
    job.record.release();
    sweep.remove(&job);
  }

  /// All the sweep's models are rendered for a frame that any lacks, since the steps of each depend on the others.
  void render_missing_frames(const Sweep& sweep, Team& team) {
    const std::vector<Job*> jobs = sweep.jobs();
    if (jobs.empty()) {
      return;
    }
    Scene scene = sweep.scene();
    for (Job* job : jobs) {
      if (job->record.has_other_frames()) {
        job->record.write();
      }
      job->output.take_stock(job->record.is_resumed());
    }
    const auto is_missing = [&](int frame) {
      return std::ranges::any_of(jobs, [&](const Job* job) { return !job->output.has(frame); });
    };
    const int frames = scene.timeline.frame_count();
    if (const auto stored = frames - std::ranges::count_if(std::views::iota(0, frames), is_missing);
        stored > 0 && totals_.frames == 0) {
      announce(fmt::format("Resuming: {} of the {} frames are there already", stored, frames));
    }
    const std::vector<int> missing = frames_to_render(team, frames, is_missing);
    std::optional<Renderer> renderer;
    if (!missing.empty()) {
      scene.timeline = scene.timeline.with_frames(missing);
      announce(describe_plan(renderer.emplace(scene, *source_, device_).plan(), device_));
    }
    for (Job* job : jobs) {  // only now, since a plan may be refused
      if (team.count == 1) {
        job->record.write();
      }
      job->output.begin(team.count == 1);
    }
    if (!renderer) {
      return;
    }
    const auto store = [&](Job& job, Frame&& frame) {
      frame.index = missing[frame.index];
      if (!job.output.has(frame.index)) {
        job.output.add(std::move(frame));
      }
    };
    const RenderStatistics statistics =
        renderer->render([&](std::vector<Frame>&& views) { sweep.distribute(views, store); }, reporter_);
    std::ranges::for_each(jobs, [](Job* job) { job->output.wait(); });
    statistics.report_bad_cells(reporter_);
    sweep.distribute(statistics.budgets);
    totals_.passes += statistics.passes;
    totals_.frames += static_cast<double>(missing.size() * jobs.size());
    totals_.samples += std::reduce(statistics.samples.begin(), statistics.samples.end());
    totals_.rays += static_cast<double>(statistics.rays);
  }

  bool correct_fluxes(Sweep& sweep) {
    bool has_changed = false;
    for (Job* job : sweep.jobs()) {
      const std::optional<double> flux_jy = fitted_flux_jy(job->config, job->output.summarize());
      try {
        if (flux_jy && job->record.has_grown_since_fit()) {
          warn_if_flux_moved(job->config.plasma, *flux_jy, reporter_);
        } else if (flux_jy && job->correction.apply(job->config.plasma, *flux_jy)) {
          announce(fmt::format("The flux came to {:.4g} Jy, so the frames are rendered again with {:g} g.", *flux_jy,
                               job->config.plasma.mass_unit_g));
          has_changed = true;
        }
      } catch (const UnreachableFlux& failure) {
        leave_out(*job, sweep, failure.what());
      }
    }
    return has_changed;
  }

  void finish(const Sweep& sweep) {
    auto errors = options_.checks_errors && !sweep.views.empty() ? check_errors(sweep, *source_, device_, reporter_)
                                                                 : std::map<const Job*, std::vector<StokesErrors>>();
    for (Job* job : sweep.jobs()) {
      const std::vector<Measures> means = mean_measures(job->output.summarize());
      job_results_.push_back({job, means, errors[job], with_early_light(job->budgets, means)});
      job->output.make_products(device_.threads(), spare_bytes(job->config, device_), reporter_);
    }
  }

  void report() {
    if (job_results_.empty()) {
      return;
    }
    const double seconds = stopwatch_.seconds();
    std::vector<ErrorBudget> budgets;
    for (const JobResult& result : job_results_) {
      budgets.insert(budgets.end(), result.budgets.begin(), result.budgets.end());
    }
    warn_of_large_errors(budgets, jobs_[0].config, reporter_);
    if (survey_) {
      std::vector<JobResult> in_order;
      in_order.reserve(jobs_.size());
      for (const Job& job : jobs_) {
        if (const auto result = std::ranges::find(job_results_, &job, &JobResult::job); result != job_results_.end()) {
          in_order.push_back(*result);
        }
      }
      survey_->files().publish(folder_ / "survey.csv", bytes_of(survey_table(in_order, false).csv()));
      results_ << survey_table(in_order, true).plain();
    } else {
      results_ << describe_light(job_results_[0]);
    }
    if (totals_.frames > 0) {
      OwnFiles& files = survey_ ? survey_->files() : jobs_[0].record.files();
      files.publish(folder_ / "report.json", bytes_of(report_json(job_results_, totals_, seconds, *source_, device_)));
      if (!source_->catalog().is_analytic()) {
        results_ << fmt::format("Read:     {}; {} decoded\n",
                                describe_reading(source_->counts().bytes, source_->catalog()),
                                counted(source_->counts().tiles, "tile"));
      }
      results_ << describe_memory(device_)
               << fmt::format("Time:     {:.3g} s, {:.3g} s a frame, with {:.0f} samples a ray\n", seconds,
                              seconds / totals_.frames, totals_.samples / totals_.rays);
    }
    results_ << fmt::format("Output:   {}\n", folder_.string());
  }

  const Stopwatch stopwatch_;
  const RunOptions& options_;
  Reporter& reporter_;
  std::ostream& results_;
  std::filesystem::path folder_;
  Device device_;
  std::unique_ptr<FluidSource> source_;
  std::optional<ModelSet> survey_;
  std::deque<Job> jobs_;
  std::vector<Sweep> sweeps_;
  std::vector<JobResult> job_results_;
  std::vector<std::string> failures_;  ///< of models, each with its name
  RunTotals totals_;
};

}  // namespace

void run_render(std::vector<RenderConfig> configs, const RunOptions& options, Team& team, Reporter& reporter,
                std::ostream& results) {
  RenderRun(std::move(configs), options, reporter, results).run(team);
}

}  // namespace slowlight
