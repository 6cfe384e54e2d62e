#include "grrt/render_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "codec/io/stopwatch.hpp"
#include "codec/io/text.hpp"
#include "grrt/config/choices.hpp"
#include "grrt/output/output_folder.hpp"
#include "grrt/render/renderer.hpp"
#include "kernels/platform/host_memory.hpp"

namespace slowlight {
namespace {

std::string describe_job(const RenderConfig& config, const Timeline& timeline, const FluidCatalog& catalog) {
  std::vector<std::string> frequencies;
  std::ranges::transform(config.frequencies_hz, std::back_inserter(frequencies), format_frequency);
  const CameraConfig& camera = config.camera;
  return fmt::format("Input:    {} of {} cells, t = {:.3f} to {:.3f} M, spin {:g}\n",
                     counted(catalog.times_tg.size(), "state"), fmt::join(catalog.simulation.cells, " x "),
                     catalog.times_tg.front(), catalog.times_tg.back(), catalog.simulation.coordinates.spin) +
         fmt::format("Camera:   {} x {} pixels across {:.4g} uas ({:.4g} M), inclination {:g} deg, {}\n", camera.width,
                     camera.height, camera.fov_rg * config.black_hole.uas_per_rg(), camera.fov_rg,
                     camera.inclination_deg, fmt::join(frequencies, ", ")) +
         fmt::format("Frames:   {} in {} light, t = {:.3f} to {:.3f} M, from the fluid of t = {:.3f} to {:.3f} M",
                     timeline.frame_count(), name_in(kLightNames, timeline.light), timeline.clock_times_tg.front(),
                     timeline.clock_times_tg.back(), timeline.simulation_time_tg(0) - timeline.max_delay_tg,
                     timeline.simulation_time_tg(timeline.frame_count() - 1) + timeline.max_lead_tg);
}

std::string describe_plan(const MemoryPlan& plan, const Device& device) {
  const std::string memory = device.is_cuda()
                                 ? fmt::format("{} on the GPU and {} on the host", format_bytes(plan.device_bytes),
                                               format_bytes(plan.host_bytes))
                                 : format_bytes(plan.device_bytes + plan.host_bytes);
  return fmt::format("Plan:     {} {} on {}, in at most {}", plan.passes(), plan.passes() == 1 ? "pass" : "passes",
                     device.description(), memory);
}

std::string describe_reading(std::size_t bytes, const FluidCatalog& catalog) {
  return fmt::format("{} ({} bytes), {:.1f}% of the input", format_bytes(bytes), bytes,
                     100 * static_cast<double>(bytes) / static_cast<double>(catalog.stored_bytes));
}

void describe_light(const RenderConfig& config, const Timeline& timeline, const OutputFolder& output,
                    Reporter& reporter, std::ostream& results) {
  double early_share = 0;
  for (std::size_t frequency = 0; frequency < config.frequencies_hz.size(); ++frequency) {
    const OutputFolder::Summary& summary = output.summaries()[frequency];
    const auto& [i, q, u, v] = summary.flux_jy;
    results << fmt::format("Flux:     {:.5g} Jy at {}", i, format_frequency(config.frequencies_hz[frequency]));
    if (i > 0) {
      results << fmt::format(", net polarization {:.2f}% linear and {:.2f}% circular", 100 * std::hypot(q, u) / i,
                             100 * v / i);
      early_share = std::max(early_share, summary.early_flux_jy / i);
    }
    results << '\n';
  }
  if (timeline.light == Light::kSlow) {
    results << fmt::format("Early:    {:.2g}% of the flux was emitted before max_delay of {:g} M\n", 100 * early_share,
                           timeline.max_delay_tg);
    if (early_share > 0.01) {
      reporter.warn(
          "over 1% of the flux was taken at the limit of `frames.max_delay`, not at its own time. Raise that limit.");
    }
  }
}

}  // namespace

void run_render(RenderConfig config, const RunOptions& options, Reporter& reporter, std::ostream& results) {
  const Stopwatch stopwatch;
  Device device(choose_backend(config.device), config.threads);
  const std::unique_ptr<FluidSource> source = open_fluid(config.input, device, reporter);
  const FluidCatalog& catalog = source->catalog();
  const Timeline timeline = resolve_timeline(config, catalog);
  OutputFolder output(config, catalog.simulation, timeline, options.overwrite || options.dry_run);
  const auto announce = [&](const std::string& text) {
    if (options.dry_run) {
      results << text << '\n';
    } else {
      reporter.note(text);
    }
  };
  announce(describe_job(config, timeline, catalog));

  RenderStatistics statistics;
  std::size_t freed_bytes = 0;
  std::size_t passes = 0;
  {
    Renderer renderer(config, timeline, *source, device, OutputFolder::host_bytes(config));
    announce(describe_plan(renderer.plan(), device));
    if (options.dry_run) {
      announce("To read:  about " + describe_reading(renderer.bytes_to_read(), catalog));
      return;
    }
    passes = renderer.plan().passes();
    output.begin();
    statistics = renderer.render([&](Frame&& frame) { output.add(std::move(frame)); }, reporter);
    freed_bytes = device.is_cuda() ? available_host_bytes() / 2 : device.allocated_bytes();
  }
  output.finish(device.threads(), freed_bytes, reporter);

  const double seconds = stopwatch.seconds();
  const double rays = static_cast<double>(config.camera.width) * config.camera.height * timeline.frame_count();
  const nlohmann::ordered_json report{
      {"device", device.description()},
      {"frames", timeline.frame_count()},
      {"seconds", seconds},
      {"passes", passes},
      {"samples_per_ray", statistics.samples / rays},
      {"bytes_read", source->counts().bytes},
      {"input_bytes", catalog.stored_bytes},
      {"tiles_decoded", source->counts().tiles},
      {"peak_host_bytes", peak_resident_host_bytes()},
      {"peak_gpu_bytes", device.is_cuda() ? nlohmann::ordered_json(device.peak_bytes()) : nullptr}};
  publish_text(config.output / "report.json", report.dump(2) + "\n", Durability::kAtomic);
  describe_light(config, timeline, output, reporter, results);
  results << fmt::format("Read:     {}; {} decoded\n", describe_reading(source->counts().bytes, catalog),
                         counted(source->counts().tiles, "tile"));
  results << fmt::format(
      "Memory:   {} at the peak{}\n", format_bytes(peak_resident_host_bytes()),
      device.is_cuda() ? fmt::format(" on the host, and {} on the GPU", format_bytes(device.peak_bytes())) : "");
  results << fmt::format("Time:     {:.3g} s, {:.3g} s a frame, with {:.0f} samples a ray\n", seconds,
                         seconds / timeline.frame_count(), statistics.samples / rays);
  results << fmt::format("Output:   {}\n", config.output.string());
}

}  // namespace slowlight
