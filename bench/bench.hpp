#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "bench/bench_input.hpp"
#include "grrt/config/render_config.hpp"
#include "grrt/render/render_statistics.hpp"

namespace slowlight {

struct BenchSize {
  Index3 cells;
  int pixels, movie_pixels, movie_frames, codec_states;
};
inline constexpr BenchSize kPaperSize{{288, 128, 128}, 512, 512, 500, 26};
inline constexpr BenchSize kSmallSize{{96, 48, 48}, 96, 48, 500, 2 * SyntheticFlow::kPeriodStates + 1};
/// Shows only that a benchmark runs.
inline constexpr BenchSize kTinySize{{24, 8, 8}, 8, 8, 4, 26};

struct BenchOptions {
  std::string name;  ///< paper, movie, codec, capture, lanes or mesh
  BenchSize size = kPaperSize;
  DeviceChoice device = DeviceChoice::kAuto;
  int threads = 0;
  std::filesystem::path folder;  ///< a new folder inside it holds the generated files
  bool keeps_files = false;
  std::filesystem::path dumps;    ///< for `codec` and `capture`: a real run, in place of the generated one
  std::filesystem::path program;  ///< renders run as whole processes of it
};

/// The hardware, the job, and a list of rows under "results".
using BenchReport = nlohmann::ordered_json;

BenchReport run_bench(const BenchOptions& options, Reporter& reporter);
std::string bench_table(const BenchReport& report);

/// What each benchmark is given.
struct BenchContext {
  const BenchOptions& options;
  std::filesystem::path folder;
  const BenchInput& input;
  Reporter& reporter;
};

/// M87* in slow light, with frames 0.5 M apart.
RenderConfig paper_config(const BenchContext& context, const std::filesystem::path& input, int frames);

/// Renders in a process of its own, and gives a row of results. What precedes a colon in `label` names its config.
BenchReport measure_process(const BenchContext& context, const std::string& label, const RenderConfig& config,
                            bool also_cold);
/// The quickest of three renders in this process.
RenderStatistics time_transfer(const RenderConfig& config, Device& device);

void bench_paper(const BenchContext& context, BenchReport& report);
void bench_movie(const BenchContext& context, BenchReport& report);
void bench_lanes(const BenchContext& context, BenchReport& report);
void bench_mesh(const BenchContext& context, BenchReport& report);
void bench_capture(const BenchContext& context, BenchReport& report);
void bench_codec(const BenchContext& context, BenchReport& report);

}  // namespace slowlight
