#include "grrt/pipeline/run_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/host_memory.hpp"
#include "base/text.hpp"
#include "grrt/config/choices.hpp"
#include "grrt/config/survey_keys.hpp"
#include "grrt/pipeline/error_budget.hpp"

namespace slowlight {
namespace {

/// The heading and the cell for what a model took from a list.
std::pair<std::string, Table::Cell> survey_column(const SurveyChoice& choice, const RenderConfig& config) {
  const SurveyKey& key = *std::ranges::find(survey_keys(), choice.key, &SurveyKey::name);
  if (key.value != nullptr) {
    return {std::string(key.column), {key.value(config), 6}};
  }
  const std::optional<LeadingNumber> number = leading_number(choice.word);
  return {choice.key.substr(choice.key.find('.') + 1),
          number ? Table::Cell(number->value, 6) : Table::Cell(choice.word)};
}

}  // namespace

std::string describe_job(const RenderConfig& config, const Timeline& timeline, const FluidCatalog& catalog) {
  std::vector<std::string> frequencies;
  std::ranges::transform(config.frequencies_hz, std::back_inserter(frequencies), format_frequency);
  const CameraConfig& camera = config.camera;
  const std::string input =
      catalog.is_analytic()
          ? fmt::format("Source:   {}, spin {:g}\n", name_in(kSourceNames, config.source.model), catalog.analytic.spin)
          : fmt::format("Input:    {} of {} cells, t = {:.3f} to {:.3f} M, spin {:g}\n",
                        counted(catalog.times_tg.size(), "state"), fmt::join(catalog.simulation.cells, " x "),
                        catalog.times_tg.front(), catalog.times_tg.back(), catalog.simulation.coordinates.spin);
  return input +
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
  return fmt::format(
      "{} ({} bytes), {:.1f}% of the input", format_bytes(bytes), bytes,
      100 * static_cast<double>(bytes) / static_cast<double>(std::max<std::size_t>(catalog.stored_bytes, 1)));
}

std::string describe_dry_run(const Renderer& renderer, const Device& device, const FluidCatalog& catalog) {
  return describe_plan(renderer.plan(), device) + "\nTo read:  about " +
         describe_reading(renderer.bytes_to_read(), catalog);
}

std::string describe_memory(const Device& device) {
  return fmt::format(
      "Memory:   {} at the peak{}\n", format_bytes(peak_resident_host_bytes()),
      device.is_cuda() ? fmt::format(" on the host, and {} on the GPU", format_bytes(device.peak_bytes())) : "");
}

std::string describe_fit(const PlasmaConfig& plasma) {
  return plasma.flux ? fmt::format("Fit:      mass unit {:g} g, for {:g} Jy at {}\n", plasma.mass_unit_g,
                                   plasma.flux->jansky, format_frequency(plasma.flux->frequency_hz))
                     : "";
}

std::string describe_light(const JobResult& result) {
  const RenderConfig& config = result.job->config;
  std::string text = describe_fit(config.plasma);
  for (std::size_t frequency = 0; frequency < result.means.size(); ++frequency) {
    const auto& [i, q, u, v] = result.means[frequency].polarimetry.flux_jy;
    text += fmt::format("Flux:     {:.5g} Jy at {}", i, format_frequency(config.frequencies_hz[frequency]));
    text += i > 0 ? fmt::format(", net polarization {:.2f}% linear and {:.2f}% circular\n", 100 * std::hypot(q, u) / i,
                                100 * v / i)
                  : "\n";
  }
  for (std::size_t frequency = 0; frequency < result.errors.size(); ++frequency) {
    const auto& [i, q, u, v] = result.errors[frequency];
    text += fmt::format("Error:    I {}, Q {}, U {}, V {} of the norm of I, at {}\n", Table::Cell(i, 2).shown,
                        Table::Cell(q, 2).shown, Table::Cell(u, 2).shown, Table::Cell(v, 2).shown,
                        format_frequency(config.frequencies_hz[frequency]));
  }
  for (std::size_t frequency = 0; frequency < result.budgets.size(); ++frequency) {
    text += fmt::format("Budget:   {}{}\n",
                        result.budgets.size() > 1 ? format_frequency(config.frequencies_hz[frequency]) + ": " : "",
                        describe_budget(result.budgets[frequency], result.job->timeline));
  }
  return text;
}

Table survey_table(std::span<const JobResult> results, bool is_brief) {
  const std::vector<std::string> names = Measures::heading();
  const auto is_shown = [&](const std::string& name) {
    return !is_brief || name == "I_Jy" || name.starts_with("m_") || name.starts_with("beta2") || name == "v_net";
  };
  Table table;
  for (const JobResult& result : results) {
    const RenderConfig& config = result.job->config;
    for (std::size_t frequency = 0; frequency < result.means.size(); ++frequency) {
      std::vector<Table::Cell>& row = table.rows.emplace_back();
      table.heading.clear();
      const auto add = [&](const std::string& name, const Table::Cell& cell) {
        if (std::ranges::count(table.heading, name) == 0) {  // the mass unit may be a choice too
          table.heading.push_back(name);
          row.push_back(cell);
        }
      };
      for (const SurveyChoice& choice : config.choices) {
        const auto [name, cell] = survey_column(choice, config);
        add(name, cell);
      }
      add("frequency_Hz", config.frequencies_hz[frequency]);
      add("mass_unit_g", {config.plasma.mass_unit_g, 5});
      const std::vector<Table::Cell> cells = result.means[frequency].cells();
      for (std::size_t column = 0; column < names.size(); ++column) {
        if (is_shown(names[column])) {
          add(names[column], cells[column]);
        }
      }
      for (std::size_t stokes = 0; stokes < 4 && !result.errors.empty(); ++stokes) {
        add(fmt::format("error_{}", "IQUV"[stokes]), {result.errors[frequency][stokes], 2});
      }
      if (!is_brief) {
        add("folder", config.output.filename().string());
      }
    }
  }
  return table;
}

std::string report_json(std::span<const JobResult> results, const RunTotals& totals, double seconds,
                        const FluidSource& source, const Device& device) {
  nlohmann::ordered_json budgets = nlohmann::ordered_json::array();
  for (const JobResult& result : results) {
    const RenderConfig& config = result.job->config;
    for (std::size_t frequency = 0; frequency < result.budgets.size(); ++frequency) {
      budgets.push_back({{"frequency_Hz", config.frequencies_hz[frequency]}});
      if (!config.choices.empty()) {
        budgets.back()["folder"] = config.output.filename().string();
      }
      budgets.back().update(budget_json(result.budgets[frequency]));
    }
  }
  const nlohmann::ordered_json report{
      {"device", device.description()},
      {"frames", static_cast<std::size_t>(totals.frames)},
      {"seconds", seconds},
      {"passes", totals.passes},
      {"samples_per_ray", totals.samples / totals.rays},
      {"bytes_read", source.counts().bytes},
      {"input_bytes", source.catalog().stored_bytes},
      {"tiles_decoded", source.counts().tiles},
      {"peak_host_bytes", peak_resident_host_bytes()},
      {"peak_gpu_bytes", device.is_cuda() ? nlohmann::ordered_json(device.peak_bytes()) : nullptr},
      {"error_budget", budgets}};
  return report.dump(2) + "\n";
}

}  // namespace slowlight
