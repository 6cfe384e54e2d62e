#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/stopwatch.hpp"
#include "bench/bench.hpp"
#include "codec/decode/tile_decoder.hpp"
#include "codec/encode/encode_dumps.hpp"

namespace slowlight {
namespace {

/// Includes reading and checking the units, and copying them to the device. The values stay there.
double decoding_seconds(const Archive& archive, Device& device) {
  TileDecoder decoder(archive, device);
  double best = 1e30;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const Stopwatch stopwatch;
    for (int group = 0; group < archive.manifest().group_count(); ++group) {
      decoder.decode_all(0, archive.manifest().states_of(group), [](const DecodedTiles&) {});
    }
    best = std::min(best, stopwatch.seconds());
  }
  return best;
}

}  // namespace

void bench_codec(const BenchContext& context, BenchReport& report) {
  const int generated = context.options.size.codec_states;
  const DumpSeries series =
      find_dumps(context.options.dumps.empty() ? context.input.dense_dumps(0, generated) : context.options.dumps,
                 context.reporter);
  const auto states = static_cast<int>(series.dumps.size());
  if (states < 3) {
    throw InputError(
        fmt::format("cannot time the codec on '{}': it has no state between two anchors. Name a longer run.",
                    context.options.dumps.string()));
  }
  const double state_values = static_cast<double>(volume(mesh_parts(series.first.layout)[0].tiling.cells)) * kChannels;
  const std::vector<std::string> primitives_alone{with_fields(series.first.layout, {}).datasets()};
  report["cells"] = fmt::format("{}", fmt::join(series.first.simulation.cells, " x "));
  const double megabytes = 4e-6 * states * state_values;
  report["states"] = states;
  Device chosen(choose_backend(context.options.device), context.options.threads);
  for (const char* profile : {"adaptive", "paper"}) {
    for (int threads = 1; threads != 0; threads = threads < chosen.threads() ? chosen.threads() : 0) {
      const std::filesystem::path folder = context.folder / fmt::format("{}-{}.ddc", profile, threads);
      const Stopwatch stopwatch;
      const EncodeSummary summary = encode_dumps(
          series, folder, {settings_of_profile(profile).value_or(CodecSettings()), primitives_alone, threads},
          context.reporter);
      const double encoding_seconds = stopwatch.seconds() - summary.reading_seconds;
      const Archive archive(folder);
      const Manifest& manifest = archive.manifest();
      Device host(Backend::kCpu, threads);
      report["results"].push_back(
          {{"profile", profile},
           {"threads", threads},
           {"bits_per_coded_value", 8 * static_cast<double>(total_bytes(manifest.groups)) /
                                        (static_cast<double>(states - manifest.anchors.size()) * state_values)},
           {"encode_MB_per_s", megabytes / encoding_seconds},
           {"decode_MB_per_s", megabytes / decoding_seconds(archive, host)},
           {"gpu_decode_GB_per_s",
            chosen.is_cuda() ? BenchReport(megabytes / 1000 / decoding_seconds(archive, chosen)) : BenchReport()}});
    }
  }
}

}  // namespace slowlight
