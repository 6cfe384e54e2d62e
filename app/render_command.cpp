#include <iostream>

#include "app/cluster.hpp"
#include "app/commands.hpp"
#include "grrt/pipeline/render_run.hpp"

namespace slowlight {

void add_render_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::string config;
    std::vector<std::string> overrides;
    RunOptions options;
    std::string shard;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("render", "Render images or a movie, in fast or slow light");
  command->add_option("CONFIG", arguments->config, "A YAML file, such as those in configs/")->required();
  add_set_option(*command, arguments->overrides);
  add_shard_option(*command, arguments->shard);
  command->add_flag("--dry-run", arguments->options.dry_run,
                    "Print the frames, the bytes to read and the memory, and stop");
  command->add_flag("--overwrite", arguments->options.overwrite, "Replace earlier results; without it, a run resumes");
  command->add_flag("--check", arguments->options.checks_errors,
                    "Print the numerical error, from a sample of pixels at finer steps");
  command->callback([arguments, &reporter] {
    run_render(read_survey({arguments->config}, arguments->overrides, reporter), arguments->options,
               *join_team(arguments->shard), reporter, std::cout);
  });
}

}  // namespace slowlight
