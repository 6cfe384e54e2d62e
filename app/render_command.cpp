#include <iostream>

#include "app/commands.hpp"
#include "grrt/render_run.hpp"

namespace slowlight {

void add_render_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::string config;
    std::vector<std::string> overrides;
    RunOptions options;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("render", "Render images or a movie, in fast or slow light");
  command->add_option("CONFIG", arguments->config, "A YAML file, such as those in configs/")->required();
  command->add_option("--set", arguments->overrides, "Override a setting, as in --set camera.pixels=128")
      ->type_name("KEY=VALUE")
      ->expected(1)
      ->allow_extra_args(false)
      ->take_all();
  command->add_flag("--dry-run", arguments->options.dry_run,
                    "Print the frames, the bytes to read and the memory, and stop");
  command->add_flag("--overwrite", arguments->options.overwrite, "Replace results that were made with other settings");
  command->callback([arguments, &reporter] {
    run_render(read_render_config(arguments->config, arguments->overrides, reporter), arguments->options, reporter,
               std::cout);
  });
}

}  // namespace slowlight
