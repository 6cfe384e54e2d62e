#include <fmt/format.h>

#include "app/commands.hpp"
#include "grrt/describe.hpp"

namespace slowlight {

void add_info_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::string path;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("info", "Say what a dump, folder of dumps, archive or image holds");
  command->add_option("PATH", arguments->path, "The file or folder")->required();
  command->add_flag("--json", arguments->json, "Print JSON");
  command->callback(
      [arguments, &reporter] { fmt::print("{}", describe_path(arguments->path, arguments->json, reporter)); });
}

}  // namespace slowlight
