#include <fmt/format.h>

#include "app/commands.hpp"
#include "grrt/config/ipole/from_ipole.hpp"

namespace slowlight {

void add_config_command(CLI::App& app, Reporter& reporter) {
  const auto path = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("config", "Print the config that matches a parameter file of ipole");
  command->add_option("--from-ipole", *path, "Its paths are taken from the working directory, as ipole takes them")
      ->type_name("FILE.par")
      ->required();
  command->allow_extras()->footer("Options of ipole, such as --M_unit=1e26, override the file.");
  command->callback(
      [path, command, &reporter] { fmt::print("{}", config_from_ipole(*path, command->remaining(), reporter)); });
}

}  // namespace slowlight
