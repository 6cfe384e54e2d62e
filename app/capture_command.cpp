#include <iostream>

#include "app/commands.hpp"
#include "grrt/pipeline/capture/capture_run.hpp"

namespace slowlight {

void add_capture_commands(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::string path;
    std::vector<std::string> overrides;
    bool overwrite = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  const auto add = [&](const char* name, const char* job, const char* operand, const char* meaning) {
    CLI::App* command = app.add_subcommand(name, job);
    command->add_option(operand, arguments->path, meaning)->required();
    add_set_option(*command, arguments->overrides);
    command->add_flag("--overwrite", arguments->overwrite, "Replace earlier results");
    return command;
  };
  add("capture", "Render, and record every sample along some rays", "CONFIG",
      "A config; its `capture` block chooses the pixels")
      ->callback([arguments, &reporter] {
        run_capture(read_render_config({arguments->path}, arguments->overrides, reporter),
                    {.overwrite = arguments->overwrite}, reporter, std::cout);
      });
  add("replay", "Redo the transfer from a capture", "CAPTURE", "A capture.h5")->callback([arguments, &reporter] {
    run_replay(arguments->path, arguments->overrides, arguments->overwrite, reporter, std::cout);
  });
}

}  // namespace slowlight
