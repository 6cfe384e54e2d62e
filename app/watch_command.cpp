#include <fmt/format.h>

#include "app/encode_arguments.hpp"
#include "base/text.hpp"
#include "codec/watch/watcher.hpp"

namespace slowlight {

void add_watch_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    EncodeArguments encode;
    WatchOptions options;
  };
  const auto arguments = std::make_shared<Arguments>();
  WatchOptions& options = arguments->options;
  CLI::App* command = app.add_subcommand("watch", "Encode beside a running simulation");
  arguments->encode.add_to(*command, "The folder that the simulation writes to");
  CLI::Option* deletes =
      command->add_flag("--delete", options.deletes, "Delete each dump once the archive is proven to hold it");
  command->add_flag("--keep-anchors", options.keeps_anchors, "Delete only the dumps between anchors")->needs(deletes);
  command
      ->add_option("--until-idle", options.idle_seconds,
                   "Archive the rest and stop, once no dump has changed for this long")
      ->type_name("SECONDS")
      ->check(real_range(0.0, 1e9));
  command->add_option("--poll", options.poll_seconds, "The time between looks at the folder (2)")
      ->type_name("SECONDS")
      ->check(real_range(0.001, 1e6));
  command->callback([arguments, &reporter] {
    arguments->options.encode = arguments->encode.options();
    Watcher watcher(arguments->encode.dumps, arguments->encode.archive, arguments->options, reporter);
    reporter.note(fmt::format("Watching '{}'. It is safe to stop this at any time.", arguments->encode.dumps));
    const WatchSummary summary = watcher.run();
    fmt::print("Archived {} in {}, and deleted {}.\n", counted(summary.archived, "dump"), arguments->encode.archive,
               summary.deleted);
  });
}

}  // namespace slowlight
