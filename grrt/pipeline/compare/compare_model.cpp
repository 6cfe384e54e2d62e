#include "grrt/pipeline/compare/compare_model.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/host_memory.hpp"
#include "base/parallel_for.hpp"
#include "base/text.hpp"
#include "codec/decode/open_fluid.hpp"
#include "grrt/config/renderable.hpp"
#include "grrt/pipeline/run_report.hpp"
#include "grrt/pipeline/teamwork.hpp"
#include "grrt/products/sky_plane.hpp"
#include "grrt/render/quality.hpp"

namespace slowlight {
namespace {

constexpr std::size_t kFloorPixels = 256;

/// The options of `render` that do not bear on the differences are off.
RenderConfig for_comparison(RenderConfig config) {
  config.maps = config.fits = config.pictures = false;
  config.movie = MovieFormat::kNone;
  return config;
}

}  // namespace

ModelComparison::ModelComparison(const RenderConfig& config, bool overwrite, Reporter& reporter)
    : reporter_(reporter),
      device_(choose_backend(config.device), config.threads),
      pipeline_(config, Front::kCompare, device_, reporter),
      renderer_(pipeline_.renderer()),
      job_(pipeline_.add_job(
          with_usual_variants(resolve(for_comparison(config), pipeline_.catalog()), pipeline_.catalog()))),
      config_(job_.config),
      timeline_(job_.timeline),
      fast_timeline_(timeline_.in_fast_light()),
      compared_(config_, timeline_, renderer_.source(), device_, reporter),
      record_(config_, job_.fit, pipeline_.catalog(), Front::kCompare, overwrite),
      sample_(PixelSample::of(config_.camera, kFloorPixels)) {}

/// The image, and a sample of it at finer steps.
Scene ModelComparison::scene(const Timeline& timeline) const {
  const View view = view_of(job_.fitted_config());
  View finer = view;
  finer.quality = finer_than(finer.quality);
  finer.sample = sample_;
  finer.checks_steps = false;
  const std::size_t folders = compared_.blank_results().size();
  return {timeline,
          {view, finer},
          folders * OutputFolder::host_bytes(config_, timeline.frame_count()),
          timeline.light == timeline_.light ? compared_.variants() : std::vector<Variant>()};
}

void ModelComparison::plan_memory(const Sweep& /*sweep*/, MemoryCheck& check) {
  Scene slow = scene(timeline_);
  // The dumps stand in for each archive that is yet to be made of them, with room for its decoder.
  std::vector<std::unique_ptr<FluidSource>> stand_ins;
  std::vector<int> states(pipeline_.catalog().times_tg.size());
  std::iota(states.begin(), states.end(), 0);
  const std::size_t encoding_bytes = compared_.encoding_bytes();
  for (Reporter silent; stand_ins.size() < config_.compare.profiles.size();) {
    stand_ins.push_back(open_fluid(config_.input, device_, silent, config_.plasma.entropy, given_parameters(config_)));
    slow.variants.push_back({stand_ins.back().get(), states});
    slow.sink_host_bytes += OutputFolder::host_bytes(config_, timeline_.frame_count());
    slow.leftover_bytes += encoding_bytes / 2 + std::min(encoding_bytes, 64 * kMiB);
  }
  renderer_.forget();
  check.add_host_work(encoding_bytes, renderer_);
  check.add(std::move(slow), renderer_);
  if (config_.compare.fast_light) {
    check.add(scene(fast_timeline_), renderer_);
  }
  renderer_.forget();  // other models are planned and run meanwhile
}

std::string ModelComparison::describe_plan() {
  const std::string plan = describe_dry_run(renderer_, scene(timeline_));
  renderer_.forget();
  return describe_job(job_, pipeline_.catalog()) + "\n" + plan + "\n";
}

std::filesystem::path ModelComparison::sample_path(std::size_t variant, int frame) const {
  return floor_sample_path(folders_[variant].config().output, frame);
}

void ModelComparison::take_stock() {
  folders_.clear();
  results_ = compared_.blank_results();
  for (const VariantResult& result : results_) {
    const bool is_fast = result.kind == VariantKind::kFastLight;
    RenderConfig config = job_.fitted_config();
    config.output /= result.folder;
    config.light = is_fast ? Light::kFast : timeline_.light;
    const bool has_own_states = !is_fast && !folders_.empty();
    const Variant* variant = has_own_states ? &compared_.variants()[folders_.size() - 1] : nullptr;
    folders_
        .emplace_back(config, pipeline_.catalog(), is_fast ? fast_timeline_ : timeline_, record_.files(), true,
                      [this, variant](int frame) { return compared_.digest_of(frame, variant); })
        .name_variant(result.name);
  }
}

bool ModelComparison::is_complete() {
  take_stock();
  return std::ranges::all_of(folders_, &OutputFolder::is_complete);
}

/// Beside each frame goes its sample at finer steps, from which the floors are measured.
void ModelComparison::store(std::size_t first_variant, std::vector<Frame>& views) {
  const auto frequencies = std::ssize(config_.frequencies_hz);
  for (std::ptrdiff_t first = 0; first < std::ssize(views[0].images); first += frequencies) {
    const std::size_t variant = first_variant + first / frequencies;
    std::vector<float> finer;
    for (const Image& image : std::span(views[1].images).subspan(first, frequencies)) {
      finer.insert(finer.end(), image.polarized.begin(), image.polarized.end());
    }
    publish_file(sample_path(variant, views[0].index),
                 {reinterpret_cast<const std::uint8_t*>(finer.data()), finer.size() * sizeof(float)},
                 Durability::kAtomic);
    if (!folders_[variant].has(views[0].index)) {
      const auto images = std::make_move_iterator(views[0].images.begin() + first);
      folders_[variant].add(
          {views[0].index, {images, images + frequencies}, views[0].accretion, {}, 0, views[0].pixel_level});
    }
  }
}

int ModelComparison::pixel_level(int frame) const { return read_image(folders_[0].frame_path(frame, 0)).pixel_level; }

/// The variants share one transfer, and the cadences the loading of the input, so each is given its part.
void ModelComparison::record_seconds(std::size_t first, std::size_t end, RenderStatistics statistics,
                                     std::size_t frames) const {
  for (std::size_t index = first; index < end; ++index) {
    const Variant* variant = index > first ? &compared_.variants()[index - 1] : nullptr;
    const FluidSource* source = variant != nullptr ? variant->source : &renderer_.source();
    const double share = variant != nullptr ? static_cast<double>(variant->states.size()) /
                                                  static_cast<double>(source->catalog().times_tg.size())
                                            : 1;
    const double seconds =
        statistics.transfer_seconds / static_cast<double>(end - first) + share * statistics.loading_seconds[source];
    publish_text(folders_[index].config().output / kSecondsName,
                 fmt::format("{}\n", seconds / static_cast<double>(frames)), Durability::kAtomic);
  }
}

std::optional<RenderStatistics> ModelComparison::render_missing(std::size_t first, std::size_t end, Team& team) {
  const std::vector<int> missing = frames_to_render(team, timeline_.frame_count(), [&](int frame) {
    return std::ranges::any_of(std::views::iota(first, end), [&](std::size_t variant) {
      return !folders_[variant].has(frame) || !std::filesystem::exists(sample_path(variant, frame));
    });
  });
  for (std::size_t variant = first; variant < end; ++variant) {
    folders_[variant].begin(team.count == 1);
    make_folder(sample_path(variant, 0).parent_path());
  }
  std::optional<RenderStatistics> statistics;
  if (!missing.empty()) {
    Scene part = scene(first > 0 ? fast_timeline_ : timeline_);
    part.frames = missing;
    if (first > 0) {  // other rays would show as a difference
      std::ranges::transform(missing, std::back_inserter(part.pixel_levels),
                             [&](int frame) { return pixel_level(frame); });
    }
    reporter_.note(slowlight::describe_plan(renderer_.plan(std::move(part)), device_));
    statistics = renderer_.render([&](std::vector<Frame>&& views) { store(first, views); }, reporter_,
                                  first > 0 ? "Fast light" : "Rendering");
    std::ranges::for_each(folders_, &OutputFolder::wait);
  }
  take_turns(team, config_.output, [&] {
    if (statistics) {
      record_seconds(first, end, *statistics, missing.size());
    }
  });
  return statistics;
}

std::optional<RenderStatistics> ModelComparison::deliver(const Sweep& /*sweep*/, Team& team) {
  write_record(team, config_.output, record_);
  if (!std::exchange(has_archives_, true) && !config_.compare.profiles.empty()) {
    renderer_.forget();
    take_turns(team, config_.output, [&] { compared_.encode_archives(); });
  }
  take_stock();
  return render_missing(0, 1 + compared_.variants().size(), team);
}

void ModelComparison::render(Team& team) {
  if (!has_archives_) {
    reporter_.note(describe_job(job_, pipeline_.catalog()));
    record_.claim(team);
  }
  pipeline_.run(pipeline_.sweeps()[0], *this, team);
  if (config_.compare.fast_light) {  // its plasma is not the reference's, so it needs steps of its own
    team.wait();
    render_missing(folders_.size() - 1, folders_.size(), team);
  }
  renderer_.forget();
}

void ModelComparison::measure_frame(int frame) {
  const double blur_uas = config_.compare.blur_uas;
  const std::size_t values = sample_.pixels.size() * Image::kPolarizedValues;
  for (std::size_t frequency = 0; frequency < config_.frequencies_hz.size(); ++frequency) {
    const auto finer_sample = [&](std::size_t variant) {
      std::vector<float> finer(values);
      OpenFile(sample_path(variant, frame), O_RDONLY)
          .read(frequency * values * sizeof(float),
                {reinterpret_cast<std::uint8_t*>(finer.data()), values * sizeof(float)});
      return sample_.for_norms(std::move(finer));
    };
    const StoredImage reference = read_image(folders_[0].frame_path(frame, frequency));
    const StoredImage blurred_reference = blurred(reference, blur_uas);
    const std::vector<float> usual_reference =
        sample_.for_norms(sample_.taken_from(reference.polarized, reference.height));
    const std::vector<float> finer_reference = finer_sample(0);
    parallel_for(results_.size(), device_.threads(), [&](std::size_t variant) {
      StoredImage image = read_image(folders_[variant].frame_path(frame, frequency));
      VariantResult& result = results_[variant];
      result.sharp[frequency].add(image.polarized, reference.polarized);
      // The floor is how far finer steps move the variant's difference from the reference.
      std::vector<float> moved = sample_.for_norms(sample_.taken_from(image.polarized, image.height));
      const std::vector<float> finer = finer_sample(variant);
      for (std::size_t at = 0; at < values; ++at) {
        moved[at] = finer_reference[at] + ((moved[at] - usual_reference[at]) - (finer[at] - finer_reference[at]));
      }
      result.floors[frequency].add(moved, finer_reference);
      if (blur_uas > 0) {
        result.blurred[frequency].add(blurred(std::move(image), blur_uas).polarized, blurred_reference.polarized);
      }
    });
  }
}

Comparison ModelComparison::measure() {
  pipeline_.warn_of_errors();
  for (std::size_t variant = 0; variant < results_.size(); ++variant) {
    folders_[variant].summarize();
    folders_[variant].make_products(device_, reporter_);
    VariantResult& result = results_[variant];
    result.sharp.resize(config_.frequencies_hz.size());
    result.floors.resize(config_.frequencies_hz.size());
    result.blurred.resize(config_.compare.blur_uas > 0 ? config_.frequencies_hz.size() : 0);
    const std::filesystem::path timing = folders_[variant].config().output / kSecondsName;
    const auto seconds = std::filesystem::exists(timing) ? leading_number(read_text(timing, 100)) : std::nullopt;
    result.seconds = seconds ? seconds->value * timeline_.frame_count() : std::nan("");
  }
  for (int frame = 0; frame < timeline_.frame_count(); ++frame) {
    measure_frame(frame);
  }
  return {config_.compare.name,
          config_.output.filename(),
          config_.input,
          pipeline_.catalog().decodes_whole_groups,
          job_.fit.mass_unit_g,
          config_.frequencies_hz,
          timeline_.clock_times_tg,
          config_.compare.blur_uas,
          config_.compare.tolerance,
          results_};
}

}  // namespace slowlight
