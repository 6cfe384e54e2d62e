#include "grrt/pipeline/render_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "grrt/pipeline/input_run.hpp"
#include "grrt/pipeline/model_tables.hpp"
#include "grrt/pipeline/run_report.hpp"
#include "grrt/pipeline/teamwork.hpp"
#include "grrt/products/movie.hpp"

namespace slowlight {
namespace {

constexpr std::array kLibraryTables{"library.csv", "library.md", "library.tex"};

/// The ranges hold for one blur, which the models take.
Constraints adopt_constraints(std::vector<RenderConfig>& configs, Reporter& reporter) {
  const RenderConfig& first = configs[0];
  Constraints constraints = read_constraints(first.constraints);
  if (first.given_keys.contains("blur") && first.blur_uas != constraints.blur_uas) {
    throw InputError(
        fmt::format("`blur` is {:g} uas, but the ranges of '{}' hold for {:g} uas. Remove it, or change theirs.",
                    first.blur_uas, first.constraints, constraints.blur_uas));
  }
  double coarsest_uas = 0;
  for (RenderConfig& config : configs) {
    config.blur_uas = constraints.blur_uas;
    coarsest_uas = std::max(coarsest_uas, config.camera.fov_rg * config.black_hole.uas_per_rg() / config.camera.width);
  }
  if (coarsest_uas > 2.001) {
    reporter.warn(fmt::format(
        "pixels of {:.3g} uas do not resolve the photon ring, whose polarization can change a verdict. Score at 1 uas.",
        coarsest_uas));
  }
  return constraints;
}

/// Runs the models of each input in turn, and makes the tables of all.
class RenderRun {
 public:
  RenderRun(std::vector<RenderConfig> configs, const RunOptions& options, Team& team, Reporter& reporter,
            std::ostream& results)
      : context_{options,
                 team,
                 reporter,
                 results,
                 configs[0].choices.empty() ? configs[0].output : configs[0].output.parent_path(),
                 !configs[0].choices.empty(),
                 Device(choose_backend(configs[0].device), configs[0].threads)} {
    if (configs[0].movie != MovieFormat::kNone) {
      require_ffmpeg();
    }
    std::set<std::string> tables{"survey.csv", "report.json"};
    if (!configs[0].constraints.empty()) {
      context_.constraints = adopt_constraints(configs, reporter);
      tables.insert(kLibraryTables.begin(), kLibraryTables.end());
    }
    if (const bool overwrite = options.overwrite || options.dry_run; context_.is_survey) {
      std::ranges::for_each(configs,
                            [&](const RenderConfig& each) { require_usable_output(context_.folder, each.input); });
      if (!overwrite) {
        configs = in_earlier_folders(context_.folder, std::move(configs));
      }
      survey_.emplace(context_.folder, configs, tables, overwrite);
    }
    while (!configs.empty()) {
      const RenderConfig first = configs[0];
      const auto others =
          std::ranges::stable_partition(configs, [&](const RenderConfig& each) { return share_source(first, each); });
      inputs_.emplace_back(std::vector(configs.begin(), others.begin()), context_);
      configs.erase(configs.begin(), others.begin());
    }
  }

  void run() {
    for_each_input(&InputRun::plan);
    if (context_.options.dry_run) {
      return;
    }
    Team& team = context_.team;
    require_safe_overwrite(team, context_.options.overwrite);
    team.wait();  // each has seen the folder as it was
    claim_folder();
    if (team.count == 1) {
      run_alone();
    } else {
      for_each_input([&](InputRun& input) { input.run_sweeps(team); });
      finish_alone(team, context_.folder, [&] { return is_complete(); }, [&] { run_alone(); });
    }
    // A rank that failed would stop the first, which may still be at the products.
    if (const std::vector<std::string>& failures = context_.failures;
        !failures.empty() && (!team.is_connected() || team.index == 0)) {
      throw InputError(fmt::format("{} of the {} models did not reach their flux, and are not in survey.csv:\n  {}",
                                   failures.size(), account().jobs.size(), fmt::join(failures, "\n  ")));
    }
  }

 private:
  /// Only one input at a time holds rays and states.
  void for_each_input(const std::function<void(InputRun&)>& action) {
    for (InputRun& input : inputs_) {
      action(input);
      if (inputs_.size() > 1) {
        input.pipeline().renderer().forget();
      }
    }
  }

