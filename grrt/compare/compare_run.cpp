#include "grrt/compare/compare_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "codec/io/stopwatch.hpp"
#include "codec/io/text.hpp"
#include "grrt/compare/compare_model.hpp"
#include "grrt/compare/comparison_tables.hpp"
#include "grrt/run/run_report.hpp"
#include "grrt/run/teamwork.hpp"

namespace slowlight {
namespace {

constexpr std::string_view kErrorCaption =
    "NRMSE against the reference, each Stokes parameter over its own norm. Blur is in uas. ~ marks an error under\n"
    "twice its numerical floor, and Floor is the row's largest.\n";
constexpr std::string_view kRatioCaption =
    "NRMSE of each archive over that of dumps dt M apart. Below 1 favours the archive.\n";

/// Gives each config its folder, and checks that the tables there are of these models.
void place_models(std::vector<RenderConfig>& configs, const std::filesystem::path& folder, bool overwrite) {
  std::set<std::string> names;
  for (RenderConfig& config : configs) {
    config.output = folder / file_name_from(config.compare.name);
    if (!names.insert(config.output.filename()).second) {
      throw InputError(
          fmt::format("two configs are both named '{}'. Give each its own `compare.name`.", config.compare.name));
    }
  }
  if (!overwrite && std::filesystem::exists(folder / "comparison.json") &&
      !std::ranges::all_of(folders_in_json(read_text(folder / "comparison.json", std::size_t{1} << 30)),
                           [&](const std::string& name) { return names.contains(name); })) {
    throw InputError(
        fmt::format("'{}' holds the tables of other models. Set `output` to another folder, or pass --overwrite "
                    "to replace them.",
                    folder.string()));
  }
}

void publish_tables(std::span<const Comparison> comparisons, const std::filesystem::path& folder,
                    std::ostream& results) {
  std::string notes;
  for (const Comparison& model : comparisons) {
    if (model.input_is_archive) {
      notes += fmt::format(
          "The reference of {} is itself an archive: its own error is in no figure, and the sizes of the "
          "cadences are\nthose of plain float32 dumps.\n",
          model.folder);
    }
  }
  const Table errors = error_table(comparisons, false);
  const Table ratios = ratio_table(comparisons);
  const bool has_ratios = !ratios.rows.empty();
  const auto in_form = [&](std::string (Table::*form)() const, std::string_view comment) {
    const auto caption = [&](std::string_view text) {
      std::string lines;
      for (const std::string_view line : split(trimmed(text), '\n')) {
        lines += fmt::format("{}{}\n", comment, line);
      }
      return lines + "\n";
    };
    const std::string text = caption(fmt::format("{}{}", kErrorCaption, notes)) + (errors.*form)();
    return has_ratios ? fmt::format("{}\n{}{}", text, caption(kRatioCaption), (ratios.*form)()) : text;
  };
  const auto publish = [&](const char* name, const std::string& text) {
    publish_text(folder / name, text, Durability::kAtomic);
  };
  publish("comparison.json", comparison_json(comparisons));
  publish("comparison.csv", error_table(comparisons, true).csv());
  publish("ratios.csv", ratios.csv());
  publish("comparison.md", in_form(&Table::markdown, ""));
  publish("comparison.tex", in_form(&Table::latex, "% "));
  results << in_form(&Table::plain, "") << '\n';
}

}  // namespace

void run_comparison(std::vector<RenderConfig> configs, const RunOptions& options, Team& team, Reporter& reporter,
                    std::ostream& results) {
  const Stopwatch stopwatch;
  const std::filesystem::path folder = configs[0].output / "comparison";
  const bool overwrite = options.overwrite || options.dry_run;
  place_models(configs, folder, overwrite);
  std::deque<ModelComparison> models;
  for (RenderConfig& config : configs) {
    models.emplace_back(std::move(config), overwrite, reporter);
  }
  if (options.dry_run) {
    std::ranges::for_each(models, [&](ModelComparison& model) { results << model.describe_plan(); });
    return;
  }
  const auto run_alone = [&] {
    std::vector<Comparison> comparisons;
    std::string memory;
    for (Team alone; !models.empty(); models.pop_front()) {
      models.front().render(alone);
      comparisons.push_back(models.front().measure());
      memory = describe_memory(models.front().device());
    }
    publish_tables(comparisons, folder, results);
    results << memory << fmt::format("Time:     {:.3g} s\nOutput:   {}\n", stopwatch.seconds(), folder.string());
    for (const Comparison& comparison : comparisons) {
      results << verdict(comparison) << '\n';
    }
  };
  if (team.count == 1) {
    run_alone();
    return;
  }
  require_safe_overwrite(team, options.overwrite);
  team.wait();  // each has seen the folder as it was
  std::ranges::for_each(models, [&](ModelComparison& model) { model.render(team); });
  const auto is_complete = [&] {
    const bool is_whole = std::ranges::all_of(models, &ModelComparison::is_complete);
    reporter.note(is_whole ? "All shards are done." : "This shard is done. The last to end makes the tables.");
    return is_whole;
  };
  finish_alone(team, folder, is_complete, run_alone);
}

}  // namespace slowlight
