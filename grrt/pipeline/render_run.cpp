#include "grrt/pipeline/render_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "base/text.hpp"
#include "grrt/pipeline/error_check.hpp"
#include "grrt/pipeline/run_report.hpp"
#include "grrt/pipeline/teamwork.hpp"
#include "grrt/products/folder/output_folder.hpp"
#include "grrt/products/movie.hpp"

namespace slowlight {
namespace {

/// Gives each model a folder of frames.
class RenderRun : public Destination {
 public:
  RenderRun(std::vector<RenderConfig> configs, const RunOptions& options, Team& team, Reporter& reporter,
            std::ostream& results)
      : options_(options),
        team_(team),
        reporter_(reporter),
        results_(results),
        folder_(configs[0].choices.empty() ? configs[0].output : configs[0].output.parent_path()),
        device_(choose_backend(configs[0].device), configs[0].threads),
        pipeline_(configs[0], Front::kRender, device_, reporter) {
    if (configs[0].movie != MovieFormat::kNone) {
      require_ffmpeg();
    }
    const bool overwrite = options.overwrite || options.dry_run;
    if (!configs[0].choices.empty()) {
      require_usable_output(folder_, configs[0].input);
      if (!overwrite) {
        configs = in_earlier_folders(folder_, std::move(configs));
      }
      survey_.emplace(folder_, configs, std::set<std::string>{"survey.csv", "report.json"}, overwrite);
    }
    for (RenderConfig& config : configs) {
      Job& job = pipeline_.add_job(resolve(std::move(config), pipeline_.catalog()));
      records_.try_emplace(&job, job.config, job.fit, pipeline_.catalog(), Front::kRender, overwrite);
    }
  }

  void run() {
    announce(describe_job(first_job(), pipeline_.catalog()));
    if (survey_) {
      announce(fmt::format("Survey:   {} in {}", counted(records_.size(), "model"),
                           counted(pipeline_.sweeps().size(), "sweep")));
    }
    // A run of one sweep needs no check, since that sweep's own plan comes before any work.
    const bool fits_flux = first_job().config.plasma.flux.is_set();
    if (survey_ || fits_flux || options_.checks_errors || team_.count > 1 || record(first_job()).has_other_frames()) {
      MemoryCheck check;
      pipeline_.plan_memory(*this, check);
      check.require_room();
    }
    if (options_.dry_run) {
      for (const Sweep& sweep : pipeline_.sweeps()) {
        announce(describe_dry_run(pipeline_.renderer(), scene_of(sweep)) +
                 (fits_flux ? ", and as much again to fit the flux" : ""));
      }
      return;
    }
    require_safe_overwrite(team_, options_.overwrite);
    team_.wait();  // each has seen the folder as it was
    claim_folder();
    if (team_.count == 1) {
      run_alone();
    } else {
      run_sweeps(team_);
      finish_alone(team_, folder_, [&] { return is_complete(); }, [&] { run_alone(); });
    }
    // A rank that failed would stop the first, which may still be at the products.
    if (!failures_.empty() && (!team_.is_connected() || team_.index == 0)) {
      throw InputError(fmt::format("{} of the {} models did not reach their flux, and are not in survey.csv:\n  {}",
                                   failures_.size(), records_.size(), fmt::join(failures_, "\n  ")));
    }
  }

  void plan_memory(const Sweep& sweep, MemoryCheck& check) override {
    check.add(scene_of(sweep), pipeline_.renderer());
    if (options_.checks_errors) {
      check.add(checking_scene(scene_of(sweep)), pipeline_.renderer());
    }
  }

  /// All the sweep's models are rendered for a frame that any lacks, since the steps of each depend on the others.
  std::optional<RenderStatistics> deliver(const Sweep& sweep, Team& team) override {
    const std::vector<Job*> jobs = sweep.jobs();
    outputs_.clear();
    for (const Job* job : jobs) {
      record(*job).claim(team_);
      if (team.count > 1) {
        write_record(team, folder_, record(*job));
      } else if (record(*job).has_other_frames()) {
        record(*job).write();
      }
      outputs_.try_emplace(job, job->fitted_config(), pipeline_.catalog(), job->timeline, record(*job).files(),
                           record(*job).is_resumed());
    }
    const auto is_missing = [&](int frame) {
      return std::ranges::any_of(outputs_, [&](const auto& output) { return !output.second.has(frame); });
    };
    Scene scene = scene_of(sweep);
    const int frames = scene.timeline.frame_count();
    if (const auto stored = frames - std::ranges::count_if(std::views::iota(0, frames), is_missing);
        stored > 0 && pipeline_.totals().frames == 0) {
      announce(fmt::format("Resuming: {} of the {} frames are there already", stored, frames));
    }
    scene.frames = frames_to_render(team, frames, is_missing);
    if (!scene.frames.empty()) {
      announce(describe_plan(pipeline_.renderer().plan(scene), device_));
    }
    for (const Job* job : jobs) {  // only now, since a plan may be refused
      if (team.count == 1) {
        record(*job).write();
      }
      outputs_.at(job).begin(team.count == 1, writer_count(sweep));
    }
    if (scene.frames.empty()) {
      return std::nullopt;
    }
    const auto store = [&](Job& job, Frame&& frame) {
      if (OutputFolder& output = outputs_.at(&job); !output.has(frame.index)) {
        output.add(std::move(frame));
      }
    };
    RenderStatistics statistics =
        pipeline_.renderer().render([&](std::vector<Frame>&& views) { sweep.distribute(views, store); }, reporter_);
    std::ranges::for_each(outputs_, [](auto& output) { output.second.wait(); });
    return statistics;
  }

