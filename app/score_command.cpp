#include <fmt/format.h>

#include "app/commands.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "codec/verify/field_score.hpp"

namespace slowlight {

/// The text of python/slowlight/plot_score.py.
extern const std::string_view kScorePlotScript;

namespace {

constexpr std::size_t kMostPlotBytes = std::size_t{1} << 26;

/// A plot has the script's mark. One of version 0.1.0 is known by how it begins and ends.
bool is_earlier_plot(const std::filesystem::path& plot) {
  const bool can_read = std::filesystem::is_regular_file(plot) && std::filesystem::file_size(plot) <= kMostPlotBytes;
  const std::string text = can_read ? read_text(plot, kMostPlotBytes) : "";
  return text.find(">Drawn by slowlight score<") != std::string::npos ||
         (text.starts_with("<svg ") && text.ends_with(">R_worst</text>\n</g>\n</svg>\n"));
}

void require_free_plot_name(const std::string& plot, bool overwrite) {
  if (!plot.ends_with(".svg")) {
    throw InputError(fmt::format("cannot draw '{}': the plot is SVG. End its name with .svg.", plot));
  }
  if (!overwrite && std::filesystem::exists(plot) && !is_earlier_plot(plot)) {
    throw InputError(fmt::format(
        "the plot would replace '{}', which `score` did not draw. Name another file, or pass --overwrite.", plot));
  }
}

/// Returns the SVG. Python runs in a folder of its own, since it would import modules from the user's.
std::string draw_score(const std::string& json) {
  const char* chosen = std::getenv("SLOWLIGHT_PYTHON");  // NOLINT(concurrency-mt-unsafe): no thread sets variables
  const std::filesystem::path python = chosen != nullptr && *chosen != 0 ? chosen : "python3";
  const ScratchFolder folder(std::filesystem::absolute(std::filesystem::temp_directory_path()), "slowlight-plot-");
  const std::filesystem::path log = folder.path() / "log";
  publish_text(folder.path() / "score.json", json, Durability::kAtomic);
  if (!run_process({python.has_parent_path() ? std::filesystem::absolute(python) : python, "-c",
                    std::string(kScorePlotScript), "score.json", "plot.svg"},
                   folder.path(), log)) {
    const std::string said = std::filesystem::exists(log) ? read_text(log, kMostPlotBytes) : "";
    throw InputError(
        fmt::format("cannot draw the plot, which needs Python with matplotlib: '{}' {}. Run `pip install matplotlib`, "
                    "or set SLOWLIGHT_PYTHON to a Python that has it.",
                    python.string(),
                    said.empty() ? "could not be run" : fmt::format("says \"{}\"", split(trimmed(said), '\n').back())));
  }
  return read_text(folder.path() / "plot.svg", kMostPlotBytes);
}

}  // namespace

void add_score_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::string dumps, archive, plot;
    ScoreOptions options;
    bool json = false, overwrite = false;
    int threads = 0;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command =
      app.add_subcommand("score", "Compare an archive with keeping every fifth dump: NRMSEs, R_worst and R_storage");
  command->add_option("DUMPS", arguments->dumps, "The original dumps")->required();
  command->add_option("ARCHIVE", arguments->archive, "The archive")->required();
  command->add_flag("--json", arguments->json, "Print every window and block as JSON");
  command->add_option("--plot", arguments->plot, "Draw R_storage against R_worst for each window")
      ->type_name("FILE.svg");
  command->add_flag("--overwrite", arguments->overwrite, "Let the plot replace a file that is not an earlier plot");
  command->add_option("--sparse", arguments->options.sparse_stride, "The baseline keeps one dump in this many (5)")
      ->check(CLI::Range(2, 100000));
  command->add_option("--window", arguments->options.window_groups, "GOPs in a window (2)")
      ->check(CLI::Range(1, 100000));
  command->add_option("--block", arguments->options.block_groups, "GOPs in a block (20)")->check(CLI::Range(1, 100000));
  add_threads_option(*command, arguments->threads);
  command->callback([arguments, &reporter] {
    if (!arguments->plot.empty()) {
      require_free_plot_name(arguments->plot, arguments->overwrite);
      draw_score(R"({"windows": []})");  // fails now if it would after the long work
    }
    Device device(Backend::kCpu, arguments->threads);
    const Archive archive = open_archive(arguments->archive, reporter);
    const ArchiveScore score = score_archive(archive, archive.with_own_times(find_dumps(arguments->dumps, reporter)),
                                             arguments->options, device, reporter);
    fmt::print("{}", arguments->json ? score_json(score) : score_table(score));
    if (!arguments->plot.empty()) {
      publish_text(arguments->plot, draw_score(score_json(score)), Durability::kAtomic);
    }
  });
}

}  // namespace slowlight
