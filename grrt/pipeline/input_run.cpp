#include "grrt/pipeline/input_run.hpp"

#include <fmt/format.h>

#include <ranges>

#include "base/text.hpp"
#include "grrt/pipeline/error_check.hpp"
#include "grrt/pipeline/run_report.hpp"
#include "grrt/pipeline/teamwork.hpp"

namespace slowlight {

bool share_source(const RenderConfig& a, const RenderConfig& b) {
  if (!a.source.is_set()) {
    return a.input == b.input && a.plasma.entropy == b.plasma.entropy;
  }
  return a.source.parameters == b.source.parameters && a.plasma.r_max_rg == b.plasma.r_max_rg &&
         (!a.source.model().depends_on_mass || a.black_hole.mass_msun == b.black_hole.mass_msun);
}

InputRun::InputRun(std::vector<RenderConfig> configs, RunContext& context)
    : context_(context), pipeline_(configs[0], Front::kRender, context.device, context.reporter) {
  const bool overwrite = context.options.overwrite || context.options.dry_run;
  for (RenderConfig& config : configs) {
    Job& job = pipeline_.add_job(resolve(std::move(config), pipeline_.catalog()));
    records_.try_emplace(&job, job.config, job.fit, pipeline_.catalog(), Front::kRender, overwrite);
  }
}

std::uint64_t InputRun::run_key() const {
  return total_of(records_, [](const auto& each) { return each.second.run_key(); });
}

void InputRun::plan() {
  const RunOptions& options = context_.options;
  context_.announce(describe_job(pipeline_.jobs()[0], pipeline_.catalog()));
  if (context_.is_survey) {
    context_.announce(fmt::format("Survey:   {} in {}", counted(records_.size(), "model"),
                                  counted(pipeline_.sweeps().size(), "sweep")));
  }
  // A run of one sweep needs no check, since that sweep's own plan comes before any work.
  const bool fits_flux = pipeline_.jobs()[0].config.plasma.flux.is_set();
  if (context_.is_survey || fits_flux || options.checks_errors || context_.team.count > 1 ||
      first_record().has_other_frames()) {
    MemoryCheck check;
    pipeline_.plan_memory(*this, check);
    check.require_room();
  }
  for (const Sweep& sweep : pipeline_.sweeps()) {
    if (options.dry_run) {
      context_.announce(describe_dry_run(pipeline_.renderer(), scene_of(sweep)) +
                        (fits_flux ? ", and as much again to fit the flux" : ""));
    }
  }
}

bool InputRun::is_complete() {
  return std::ranges::all_of(pipeline_.sweeps(), [&](const Sweep& sweep) {
    return std::ranges::all_of(sweep.jobs(), [&](const Job* job) {
      return OutputFolder(job->fitted_config(), pipeline_.catalog(), job->timeline, record(*job).files(), true)
          .is_complete();
    });
  });
}

void InputRun::plan_memory(const Sweep& sweep, MemoryCheck& check) {
  check.add(scene_of(sweep), pipeline_.renderer());
  if (context_.options.checks_errors) {
    check.add(checking_scene(scene_of(sweep)), pipeline_.renderer());
  }
}

/// All the sweep's models are rendered for a frame that any lacks, since the steps of each depend on the others.
std::optional<RenderStatistics> InputRun::deliver(const Sweep& sweep, Team& team) {
  const std::vector<Job*> jobs = sweep.jobs();
  outputs_.clear();
  for (const Job* job : jobs) {
    record(*job).claim(context_.team);
    if (team.count > 1) {
      write_record(team, context_.folder, record(*job));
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
    context_.announce(fmt::format("Resuming: {} of the {} frames are there already", stored, frames));
  }
  scene.frames = frames_to_render(team, frames, is_missing);
  if (!scene.frames.empty()) {
    context_.announce(describe_plan(pipeline_.renderer().plan(scene), context_.device));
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
  RenderStatistics statistics = pipeline_.renderer().render(
      [&](std::vector<Frame>&& views) { sweep.distribute(views, store); }, context_.reporter);
  std::ranges::for_each(outputs_, [](auto& output) { output.second.wait(); });
  return statistics;
}

void InputRun::give_up(const Job& job, const Team& team, const std::string& cause) {
  if (!context_.is_survey) {
    throw UnreachableFlux(cause);
  }
  context_.failures.push_back(fmt::format("{}: {}", job.config.output.filename().string(), cause));
  context_.reporter.warn("the survey goes on without " + context_.failures.back());
  record(job).release();
  if (context_.options.overwrite && team.index == 0 && !outputs_.contains(&job)) {
    remove_model(job.config.output);
  }
}

int InputRun::writer_count(const Sweep& sweep) const {
  return OutputFolder::writer_count(sweep.jobs()[0]->config, context_.device, sweep.jobs().size());
}

Scene InputRun::scene_of(const Sweep& sweep) const {
  Scene scene = sweep.scene();
  for (const Job* job : sweep.jobs()) {
    scene.sink_host_bytes += OutputFolder::host_bytes(job->config, job->timeline.frame_count(), writer_count(sweep));
  }
  return scene;
}

void InputRun::run_sweeps(Team& team) {
  for (Sweep& sweep : pipeline_.sweeps()) {
    pipeline_.run(sweep, *this, team);
    if (team.count == 1 && !sweep.views.empty()) {
      finish(sweep);
    }
    outputs_.clear();
    for (const Job* job : context_.is_survey ? sweep.jobs() : std::vector<Job*>()) {
      record(*job).release();
    }
  }
}

void InputRun::finish(const Sweep& sweep) {
  if (context_.options.checks_errors) {
    check_errors(sweep, checking_scene(scene_of(sweep)), pipeline_.renderer(), context_.reporter);
  }
  if (&sweep == &pipeline_.sweeps().back() || pipeline_.jobs()[0].config.memory.kind != MemoryBudget::Kind::kAuto) {
    pipeline_.renderer().forget();
  }
  for (Job* job : sweep.jobs()) {
    if (context_.constraints) {
      job->verdict = judge(outputs_.at(job).summaries(), *context_.constraints);
    }
    outputs_.at(job).make_products(context_.device, context_.reporter);
  }
}

}  // namespace slowlight
