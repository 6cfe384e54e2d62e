#include <fmt/format.h>

#include <numeric>
#include <sstream>

#include "base/stopwatch.hpp"
#include "bench/bench.hpp"
#include "grrt/pipeline/capture/capture_run.hpp"
#include "grrt/products/capture/capture_reader.hpp"
#include "grrt/products/capture/capture_writer.hpp"

namespace slowlight {
namespace {

template <class Action>
double milliseconds_of(const Action& action) {
  const Stopwatch stopwatch;
  action();
  return 1e3 * stopwatch.seconds();
}

}  // namespace

void bench_capture(const BenchContext& context, BenchReport& report) {
  RenderConfig config =
      paper_config(context, context.options.dumps.empty() ? context.input.dense_dumps(0, 1) : context.options.dumps, 1);
  config.light = Light::kFast;
  config.frames = {.count = 1};
  config.camera.width = config.camera.height = 64;
  std::ostringstream unread;
  run_capture(config, {}, context.reporter, unread);
  const CaptureReader source(config.output / "capture.h5");
  std::vector<std::size_t> all(source.ray_count());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::size_t> ten(10);
  std::ranges::generate(ten, [&, next = std::size_t{0}]() mutable { return next++ * all.size() / ten.size() + 7; });
  std::vector<CaptureRows> blocks;
  source.stream(all, [&](const CaptureRows& rows) { blocks.push_back(rows); });
  const auto raw_bytes =
      static_cast<double>(4 * source.row_count() * (blocks[0].integers.size() + blocks[0].reals.size()));
  report.update(BenchReport{{"rays", all.size()}, {"rows", source.row_count()}, {"raw_MiB", raw_bytes / 0x1p20}});

  const std::filesystem::path path = context.folder / "trial.h5";
  for (const CaptureLayout& layout : std::initializer_list<CaptureLayout>{{8192, false, 0},
                                                                          {8192, false, 1},
                                                                          {2048, true, 1},
                                                                          {8192, true, 1},
                                                                          {32768, true, 1},
                                                                          {131072, true, 1},
                                                                          {8192, true, 6}}) {
    const double write_ms = milliseconds_of([&] {
      CaptureWriter writer(path, Device(Backend::kCpu, context.options.threads).threads(), layout);
      std::ranges::for_each(blocks, [&](const CaptureRows& rows) { writer.append(rows); });
      writer.finish(source.header());
    });
    report["results"].push_back(
        {{"filter", layout.deflate_level == 0
                        ? "none"
                        : fmt::format("{}deflate {}", layout.shuffles ? "shuffle, " : "", layout.deflate_level)},
         {"chunk_rows", layout.chunk_rows},
         {"share_of_raw", static_cast<double>(std::filesystem::file_size(path)) / raw_bytes},
         {"write_ms", write_ms},
         {"read_ms", milliseconds_of([&] { CaptureReader(path).read(all); })},
         {"stream_ms", milliseconds_of([&] { CaptureReader(path).stream(all, [](const CaptureRows&) {}); })},
         {"ten_rays_ms", milliseconds_of([&] { CaptureReader(path).read(ten); })}});
  }
}

}  // namespace slowlight
