#include <fmt/format.h>

#include <iostream>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "grrt/measure/measure_run.hpp"
#include "grrt/products/folder/measure_files.hpp"

namespace slowlight {

void add_measure_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::vector<std::filesystem::path> paths;
    std::filesystem::path output;
    std::optional<double> blur_uas;
    std::vector<double> annulus_uas;
    bool json = false, overwrite = false;
    int threads = 0;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("measure", "Measure polarization, sizes, the ring, spectra and variability");
  command->add_option("PATH", arguments->paths, "Frames or ipole's images, a folder of them, or an output folder")
      ->required();
  command->add_option("--blur", arguments->blur_uas, "The FWHM of the blur: an output folder's own, or else 20")
      ->type_name("UAS")
      ->check(real_range(0, 1e9));
  command->add_option("--annulus", arguments->annulus_uas, "The inner and outer radius for the beta modes")
      ->type_name("UAS")
      ->expected(2)
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(real_range(0, 1e12));
  command->add_flag("--json", arguments->json, "Print every frame's values, and the curves, as JSON");
  CLI::Option* output =
      command->add_option("--output", arguments->output, "Write the tables and maps there, as `render` does")
          ->type_name("FOLDER");
  command->add_flag("--overwrite", arguments->overwrite, "Replace files there that slowlight did not write")
      ->needs(output);
  add_threads_option(*command, arguments->threads);
  command->callback([arguments, &reporter] {
    MeasureSettings settings{arguments->blur_uas ? *arguments->blur_uas : blur_for(arguments->paths[0])};
    if (const std::vector<double>& radii = arguments->annulus_uas; !radii.empty()) {
      if (radii[0] >= radii[1]) {
        throw InputError("--annulus takes the inner radius, and then a larger outer one.");
      }
      settings.annulus = {radii[0], radii[1]};
      reporter.note(fmt::format("The beta modes are taken from {:g} to {:g} uas.", radii[0], radii[1]));
    }
    const std::vector<MovieSummary> summaries =
        measure_files(arguments->paths, settings, !arguments->output.empty(),
                      Device(Backend::kCpu, arguments->threads).threads(), reporter);
    if (!arguments->output.empty()) {
      write_measure_folder(arguments->output, arguments->overwrite, summaries, settings);
    }
    std::cout << (arguments->json
                      ? measures_json(summaries, settings)
                      : fmt::format("{}, with a blur of {:g} uas\n{}", counted(summaries[0].frame_count(), "frame"),
                                    settings.blur_uas, measures_table(summaries).plain()));
  });
}

}  // namespace slowlight
