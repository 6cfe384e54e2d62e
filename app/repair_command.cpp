#include <fmt/format.h>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "codec/repair/repair.hpp"

namespace slowlight {

void add_repair_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::string archive;
    RepairOptions options;
    std::vector<int> tile;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("repair", "Rebuild an archive's manifest from its other files");
  command->add_option("ARCHIVE", arguments->archive, "The archive")->required();
  command->add_flag("--check-tiles", arguments->options.checks_tiles,
                    "Read every file whole, and set aside those with a damaged tile too");
  command->add_option("--tile", arguments->tile, "The --tile that it was encoded with, if repair asks for it")
      ->delimiter(',')
      ->expected(3)
      ->check(CLI::Range(1, 1 << 16));
  command->add_option("--percentile", arguments->options.hints.percentile, "Likewise the --percentile of u (99.9)")
      ->check(real_range(50.0, 100.0));
  add_threads_option(*command, arguments->options.threads);
  command->callback([arguments, &reporter] {
    if (const std::vector<int>& tile = arguments->tile; !tile.empty()) {
      arguments->options.hints.u_tile = {tile[0], tile[1], tile[2]};
    }
    const RepairSummary summary = repair_archive(arguments->archive, arguments->options, reporter);
    fmt::print("{} '{}' {}: {} in {}.\n", summary.was_sound ? "The manifest of" : "Rebuilt the manifest of",
               arguments->archive, summary.was_sound ? "was right" : "from its files", counted(summary.states, "state"),
               counted(summary.files, "file"));
    if (summary.set_aside > 0) {
      fmt::print("Set aside {}.\n", counted(summary.set_aside, "file"));
    }
    if (!arguments->options.checks_tiles) {
      fmt::print("The tiles were not read; `slowlight verify` checks them.\n");
    }
  });
}

}  // namespace slowlight
