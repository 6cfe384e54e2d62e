#include <fmt/format.h>

#include "app/commands.hpp"
#include "codec/verify/field_score.hpp"

namespace slowlight {
namespace {

/// An earlier plot is known by how it begins and ends.
void require_no_users_file(const std::filesystem::path& plot) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 26;
  if (!std::filesystem::exists(plot)) {
    return;
  }
  const bool can_read = std::filesystem::is_regular_file(plot) && std::filesystem::file_size(plot) <= kMostBytes;
  if (const std::string text = can_read ? read_text(plot, kMostBytes) : "";
      !text.starts_with("<svg ") || !text.ends_with(">R_worst</text>\n</g>\n</svg>\n")) {
    throw InputError(
        fmt::format("the plot would replace '{}', which `score` did not draw. Name another file, or pass --overwrite.",
                    plot.string()));
  }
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
    if (!arguments->plot.empty() && !arguments->plot.ends_with(".svg")) {
      throw InputError(fmt::format("cannot draw '{}': the plot is SVG. End its name with .svg.", arguments->plot));
    }
    if (!arguments->plot.empty() && !arguments->overwrite) {
      require_no_users_file(arguments->plot);
    }
    Device device(Backend::kCpu, arguments->threads);
    const Archive archive = open_archive(arguments->archive, reporter);
    const ArchiveScore score =
        score_archive(archive, find_dumps(arguments->dumps, reporter), arguments->options, device, reporter);
    fmt::print("{}", arguments->json ? score_json(score) : score_table(score));
    if (!arguments->plot.empty()) {
      publish_text(arguments->plot, score_plot(score), Durability::kAtomic);
    }
  });
}

}  // namespace slowlight
