#include <iostream>

#include "app/cluster.hpp"
#include "app/commands.hpp"
#include "base/errors.hpp"
#include "grrt/pipeline/compare/compare_run.hpp"

namespace slowlight {

void add_compare_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::vector<std::string> configs, overrides, images;
    RunOptions options;
    std::string shard;
    double blur_uas = 0;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command =
      app.add_subcommand("compare", "Measure what sparser dumps, an archive or fast light do to the images");
  CLI::Option* configs =
      command->add_option("CONFIG", arguments->configs, "Configs with a `compare` block; several share one table");
  add_set_option(*command, arguments->overrides);
  add_shard_option(*command, arguments->shard);
  command->add_flag("--dry-run", arguments->options.dry_run,
                    "Print the frames, the bytes to read and the memory, and stop");
  command->add_flag("--overwrite", arguments->options.overwrite, "Replace results that were made with other settings");
  CLI::Option* images =
      command->add_option("--images", arguments->images, "Compare an image or folder with a reference, ours or ipole's")
          ->expected(2)
          ->type_name("PATH")
          ->excludes(configs);
  command->add_option("--blur", arguments->blur_uas, "With --images: the FWHM of a blur")
      ->type_name("UAS")
      ->check(real_range(0.0, 1e9))
      ->needs(images);
  command->add_flag("--json", arguments->json, "With --images: print JSON")->needs(images);
  command->callback([arguments, &reporter] {
    if (!arguments->images.empty()) {
      compare_images(arguments->images[0], arguments->images[1], arguments->blur_uas, arguments->json, reporter,
                     std::cout);
      return;
    }
    if (arguments->configs.empty()) {
      throw InputError("there is nothing to compare. Name a config, or give --images A B.");
    }
    std::vector<RenderConfig> models;
    for (const std::string& path : arguments->configs) {
      models.push_back(read_render_config({path}, arguments->overrides, reporter));
    }
    run_comparison(std::move(models), arguments->options, *join_team(arguments->shard), reporter, std::cout);
  });
}

}  // namespace slowlight
