#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>

#include "app/cluster.hpp"
#include "app/commands.hpp"
#include "app/console_reporter.hpp"
#include "app/stop_signals.hpp"
#include "base/errors.hpp"

namespace slowlight {
namespace {

constexpr int kUserCanMend = 2;

int run(int argc, char** argv, Reporter& reporter) {
  CLI::App app("Polarized slow-light movies of black holes, from GRMHD dumps or a dense archive of them.", "slowlight");
  app.set_version_flag("--version", "slowlight " SLOWLIGHT_VERSION);
  app.require_subcommand(0, 1);
  for (const auto add :
       {add_init_command, add_render_command, add_measure_command, add_observe_command, add_compare_command,
        add_capture_commands, add_encode_command, add_decode_command, add_watch_command, add_verify_command,
        add_repair_command, add_score_command, add_info_command, add_config_command, add_bench_command}) {
    add(app, reporter);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUserCanMend;
  }
  if (app.get_subcommands().empty()) {
    reporter.note(app.help());
    return kUserCanMend;
  }
  return 0;
}

}  // namespace
}  // namespace slowlight

int main(int argc, char** argv) {
  using namespace slowlight;
  handle_stop_signals();
  ConsoleReporter reporter(stderr);
  const auto fail = [&](const std::string& message, int status) {
    reporter.fail(message);
    leave_cluster(status);
    return status;
  };
  try {
    const int status = run(argc, argv, reporter);
    if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw InputError("cannot write to standard output. Check that the disk it goes to has room.");
    }
    leave_cluster(status);
    return status;
  } catch (const InputError& error) {
    return fail(error.what(), kUserCanMend);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail("cannot use '" + error.path1().string() + "': " + error.code().message() +
                    ". Check the path and its permissions.",
                kUserCanMend);
  } catch (const std::bad_alloc&) {
    return fail("the machine ran out of memory. Set a smaller `memory`, or close other programs.", kUserCanMend);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}
