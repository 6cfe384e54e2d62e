#include <iostream>

#include "app/commands.hpp"
#include "base/errors.hpp"
#include "grrt/observe/observe_run.hpp"

namespace slowlight {

void add_observe_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    ObserveOptions options;
    std::optional<double> gigahertz;
    double shortest_glambda = ObserveOptions().shortest / 1e9, systematic_percent = 0;
    std::string pixel = "point";
    bool json = false, csv = false;
    int threads = 0;
  };
  const auto arguments = std::make_shared<Arguments>();
  ObserveOptions& options = arguments->options;
  CLI::App* command =
      app.add_subcommand("observe", "Give the visibilities, closure phases and chi-squared of a frame or a movie");
  command->add_option("PATH", options.images, "A frame or ipole's image, a folder of them, or an output folder")
      ->required();
  command->add_option("DATA", options.data, "A UVFITS file, or a table of u and v in wavelengths");
  command->add_option("--frequency", arguments->gigahertz, "Of the images; by default the one nearest the data's")
      ->type_name("GHZ")
      ->check(real_range(1e-3, 1e11));
  CLI::Option* each = command->add_flag("--each-frame", options.sees_each_frame,
                                        "Hold each frame still, in place of running the movie");
  command->add_option("--start", options.start_tg, "The movie's time when the data begin; by default its first")
      ->type_name("M")
      ->check(real_range(-1e12, 1e12))
      ->excludes(each);
  command->add_flag("--loop", options.loops, "Repeat a movie that is shorter than the data")->excludes(each);
  command->add_flag("--scatter", options.scatters, "Apply the mean scattering towards Sgr A*");
  command->add_option("--pixel", arguments->pixel, "The shape of a pixel (point); ehtim's default is triangle")
      ->check(CLI::IsMember({"point", "square", "triangle"}));
  command->add_option("--shortest", arguments->shortest_glambda, "Leave shorter baselines out of chi-squared (0.1)")
      ->type_name("GLAMBDA")
      ->check(real_range(0, 1e5));
  command
      ->add_option("--systematic", arguments->systematic_percent, "Add this share of each amplitude to its error (0)")
      ->type_name("PERCENT")
      ->transform([](const std::string& text) { return text.substr(0, text.find('%')); })
      ->check(real_range(0, 100));
  CLI::Option* json =
      command->add_flag("--json", arguments->json, "Print the data, visibilities and closure phases too, as JSON");
  command->add_flag("--csv", arguments->csv, "Print the visibilities as CSV")->excludes(json);
  CLI::Option* ehtim = command
                           ->add_option("--ehtim", options.ehtim_movie,
                                        "Write the movie as one HDF5 file that ehtim can observe with DATA")
                           ->type_name("FILE");
  command->add_flag("--overwrite", options.overwrite, "Replace a file of that name that `observe` did not write")
      ->needs(ehtim);
  add_threads_option(*command, arguments->threads);
  command->callback([arguments, &reporter] {
    using enum ObserveOptions::Form;
    ObserveOptions& chosen = arguments->options;
    if (chosen.data.empty() && chosen.ehtim_movie.empty()) {
      throw InputError("there is nothing to observe with. Name a UVFITS file or a table of u and v, or give --ehtim.");
    }
    chosen.frequency_hz = arguments->gigahertz ? std::optional(*arguments->gigahertz * 1e9) : std::nullopt;
    chosen.shape = arguments->pixel == "point"    ? PixelShape::kPoint
                   : arguments->pixel == "square" ? PixelShape::kSquare
                                                  : PixelShape::kTriangle;
    chosen.shortest = arguments->shortest_glambda * 1e9;
    chosen.systematic = arguments->systematic_percent / 100;
    chosen.form = arguments->json ? kJson : arguments->csv ? kCsv : kSummary;
    chosen.threads = Device(Backend::kCpu, arguments->threads).threads();
    run_observe(chosen, reporter, std::cout);
  });
}

}  // namespace slowlight