  std::vector<Measures> means(const Job& job) override { return outputs_.at(&job).summarize(); }

  void give_up(const Job& job, const Team& team, const std::string& cause) override {
    if (!survey_) {
      throw UnreachableFlux(cause);
    }
    failures_.push_back(fmt::format("{}: {}", job.config.output.filename().string(), cause));
    reporter_.warn("the survey goes on without " + failures_.back());
    record(job).release();
    if (options_.overwrite && team.index == 0 && !outputs_.contains(&job)) {
      remove_model(job.config.output);
    }
  }

 private:
  const Job& first_job() { return pipeline_.jobs()[0]; }
  RunRecord& record(const Job& job) { return records_.at(&job); }

  void announce(const std::string& text) {
    if (options_.dry_run) {
      results_ << text << '\n';
    } else {
      reporter_.note(text);
    }
  }

  int writer_count(const Sweep& sweep) const {
    return OutputFolder::writer_count(sweep.jobs()[0]->config, device_, sweep.jobs().size());
  }

  Scene scene_of(const Sweep& sweep) const {
    Scene scene = sweep.scene();
    for (const Job* job : sweep.jobs()) {
      scene.sink_host_bytes += OutputFolder::host_bytes(job->config, job->timeline.frame_count(), writer_count(sweep));
    }
    return scene;
  }

  /// A survey's models are claimed a sweep at a time, since a process may hold only so many files open.
  void claim_folder() {
    if (!survey_) {
      record(first_job()).claim(team_);
      return;
    }
    std::uint64_t run_key = 0;
    std::ranges::for_each(records_, [&](const auto& each) { run_key += each.second.run_key(); });
    survey_->claim(team_, run_key);
    write_models(team_, *survey_);
  }

  void run_sweeps(Team& team) {
    for (Sweep& sweep : pipeline_.sweeps()) {
      pipeline_.run(sweep, *this, team);
      if (team.count == 1 && !sweep.views.empty()) {
        finish(sweep);
      }
      outputs_.clear();
      for (const Job* job : survey_ ? sweep.jobs() : std::vector<Job*>()) {
        record(*job).release();
      }
    }
  }

  bool is_complete() {
    const bool is_whole = std::ranges::all_of(pipeline_.sweeps(), [&](const Sweep& sweep) {
      return std::ranges::all_of(sweep.jobs(), [&](const Job* job) {
        return OutputFolder(job->fitted_config(), pipeline_.catalog(), job->timeline, record(*job).files(), true)
            .is_complete();
      });
    });
    reporter_.note(is_whole ? "All shards are done."
                            : "This shard is done. The last to end makes the light curve and the pictures.");
    return is_whole;
  }

  void finish(const Sweep& sweep) {
    if (options_.checks_errors) {
      check_errors(sweep, checking_scene(scene_of(sweep)), pipeline_.renderer(), reporter_);
    }
    if (&sweep == &pipeline_.sweeps().back() || first_job().config.memory.kind != MemoryBudget::Kind::kAuto) {
      pipeline_.renderer().forget();
    }
    for (const Job* job : sweep.jobs()) {
      outputs_.at(job).make_products(device_, reporter_);
    }
  }

  /// The team has done its work, but its other members may still be in the folder.
  void run_alone() {
    Team alone;
    run_sweeps(alone);
    if (failures_.size() == records_.size()) {
      return;
    }
    pipeline_.warn_of_errors();
    if (survey_) {
      survey_->files().publish(folder_ / "survey.csv", bytes_of(survey_table(pipeline_.jobs(), false).csv()));
    }
    results_ << (survey_ ? survey_table(pipeline_.jobs(), true).plain() : describe_light(first_job()));
    if (const RunTotals& totals = pipeline_.totals(); totals.frames > 0) {
      OwnFiles& files = survey_ ? survey_->files() : record(first_job()).files();
      files.publish(folder_ / "report.json", bytes_of(report_json(pipeline_)));
      if (const ReadCounts read = pipeline_.renderer().source().counts(); pipeline_.catalog().has_cells()) {
        results_ << fmt::format("Read:     {}; {} decoded\n", describe_reading(read.bytes, pipeline_.catalog()),
                                counted(read.tiles, "tile"));
      }
      const double seconds = pipeline_.seconds();
      results_ << describe_memory(device_)
               << fmt::format("Time:     {:.3g} s, {:.3g} s a frame, with {:.0f} samples a ray\n", seconds,
                              seconds / totals.frames, totals.samples / totals.rays);
    }
    results_ << fmt::format("Output:   {}\n", folder_.string());
  }

  const RunOptions& options_;
  Team& team_;
  Reporter& reporter_;
  std::ostream& results_;
  std::filesystem::path folder_;
  Device device_;
  Pipeline pipeline_;
  std::optional<ModelSet> survey_;
  std::map<const Job*, RunRecord> records_;
  std::map<const Job*, OutputFolder> outputs_;  ///< of the present sweep
  std::vector<std::string> failures_;           ///< of models, each with its name
};

}  // namespace

void run_render(std::vector<RenderConfig> configs, const RunOptions& options, Team& team, Reporter& reporter,
                std::ostream& results) {
  RenderRun(std::move(configs), options, team, reporter, results).run();
}

}  // namespace slowlight
