#include <algorithm>

#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "bench/bench.hpp"
#include "codec/decode/open_fluid.hpp"
#include "codec/format/archive.hpp"
#include "grrt/config/config_text.hpp"
#include "grrt/config/resolve.hpp"
#include "grrt/render/renderer.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr int kPaperFrames = 16;
constexpr int kFirstFrameState = 1500;  ///< 150 M, the largest delay
constexpr double kSpanBesideFramesTg = 268;

/// Of a whole process, which begins without earlier output.
double seconds_per_frame(const BenchContext& context, const RenderConfig& config, const fs::path& config_path) {
  fs::remove_all(config.output);
  const fs::path log = context.folder / "render.log";
  const Stopwatch stopwatch;
  if (!run_process({context.options.program, "render", config_path}, context.folder, log)) {
    throw InputError("a render of the benchmark failed:\n" + read_text(log, std::size_t{1} << 24));
  }
  return stopwatch.seconds() / config.frames.count.value_or(1);
}

RenderConfig archive_config(const BenchContext& context, int frames, BenchReport& report) {
  RenderConfig config = paper_config(context, context.input.archive(kSpanBesideFramesTg + 0.5 * frames), frames);
  const Manifest manifest = Archive(config.input).manifest();
  report["bits_per_coded_value"] = 8 * static_cast<double>(total_bytes(manifest.groups)) /
                                   static_cast<double>((manifest.times_tg.size() - manifest.anchors.size()) *
                                                       kChannels * volume(manifest.simulation.cells));
  report["frames"] = frames;
  return config;
}

}  // namespace

BenchReport measure_process(const BenchContext& context, const std::string& label, const RenderConfig& config,
                            bool also_cold) {
  context.reporter.note("Timing " + label);
  const fs::path path = context.folder / (label.substr(0, label.find(':')) + ".yaml");
  publish_text(path, to_yaml(config, kImages | kExecution), Durability::kAtomic);
  BenchReport cold;
  if (also_cold) {  // first, so that it warms the cache for the other
    evict_from_page_cache(config.input);
    cold = seconds_per_frame(context, config, path);
  }
  const double warm = seconds_per_frame(context, config, path);
  const BenchReport run = BenchReport::parse(read_text(config.output / "report.json", 1 << 24));
  const auto mebibytes = [&](const char* key) {
    return run.at(key).is_null() ? BenchReport() : BenchReport(run.at(key).get<double>() / 0x1p20);
  };
  return {{"case", label},
          {"s_per_frame", warm},
          {"cold_s_per_frame", cold},
          {"frames_per_s", 1 / warm},
          {"host_MiB", mebibytes("peak_host_bytes")},
          {"gpu_MiB", mebibytes("peak_gpu_bytes")},
          {"read_MiB", mebibytes("bytes_read")},
          {"passes", run.at("passes")},
          {"samples_per_ray", run.at("samples_per_ray")}};
}

RenderStatistics time_transfer(const RenderConfig& config, Device& device) {
  Reporter silent;
  const std::unique_ptr<FluidSource> source = open_fluid(config.input, device, silent);
  const Scene scene{resolve(config, source->catalog()).timeline, {view_of(config)}};
  Renderer renderer(*source, device, config.memory);
  RenderStatistics best{.transfer_seconds = 1e30};
  for (int repeat = 0; repeat < 3; ++repeat) {
    renderer.plan(scene);
    best = std::ranges::min(best, renderer.render([](std::vector<Frame>&&) {}, silent), {},
                            &RenderStatistics::transfer_seconds);
  }
  return best;
}

RenderConfig paper_config(const BenchContext& context, const fs::path& input, int frames) {
  const BlackHole hole{6.5e9, 16.9};
  const int pixels = context.options.size.pixels;
  return {.input = input,
          .black_hole = hole,
          .plasma = {.mass_unit_g = SyntheticFlow::kMassUnitG, .parameters = {{"r_high", {40}}}, .r_max_rg = 100},
          .camera = {.inclination_deg = 163,
                     .fov_rg = 160 / hole.uas_per_rg(),
                     .width = pixels,
                     .height = pixels,
                     .supersample = 1},
          .frequencies_hz = {230e9},
          .light = Light::kSlow,
          .frames = {.start_tg = kFirstFrameState * SyntheticFlow::kCadenceTg, .step_tg = 0.5, .count = frames},
          .device = context.options.device,
          .threads = context.options.threads,
          .output = context.folder / "output"};
}

void bench_paper(const BenchContext& context, BenchReport& report) {
  const RenderConfig dense = archive_config(context, kPaperFrames, report);
  report["pixels"] = dense.camera.width;
  BenchReport& rows = report["results"];

  RenderConfig config =
      paper_config(context, context.input.deflated_dumps(kFirstFrameState, kPaperFrames), kPaperFrames);
  config.light = Light::kFast;
  rows.push_back(measure_process(context, "a: fast light, gzip dumps", config, true));
  config = paper_config(context, context.input.sparse_dumps(kSpanBesideFramesTg + 0.5 * kPaperFrames), kPaperFrames);
  rows.push_back(measure_process(context, "b: slow light, 0.5 M dumps", config, true));
  rows.push_back(measure_process(context, "c: slow light, 0.1 M archive", dense, true));
  config = dense;
  config.memory = {MemoryBudget::Kind::kLow};
  rows.push_back(measure_process(context, "d: the same in low memory", config, true));
  config = dense;
  config.frequencies_hz = {86e9, 230e9, 345e9};
  rows.push_back(measure_process(context, "e: as c, at three frequencies", config, false));
}

void bench_movie(const BenchContext& context, BenchReport& report) {
  RenderConfig config = archive_config(context, context.options.size.movie_frames, report);
  config.memory = {MemoryBudget::Kind::kFixed, std::size_t{16} << 30};
  config.pictures = false;
  config.camera.width = config.camera.height = context.options.size.movie_pixels;
  report["pixels"] = config.camera.width;
  report["results"].push_back(measure_process(context, "movie: slow light, 0.1 M archive", config, false));
}

void bench_lanes(const BenchContext& context, BenchReport& report) {
  RenderConfig config = paper_config(context, context.input.dense_dumps(kFirstFrameState, 1), 1);
  config.light = Light::kFast;
  report["pixels"] = config.camera.width;
  double one_lane_seconds = 0;
  for (const Backend backend : {Backend::kCpuOneLane, Backend::kCpu}) {
    Device device(backend, context.options.threads);
    const RenderStatistics best = time_transfer(config, device);
    one_lane_seconds = backend == Backend::kCpuOneLane ? best.transfer_seconds : one_lane_seconds;
    report["results"].push_back(
        {{"transfer on", device.description()},
         {"seconds", best.transfer_seconds},
         {"ns_per_sample_and_thread", 1e9 * best.transfer_seconds * device.threads() / best.samples[0]},
         {"speedup", one_lane_seconds / best.transfer_seconds}});
  }
}

}  // namespace slowlight
