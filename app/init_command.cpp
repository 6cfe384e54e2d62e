#include <fmt/format.h>

#include <iostream>

#include "app/commands.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "grrt/pipeline/first_config.hpp"

namespace slowlight {

void add_init_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::filesystem::path input, config;
    std::string preset = "m87";
    GivenParameters given;
    bool overwrite = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("init", "Write a first config for a dump, a folder of dumps or an archive");
  command->add_option("INPUT", arguments->input, "The simulation")->required();
  command->add_option("CONFIG", arguments->config, "The file to write; by default, named after the input");
  command->add_option("--preset", arguments->preset, "The source (m87)")
      ->transform(CLI::IsMember({"m87", "sgra"}, [](const std::string& name) {
        std::string letters = lower_case(name);
        std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
        return letters;
      }));
  add_given_options(*command, arguments->given);
  command->add_flag("--overwrite", arguments->overwrite, "Replace a file of that name");
  command->callback([arguments, &reporter] {
    std::filesystem::path path = arguments->config;
    if (path.empty()) {
      const std::filesystem::path whole =
          (std::filesystem::absolute(arguments->input) / "").lexically_normal().parent_path();
      path = file_name_from(whole.stem().string()) + ".yaml";
    }
    if (path.extension() != ".yaml" && path.extension() != ".yml") {
      throw InputError(fmt::format(
          "'{}' is not named like a config. Name one input, and then a file that ends in .yaml.", path.string()));
    }
    if (!arguments->overwrite && std::filesystem::exists(path)) {
      throw InputError(
          fmt::format("'{}' exists. Name another file after the input, or pass --overwrite.", path.string()));
    }
    publish_text(path, first_config(arguments->input, path, arguments->preset == "sgra", arguments->given, reporter),
                 Durability::kAtomic);
    std::cout << fmt::format("Wrote '{}'. Read it, and give it to `slowlight render`.\n", path.string());
  });
}

}  // namespace slowlight
