#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "base/text.hpp"
#include "codec/verify/verify.hpp"

namespace slowlight {
namespace {

void compare_with_dumps(const Archive& archive, const std::string& dumps, Device& device, Reporter& reporter) {
  const std::vector<DumpCheck> checks =
      check_against(archive, archive.with_own_times(find_dumps(dumps, reporter)).dumps, device, reporter);
  std::vector<std::string> faults;
  std::size_t values = 0;
  double worst_share = 0;
  for (const DumpCheck& check : checks) {
    values += check.values;
    worst_share = std::max(worst_share, check.worst_share);
    if (!check.fault.empty()) {
      faults.push_back(check.fault);
    }
  }
  if (const std::size_t count = faults.size(); count > 0) {
    faults.resize(std::min<std::size_t>(count, 10));
    throw InputError(fmt::format("the archive does not hold {} of the {} dumps. Keep them.\n  {}", count, checks.size(),
                                 fmt::join(faults, "\n  ")));
  }
  fmt::print("All {} values of {} keep their bound; the largest error is {:.1f}% of it. Anchors are exact.\n", values,
             counted(checks.size(), "dump"), 100 * worst_share);
  if (!archive.manifest().dropped.empty()) {
    reporter.warn(fmt::format("the archive was made without {}.", fmt::join(archive.manifest().dropped, ", ")));
  }
}

}  // namespace

void add_verify_command(CLI::App& app, Reporter& reporter) {
  struct Arguments {
    std::string archive, dumps;
    DeviceChoice device = DeviceChoice::kCpu;
    int threads = 0;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command =
      app.add_subcommand("verify", "Check an archive's checksums, and its error bound if given the originals");
  command->add_option("ARCHIVE", arguments->archive, "The archive")->required();
  command->add_option("--against", arguments->dumps, "The original dumps")->type_name("DUMPS");
  add_device_option(*command, arguments->device);
  add_threads_option(*command, arguments->threads);
  command->callback([arguments, &reporter] {
    Device device(choose_backend(arguments->device), arguments->threads);
    const Archive archive(arguments->archive);
    const NumberedFiles unlisted = archive.unlisted_files();
    // A writer lists its files a moment after it has made them.
    const bool is_growing = std::filesystem::exists(archive.folder() / kAppendingMarkName) ||
                            Archive(archive.folder()).manifest().times_tg != archive.manifest().times_tg;
    if (is_growing || unlisted.empty()) {
      archive.report(reporter);
    }
    std::vector<std::string> faults = verify_archive(archive, device, reporter);
    if (!is_growing && !unlisted.empty()) {
      faults.push_back(explain_unlisted(archive.folder(), unlisted));
    }
    if (!faults.empty()) {
      throw InputError(fmt::format("{}", fmt::join(faults, "\n")));
    }
    fmt::print("'{}' is sound: {} in {} decode, and every checksum matches.\n", arguments->archive,
               counted(archive.manifest().times_tg.size(), "state"), counted(archive.files().size(), "file"));
    if (!arguments->dumps.empty()) {
      compare_with_dumps(archive, arguments->dumps, device, reporter);
    }
  });
}

}  // namespace slowlight
