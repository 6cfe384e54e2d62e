#include <fmt/format.h>

#include "app/commands.hpp"
#include "bench/bench.hpp"

namespace slowlight {

void add_bench_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    BenchOptions options;
    std::string size = "paper", folder = ".";
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  BenchOptions& options = arguments->options;
  CLI::App* command = app.add_subcommand("bench", "Run a benchmark on generated input");
  command->add_option("NAME", options.name, "Which one")
      ->required()
      ->check(CLI::IsMember({"paper", "movie", "codec", "capture", "lanes", "mesh"}));
  command
      ->add_option("--size", arguments->size,
                   "`paper` needs 6 GB of disk; `small` takes a minute on two cores; `tiny` is for tests")
      ->check(CLI::IsMember({"paper", "small", "tiny"}));
  command->add_option("--folder", arguments->folder, "Where the input is generated (the working directory)");
  command->add_option("--dumps", options.dumps,
                      "For `codec` and `capture`: your own run, in place of the generated one");
  command->add_flag("--keep", options.keeps_files, "Keep the generated input and configs");
  command->add_flag("--json", arguments->json, "Print JSON, and the table on standard error");
  add_device_option(*command, options.device);
  add_threads_option(*command, options.threads);
  command->callback([arguments, &reporter] {
    arguments->options.size = arguments->size == "paper"   ? kPaperSize
                              : arguments->size == "small" ? kSmallSize
                                                           : kTinySize;
    arguments->options.folder = std::filesystem::absolute(arguments->folder);
    arguments->options.program = std::filesystem::read_symlink("/proc/self/exe");
    const BenchReport report = run_bench(arguments->options, reporter);
    if (arguments->json) {
      reporter.note(bench_table(report));
    }
    fmt::print("{}", arguments->json ? report.dump(2) + "\n" : bench_table(report));
  });
}

}  // namespace slowlight