  RunAccount account() {
    return RunAccount(transformed(inputs_, [](InputRun& input) { return &input.pipeline(); }));
  }

  /// A survey's models are claimed a sweep at a time, since a process may hold only so many files open.
  void claim_folder() {
    if (!survey_) {
      inputs_[0].first_record().claim(context_.team);
      return;
    }
    survey_->claim(context_.team, total_of(inputs_, &InputRun::run_key));
    write_models(context_.team, *survey_);
  }

  bool is_complete() {
    const bool is_whole = std::ranges::all_of(inputs_, &InputRun::is_complete);
    context_.reporter.note(is_whole ? "All shards are done."
                                    : "This shard is done. The last to end makes the light curve and the pictures.");
    return is_whole;
  }

  OwnFiles& files() { return survey_ ? survey_->files() : inputs_[0].first_record().files(); }
  void publish(const char* name, const std::string& text) { files().publish(context_.folder / name, bytes_of(text)); }

  /// Without constraints, those of an earlier run go, since its measures have been replaced.
  void report_verdicts(Jobs jobs) {
    if (!context_.constraints) {
      for (const char* name : kLibraryTables) {
        if (files().is_ours(context_.folder / name)) {
          std::filesystem::remove(context_.folder / name);
        }
      }
      return;
    }
    const Constraints& constraints = *context_.constraints;
    const Table for_paper = library_table(jobs, constraints, LibraryForm::kCells);
    publish("library.csv", library_table(jobs, constraints, LibraryForm::kColumns).csv());
    publish("library.md", fmt::format("{}\n{}\n", for_paper.markdown(), library_caption(constraints)));
    publish("library.tex", fmt::format("{}% {}\n", for_paper.latex(), library_caption(constraints)));
    context_.results << "\n" << library_table(jobs, constraints, LibraryForm::kVerdicts).plain();
    std::vector<std::string_view> missing;
    for (std::size_t range = 0; range < constraints.ranges.size(); ++range) {
      if (std::ranges::any_of(jobs, [&](const Job* job) {
            return job->verdict && job->verdict->scores[range].outcome == Score::Outcome::kNotMeasured;
          })) {
        missing.emplace_back(constraints.ranges[range].name);
      }
    }
    context_.results << (missing.empty() ? "\n" : fmt::format("Not measured: {}\n\n", fmt::join(missing, ", ")));
  }

  /// The team has done its work, but its other members may still be in the folder.
  void run_alone() {
    Team alone;
    for_each_input([&](InputRun& input) { input.run_sweeps(alone); });
    const RunAccount done = account();
    if (context_.failures.size() == done.jobs.size()) {
      report_verdicts(done.jobs);
      return;
    }
    std::ranges::for_each(inputs_, [](InputRun& input) { input.pipeline().warn_of_errors(); });
    if (survey_) {
      publish("survey.csv", survey_table(done.jobs, false).csv());
    }
    std::ostream& results = context_.results;
    results << (survey_ ? survey_table(done.jobs, true).plain() : describe_light(*done.jobs[0]));
    report_verdicts(done.jobs);
    if (const RunTotals& totals = done.totals; totals.frames > 0) {
      publish("report.json", report_json(done, context_.device));
      if (inputs_[0].pipeline().catalog().has_cells()) {
        results << fmt::format("Read:     {}; {} decoded\n", describe_reading(done.read.bytes, done.input_bytes),
                               counted(done.read.tiles, "tile"));
      }
      results << describe_memory(context_.device)
              << fmt::format("Time:     {:.3g} s, {:.3g} s a frame, with {:.0f} samples a ray\n", done.seconds,
                             done.seconds / totals.frames, totals.samples / totals.rays);
    }
    results << fmt::format("Output:   {}\n", context_.folder.string());
  }

  RunContext context_;
  std::optional<ModelSet> survey_;
  std::deque<InputRun> inputs_;
};

}  // namespace

void run_render(std::vector<RenderConfig> configs, const RunOptions& options, Team& team, Reporter& reporter,
                std::ostream& results) {
  RenderRun(std::move(configs), options, team, reporter, results).run();
}

}  // namespace slowlight
