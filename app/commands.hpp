#pragma once

#include <CLI/CLI.hpp>

#include "base/reporter.hpp"
#include "fluid/grid/simulation.hpp"
#include "kernels/platform/device.hpp"

namespace slowlight {

/// These add subcommands, which run when the command line has been parsed.
void add_render_command(CLI::App& app, Reporter& reporter);
void add_init_command(CLI::App& app, Reporter& reporter);
void add_measure_command(CLI::App& app, Reporter& reporter);
void add_observe_command(CLI::App& app, Reporter& reporter);
void add_compare_command(CLI::App& app, Reporter& reporter);
void add_capture_commands(CLI::App& app, Reporter& reporter);
void add_encode_command(CLI::App& app, Reporter& reporter);
void add_decode_command(CLI::App& app, Reporter& reporter);
void add_watch_command(CLI::App& app, Reporter& reporter);
void add_verify_command(CLI::App& app, Reporter& reporter);
void add_repair_command(CLI::App& app, Reporter& reporter);
void add_score_command(CLI::App& app, Reporter& reporter);
void add_config_command(CLI::App& app, Reporter& reporter);
void add_bench_command(CLI::App& app, Reporter& reporter);
void add_info_command(CLI::App& app, Reporter& reporter);

/// Unlike CLI::Range, it refuses NaN.
CLI::Validator real_range(double least, double most);

void add_set_option(CLI::App& command, std::vector<std::string>& overrides);
void add_shard_option(CLI::App& command, std::string& shard);
/// For dumps that record neither the spin nor the adiabatic index.
void add_given_options(CLI::App& command, GivenParameters& given);
void add_threads_option(CLI::App& command, int& threads);
void add_device_option(CLI::App& command, DeviceChoice& device);

}  // namespace slowlight
