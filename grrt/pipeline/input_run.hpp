#pragma once

#include <ostream>

#include "grrt/pipeline/pipeline.hpp"
#include "grrt/pipeline/render_run.hpp"
#include "grrt/products/folder/output_folder.hpp"
#include "grrt/products/folder/run_record.hpp"

namespace slowlight {

/// What the inputs of one `render` have in common.
struct RunContext {
  const RunOptions& options;
  Team& team;
  Reporter& reporter;
  std::ostream& results;
  std::filesystem::path folder;
  bool is_survey;
  Device device;
  std::optional<Constraints> constraints = {};
  std::vector<std::string> failures = {};  ///< of models, each with its name

  /// A dry run's notes are its results.
  void announce(const std::string& text) {
    if (options.dry_run) {
      results << text << '\n';
    } else {
      reporter.note(text);
    }
  }
};

/// Whether two models can be rendered from one opened source.
bool share_source(const RenderConfig& a, const RenderConfig& b);

/// Gives each model of one source a folder of frames.
class InputRun : public Destination {
 public:
  InputRun(std::vector<RenderConfig> configs, RunContext& context);

  Pipeline& pipeline() { return pipeline_; }
  RunRecord& first_record() { return record(pipeline_.jobs()[0]); }
  std::uint64_t run_key() const;

  /// Says what it will render, and throws if that does not fit. Nothing is written.
  void plan();
  /// A team leaves the products to a later call, by one member alone.
  void run_sweeps(Team& team);
  bool is_complete();

  void plan_memory(const Sweep& sweep, MemoryCheck& check) override;
  std::optional<RenderStatistics> deliver(const Sweep& sweep, Team& team) override;
  std::vector<Measures> means(const Job& job) override { return outputs_.at(&job).summarize(); }
  void give_up(const Job& job, const Team& team, const std::string& cause) override;

 private:
  RunRecord& record(const Job& job) { return records_.at(&job); }
  int writer_count(const Sweep& sweep) const;
  Scene scene_of(const Sweep& sweep) const;
  void finish(const Sweep& sweep);

  RunContext& context_;
  Pipeline pipeline_;
  std::map<const Job*, RunRecord> records_;
  std::map<const Job*, OutputFolder> outputs_;  ///< of the present sweep
};

}  // namespace slowlight
