#include <fmt/format.h>

#include "app/commands.hpp"
#include "app/describe.hpp"
#include "grrt/pipeline/capture/capture_run.hpp"

namespace slowlight {

void add_info_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::string path;
    bool json = false;
    std::vector<int> ray;
    int frame = 0;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("info", "Say what a dump, folder of dumps, archive, image or capture holds");
  command->add_option("PATH", arguments->path, "The file or folder")->required();
  CLI::Option* json = command->add_flag("--json", arguments->json, "Print JSON");
  CLI::Option* ray = command->add_option("--ray", arguments->ray, "Print the rows of a capture's pixel, as CSV")
                         ->expected(2)
                         ->type_name("X Y")
                         ->excludes(json);
  command->add_option("--frame", arguments->frame, "The frame of that ray (0)")->needs(ray);
  command->callback([arguments, &reporter] {
    fmt::print("{}", arguments->ray.empty()
                         ? describe_path(arguments->path, arguments->json, reporter)
                         : ray_csv(arguments->path, arguments->frame, arguments->ray[0], arguments->ray[1]));
  });
}

}  // namespace slowlight
