#include "grrt/pipeline/run_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/host_memory.hpp"
#include "base/text.hpp"
#include "grrt/pipeline/error_budget.hpp"

namespace slowlight {

std::string describe_job(const Job& job, const FluidCatalog& catalog) {
  const RenderConfig& config = job.config;
  const Timeline& timeline = job.timeline;
  const std::vector<std::string> frequencies = transformed(config.frequencies_hz, format_frequency);
  const CameraConfig& camera = config.camera;
  const std::string input =
      config.source.is_set()
          ? fmt::format("Source:   {}, spin {:g}\n", config.source.name, catalog.simulation.coordinates.spin)
          : fmt::format("Input:    {} of {}{}, t = {:.3f} to {:.3f} M, spin {:g}\n",
                        counted(catalog.times_tg.size(), "state"), catalog.simulation.describe_cells(),
                        catalog.mesh_changes.empty() ? "" : " at first", catalog.times_tg.front(),
                        catalog.times_tg.back(), catalog.simulation.coordinates.spin);
  return input +
         fmt::format("Camera:   {} x {} pixels across {:.4g} uas ({:.4g} M), inclination {:g} deg, {}\n", camera.width,
                     camera.height, camera.fov_rg * config.black_hole.uas_per_rg(), camera.fov_rg,
                     camera.inclination_deg, fmt::join(frequencies, ", ")) +
         fmt::format("Frames:   {} in {} light, t = {:.3f} to {:.3f} M, from the fluid of t = {:.3f} to {:.3f} M",
                     timeline.frame_count(), word_of(config, "light"), timeline.clock_times_tg.front(),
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

std::string describe_reading(std::size_t bytes, std::size_t input_bytes) {
  return fmt::format("{} ({} bytes), {:.1f}% of the input", format_bytes(bytes), bytes,
                     100 * static_cast<double>(bytes) / static_cast<double>(std::max<std::size_t>(input_bytes, 1)));
}

std::string describe_dry_run(Renderer& renderer, Scene scene) {
  const MemoryPlan plan = renderer.plan(std::move(scene));
  return describe_plan(plan, renderer.device()) + "\nTo read:  about " +
         describe_reading(renderer.bytes_to_read(), renderer.source().catalog().stored_bytes);
}

std::string describe_memory(const Device& device) {
  return fmt::format(
      "Memory:   {} at the peak{}\n", format_bytes(peak_resident_host_bytes()),
      device.is_cuda() ? fmt::format(" on the host, and {} on the GPU", format_bytes(device.peak_bytes())) : "");
}

std::string describe_light(const Job& job) {
  const RenderConfig& config = job.config;
  std::string text =
      !config.plasma.flux.is_set() && !job.fit.is_extended
          ? ""
          : fmt::format("Fit:      mass unit {:g} g, for {}\n", job.fit.mass_unit_g, format_target(job.fit.flux));
  for (std::size_t frequency = 0; frequency < job.band_points.size(); ++frequency) {
    text += fmt::format("Band:     {} about {}\n", counted(job.band_points[frequency], "point"),
                        format_frequency(config.frequencies_hz[frequency]));
  }
  for (std::size_t frequency = 0; frequency < job.means.size(); ++frequency) {
    const Measures& mean = job.means[frequency];
    const double i = mean["I_Jy"];
    text += fmt::format("Flux:     {:.5g} Jy at {}", i, format_frequency(config.frequencies_hz[frequency]));
    text += i > 0 ? fmt::format(", net polarization {:.2f}% linear and {:.2f}% circular\n",
                                100 * std::hypot(mean["Q_Jy"], mean["U_Jy"]) / i, 100 * mean["V_Jy"] / i)
                  : "\n";
  }
  for (std::size_t frequency = 0; frequency < job.errors.size(); ++frequency) {
    const auto& [i, q, u, v] = job.errors[frequency];
    text += fmt::format("Error:    I {}, Q {}, U {}, V {} of the norm of I, at {}\n", Table::Cell(i, 2).shown,
                        Table::Cell(q, 2).shown, Table::Cell(u, 2).shown, Table::Cell(v, 2).shown,
                        format_frequency(config.frequencies_hz[frequency]));
  }
  for (std::size_t frequency = 0; frequency < job.budgets.size(); ++frequency) {
    text += fmt::format("Budget:   {}{}\n",
                        job.budgets.size() > 1 ? format_frequency(config.frequencies_hz[frequency]) + ": " : "",
                        describe_budget(job.budgets[frequency], job.timeline));
  }
  return text;
}

RunAccount::RunAccount(std::span<Pipeline* const> pipelines) : seconds(pipelines[0]->seconds()) {
  for (Pipeline* pipeline : pipelines) {
    std::ranges::for_each(pipeline->jobs(), [&](const Job& job) { jobs.push_back(&job); });
    totals.passes += pipeline->totals().passes;
    totals.frames += pipeline->totals().frames;
    totals.rays += pipeline->totals().rays;
    totals.samples += pipeline->totals().samples;
    read.bytes += pipeline->renderer().source().counts().bytes;
    read.tiles += pipeline->renderer().source().counts().tiles;
    input_bytes += pipeline->catalog().stored_bytes;
  }
}

std::string report_json(const RunAccount& account, const Device& device) {
  const RunTotals& totals = account.totals;
  nlohmann::ordered_json budgets = nlohmann::ordered_json::array();
  for (const Job* each : account.jobs) {
    const Job& job = *each;
    const RenderConfig& config = job.config;
    for (std::size_t frequency = 0; frequency < job.budgets.size(); ++frequency) {
      budgets.push_back({{"frequency_Hz", config.frequencies_hz[frequency]}});
      if (!config.choices.empty()) {
        budgets.back()["folder"] = config.output.filename().string();
      }
      budgets.back().update(budget_json(job.budgets[frequency]));
    }
  }
  const nlohmann::ordered_json report{
      {"device", device.description()},
      {"frames", static_cast<std::size_t>(totals.frames)},
      {"seconds", account.seconds},
      {"passes", totals.passes},
      {"samples_per_ray", totals.samples / totals.rays},
      {"bytes_read", account.read.bytes},
      {"input_bytes", account.input_bytes},
      {"tiles_decoded", account.read.tiles},
      {"peak_host_bytes", peak_resident_host_bytes()},
      {"peak_gpu_bytes", device.is_cuda() ? nlohmann::ordered_json(device.peak_bytes()) : nullptr},
      {"error_budget", budgets}};
  return report.dump(2) + "\n";
}

}  // namespace slowlight
