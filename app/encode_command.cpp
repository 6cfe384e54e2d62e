#include <fmt/format.h>

#include "app/cluster.hpp"
#include "app/encode_arguments.hpp"
#include "base/host_memory.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "codec/encode/encode_shards.hpp"

namespace slowlight {

void add_encode_command(CLI::App& app, Reporter& reporter) {
  const auto arguments = std::make_shared<EncodeArguments>();
  CLI::App* command = app.add_subcommand("encode", "Pack dumps into an archive, or continue one");
  arguments->add_to(*command, "A folder of dumps, or one dump");
  const auto shard = std::make_shared<std::string>();
  add_shard_option(*command, *shard);
  command->callback([arguments, shard, &reporter] {
    const std::unique_ptr<Team> team = join_team(*shard);
    const Stopwatch stopwatch;
    const EncodeOptions options = arguments->options();
    const DumpSeries series = find_dumps(arguments->dumps, reporter);
    const std::optional<EncodeSummary> summary =
        team->count > 1 ? encode_in_team(series, arguments->archive, options, *team, reporter)
                        : encode_dumps(series, arguments->archive, options, reporter);
    if (!summary) {
      return;
    }
    const Archive archive(arguments->archive);
    const std::size_t states = archive.manifest().times_tg.size();
    fmt::print("Archive:  {}, with {} ({})\n", arguments->archive, counted(states, "state"),
               describe(options.settings));
    fmt::print("Size:     {} ({} bytes)", format_bytes(archive.stored_bytes()), archive.stored_bytes());
    if (states == series.dumps.size()) {
      fmt::print(", {:.1f} times smaller than the dumps",
                 static_cast<double>(series.stored_bytes) / static_cast<double>(archive.stored_bytes()));
    }
    fmt::print("\nTime:     {:.3g} s for {}, {:.3g} s of it reading them\n", stopwatch.seconds(),
               counted(summary->appended, "dump"), summary->reading_seconds);
    fmt::print("Memory:   {} at the peak\n", format_bytes(peak_resident_host_bytes()));
  });
}

}  // namespace slowlight
