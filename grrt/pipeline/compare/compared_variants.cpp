#include "grrt/pipeline/compare/compared_variants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "codec/decode/open_fluid.hpp"
#include "codec/encode/encode_dumps.hpp"
#include "grrt/config/renderable.hpp"
#include "grrt/pipeline/compare/cadence.hpp"
#include "grrt/pipeline/compare/encoded_archives.hpp"
#include "grrt/products/folder/product_names.hpp"
#include "grrt/render/plan/schedule.hpp"
#include "kernels/transfer/transfer_job.hpp"

namespace slowlight {

Resolved with_usual_variants(Resolved model, const FluidCatalog& catalog) {
  CompareConfig& compare = model.config.compare;
  if (model.config.source.is_set()) {
    throw InputError("an analytic source has no cadence. Render it twice, and use `slowlight compare --images`.");
  }
  if (catalog.times_tg.size() < 3) {
    throw InputError(
        fmt::format("cannot compare cadences: '{}' has only {}. Name a folder of dense dumps, or an archive.",
                    model.config.input.string(), counted(catalog.times_tg.size(), "state")));
  }
  if (compare.cadences_tg.empty() && compare.archives.empty() && compare.profiles.empty() && !compare.fast_light) {
    const double spacing = usual_spacing_tg(catalog.times_tg);
    for (const std::size_t stride : {2, 5, 10}) {
      if (stride < catalog.times_tg.size() - 1) {
        compare.cadences_tg.push_back(std::stod(fmt::format("{:.3g}", static_cast<double>(stride) * spacing)));
      }
    }
    compare.fast_light = model.timeline.light == Light::kSlow;
  }
  return model;
}

ComparedVariants::ComparedVariants(const RenderConfig& config, const Timeline& timeline, FluidSource& input,
                                   Device& device, Reporter& reporter)
    : config_(config),
      timeline_(timeline),
      input_(input),
      catalog_(input.catalog()),
      device_(device),
      reporter_(reporter),
      needed_{states_around(catalog_.times_tg, timeline.simulation_time_tg(0) - timeline.max_delay_tg).first,
              states_around(catalog_.times_tg,
                            timeline.simulation_time_tg(timeline.frame_count() - 1) + timeline.max_lead_tg)
                  .last} {
  if (!catalog_.mesh_changes.empty()) {
    throw InputError(
        fmt::format("cannot compare: the mesh of '{}' changes in time (adaptive refinement), so its states cannot be "
                    "interpolated or "
                    "archived. Use a folder with only dumps of one mesh.",
                    config.input.string()));
  }
  const CompareConfig& compare = config.compare;
  const std::size_t count = compare.cadences_tg.size() + compare.archives.size() + compare.profiles.size();
  if (count >= kMaxVariants) {
    throw InputError(fmt::format("`compare` names {} cadences and archives, and the limit is {}. Split it in two.",
                                 count, kMaxVariants - 1));
  }
  if (compare.fast_light && timeline.light == Light::kFast) {
    throw InputError("`compare.fast_light` sets fast light against slow, but `light` is fast. Remove one of them.");
  }
  if (!compare.profiles.empty() && catalog_.decodes_whole_groups) {
    throw InputError(
        fmt::format("`compare.profile` encodes dumps, but '{}' is an archive. Name the dumps as the input, or "
                    "list other archives under `compare.archives`.",
                    config.input.string()));
  }
  for (const double cadence_tg : compare.cadences_tg) {
    add_cadence(cadence_tg);
  }
  for (const std::filesystem::path& path : compare.archives) {
    add_archive(path, path.filename().string());
  }
}

double ComparedVariants::bytes_per_dump() const {
  return catalog_.decodes_whole_groups
             ? static_cast<double>(catalog_.simulation.cell_count() * kChannels * sizeof(float))
             : static_cast<double>(catalog_.stored_bytes) / static_cast<double>(catalog_.times_tg.size());
}

void ComparedVariants::add(VariantResult result, const Variant& variant) {
  const std::string stem = result.folder;
  for (int copy = 2; std::ranges::count(results_, result.folder, &VariantResult::folder) > 0; ++copy) {
    result.folder = fmt::format("{}_{}", stem, copy);
  }
  const std::vector<double>& times = variant.source->catalog().times_tg;
  int kept = 0;
  for (const int state : variant.states) {
    const bool is_needed =
        times[state] >= catalog_.times_tg[needed_.first] && times[state] <= catalog_.times_tg[needed_.last];
    kept += is_needed ? 1 : 0;
  }
  result.bytes *= kept;
  results_.push_back(std::move(result));
  variants_.push_back(variant);
}

void ComparedVariants::add_cadence(double cadence_tg) {
  add({VariantKind::kCadence, fmt::format("every {:.4g} M", cadence_tg), fmt::format("cadence_{:.4g}M", cadence_tg),
       cadence_tg, bytes_per_dump()},
      {&input_, states_at_cadence(catalog_.times_tg, cadence_tg, config_.input)});
}

void ComparedVariants::add_archive(const std::filesystem::path& path, const std::string& name) {
  FluidSource& source =
      *archives_.emplace_back(open_fluid(path, device_, reporter_, config_.plasma.entropy, given_parameters(config_)));
  const FluidCatalog& other = source.catalog();
  if (const auto difference = find_difference(other.simulation, catalog_.simulation)) {
    throw InputError(fmt::format("'{}' and '{}' are not of one run: they differ in {}. Name an archive of the input.",
                                 path.string(), config_.input.string(), *difference));
  }
  const double begin_tg = catalog_.times_tg[needed_.first];
  const double end_tg = catalog_.times_tg[needed_.last];
  if (other.times_tg.front() > begin_tg || other.times_tg.back() < end_tg) {
    throw InputError(
        fmt::format("'{}' covers t = {:.3f} to {:.3f} M, but the frames need {:.3f} to {:.3f} M. Encode the "
                    "rest, or change `frames`.",
                    path.string(), other.times_tg.front(), other.times_tg.back(), begin_tg, end_tg));
  }
  std::vector<int> states(other.times_tg.size());
  std::iota(states.begin(), states.end(), 0);
  const double bytes_per_state = static_cast<double>(other.stored_bytes) / static_cast<double>(states.size());
  const double cadence_tg = states.size() > 1 ? usual_spacing_tg(other.times_tg) : 0;
  add({VariantKind::kArchive, name, "archive_" + file_name_from(name), cadence_tg, bytes_per_state},
      {&source, std::move(states)});
}

std::size_t ComparedVariants::encoding_bytes() const {
  const Schedule schedule(timeline_, catalog_);
  const int states = schedule.states_of(timeline_.frame_count() - 1).last - schedule.states_of(0).first;
  std::size_t held_states = 0;
  for (const std::string& profile : config_.compare.profiles) {
    const int gop = settings_of_profile(profile).value_or(CodecSettings()).gop;
    held_states = std::max<std::size_t>(held_states, std::min(gop, states) + 6);
  }
  return held_states * catalog_.simulation.cell_count() * kChannels * sizeof(float);
}

void ComparedVariants::encode_archives() {
  if (config_.compare.profiles.empty()) {
    return;
  }
  Reporter silent;
  DumpSeries series = find_dumps_beside(config_.input, silent, config_.compare.archives);
  const Schedule schedule(timeline_, catalog_);
  const StateRange states{schedule.states_of(0).first, schedule.states_of(timeline_.frame_count() - 1).last};
  const double begin_tg = catalog_.times_tg[states.first];
  const double end_tg = catalog_.times_tg[states.last];
  std::erase_if(series.dumps, [&](const DumpEntry& dump) { return dump.time_tg < begin_tg || dump.time_tg > end_tg; });
  for (const std::string& profile : config_.compare.profiles) {
    const CodecSettings settings = settings_of_profile(profile).value_or(CodecSettings());
    const std::filesystem::path path = encoded_archive_path(config_.output, profile);
    discard_if_stale(path, std::span(catalog_.digests).subspan(states.first, states.count()));
    encode_dumps(series, path, {settings, {}, device_.threads(), known_parameters(catalog_.simulation)}, reporter_);
    add_archive(path, profile);
  }
}

std::string ComparedVariants::digest_of(int frame, const Variant* variant) const {
  const StateRange states = Schedule(timeline_, catalog_).states_of(frame);
  // The number of variants decides which frequencies share their steps.
  std::string digest = fmt::format("{} {}", variants_.size(), catalog_.digest_of(states));
  // They share their steps too, so the frame of each depends on the states of all.
  for (const Variant& each : variants_) {
    digest += &each == variant ? " own " : " ";
    for (const int state : enclosing_states(each, catalog_.times_tg[states.first], catalog_.times_tg[states.last])) {
      digest += each.source->catalog().digest_of({state, state});
    }
  }
  return digest;
}

std::vector<VariantResult> ComparedVariants::blank_results() const {
  const double spacing = usual_spacing_tg(catalog_.times_tg);
  const double bytes_per_state =
      static_cast<double>(catalog_.stored_bytes) / static_cast<double>(catalog_.times_tg.size());
  std::vector<VariantResult> results{
      {VariantKind::kReference, "reference", "reference", spacing, bytes_per_state * needed_.count()}};
  results.insert(results.end(), results_.begin(), results_.end());
  if (config_.compare.fast_light) {
    std::set<int> states;
    for (int frame = 0; frame < timeline_.frame_count(); ++frame) {
      const StateRange around = states_around(catalog_.times_tg, timeline_.simulation_time_tg(frame));
      states.insert({around.first, around.last});
    }
    results.push_back({VariantKind::kFastLight, "fast light", "fast_light", spacing,
                       bytes_per_dump() * static_cast<double>(states.size())});
  }
  return results;
}

}  // namespace slowlight
