#include "grrt/compare/compare_model.hpp"

#include <algorithm>

#include "codec/io/parallel_for.hpp"
#include "codec/io/stopwatch.hpp"
#include "grrt/render/quality.hpp"
#include "grrt/run/run_report.hpp"
#include "grrt/source/open_source.hpp"

namespace slowlight {
namespace {

constexpr std::size_t kFloorPixels = 256;

Timeline in_fast_light(Timeline timeline) {
  timeline.light = Light::kFast;
  timeline.slow_radius_rg.reset();
  timeline.max_delay_tg = timeline.max_lead_tg = 0;
  return timeline;
}

/// The options of `render` that do not bear on the differences are off.
RenderConfig for_comparison(RenderConfig config) {
  config.camera.supersample = 1;
  config.maps = config.fits = config.pictures = false;
  config.movie = MovieFormat::kNone;
  return config;
}

}  // namespace

ModelComparison::ModelComparison(RenderConfig config, bool overwrite, Reporter& reporter)
    : reporter_(reporter),
      config_(for_comparison(std::move(config))),
      device_(choose_backend(config_.device), config_.threads),
      source_(open_source(config_, device_, reporter)),
      timeline_(resolve_timeline(config_, source_->catalog())),
      fast_timeline_(in_fast_light(timeline_)),
      contenders_(config_, timeline_, *source_, device_, reporter),
      record_(config_, RunRecord::Kind::kComparison, overwrite),
      sample_(PixelSample::of(config_.camera, kFloorPixels)) {}

/// The image, and a sample of it at finer steps.
Scene ModelComparison::scene(const Timeline& timeline) const {
  View finer = view_of(config_);
  finer.quality = finer_than(finer.quality);
  finer.sample = sample_;
  const std::size_t samples = timeline.frame_count() * config_.frequencies_hz.size() * 2 * sample_.pixels.size();
  const std::size_t folders = contenders_.blank_results().size();
  return {timeline,
          {view_of(config_), finer},
          config_.memory,
          folders * OutputFolder::host_bytes(config_, timeline.frame_count()) +
              samples * Image::kPolarizedValues * sizeof(float),
          timeline.light == timeline_.light ? contenders_.variants() : std::vector<Variant>()};
}

std::string ModelComparison::describe_plan() {
  const Renderer renderer(scene(timeline_), *source_, device_);
  return describe_job(config_, timeline_, source_->catalog()) + "\n" +
         slowlight::describe_plan(renderer.plan(), device_) + "\nTo read:  about " +
         describe_reading(renderer.bytes_to_read(), source_->catalog()) + "\n";
}

void ModelComparison::open_folders() {
  record_.write();
  folders_.clear();
  variant_configs_.clear();
  results_ = contenders_.blank_results();
  for (VariantResult& result : results_) {
    const bool is_fast = result.kind == VariantKind::kFastLight;
    RenderConfig& config = variant_configs_.emplace_back(config_);
    config.output /= result.folder;
    config.light = is_fast ? Light::kFast : timeline_.light;
    OutputFolder& folder = folders_.emplace_back(config, source_->catalog(), is_fast ? fast_timeline_ : timeline_);
    folder.take_stock(false);
    folder.begin(true);
    result.floors.resize(config_.frequencies_hz.size());
  }
}

void ModelComparison::receive(std::size_t first_variant, std::vector<Frame>& views) {
  const std::size_t frequencies = config_.frequencies_hz.size();
  std::vector<Image>& images = views[0].images;
  for (std::size_t index = 0; index < images.size(); ++index) {
    Sampled sampled{sample_.for_norms(views[1].images[index].polarized),
                    sample_.for_norms(sample_.taken_from(images[index].polarized, config_.camera.height))};
    std::ranges::transform(sampled.noise, sampled.finer, sampled.noise.begin(), std::minus());
    // The reference's images come first. Noise that a variant shares with it cancels in their difference.
    const Sampled& reference =
        reference_samples_.try_emplace({views[0].index, index % frequencies}, sampled).first->second;
    for (std::size_t at = 0; at < sampled.finer.size(); ++at) {
      sampled.finer[at] = reference.finer[at] + (sampled.noise[at] - reference.noise[at]);
    }
    results_[first_variant + index / frequencies].floors[index % frequencies].add(sampled.finer, reference.finer);
  }
  for (std::size_t variant = 0; variant < images.size() / frequencies; ++variant) {
    const auto first = std::make_move_iterator(images.begin() + static_cast<std::ptrdiff_t>(variant * frequencies));
    folders_[first_variant + variant].add(
        {views[0].index, {first, first + static_cast<std::ptrdiff_t>(frequencies)}, views[0].accretion});
  }
}

void ModelComparison::render_slow_variants() {
  Renderer renderer(scene(timeline_), *source_, device_);
  reporter_.note(slowlight::describe_plan(renderer.plan(), device_));
  open_folders();
  reference_samples_.clear();
  RenderStatistics statistics = renderer.render([&](std::vector<Frame>&& views) { receive(0, views); }, reporter_);

  // The variants share one transfer, and the cadences the loading of the input, so each is given its part.
  const std::vector<Variant>& variants = contenders_.variants();
  for (std::size_t index = 0; index <= variants.size(); ++index) {
    const FluidSource* source = index == 0 ? source_.get() : variants[index - 1].source;
    const double share = index == 0 ? 1
                                    : static_cast<double>(variants[index - 1].states.size()) /
                                          static_cast<double>(source->catalog().times_tg.size());
    results_[index].seconds = statistics.transfer_seconds / static_cast<double>(variants.size() + 1) +
                              share * statistics.loading_seconds[source];
  }
}

/// Its plasma is not the reference's, so it needs steps of its own.
void ModelComparison::render_fast_light() {
  const Stopwatch stopwatch;
  Renderer(scene(fast_timeline_), *source_, device_)
      .render([&](std::vector<Frame>&& views) { receive(results_.size() - 1, views); }, reporter_, "Fast light");
  results_.back().seconds = stopwatch.seconds();
}

bool ModelComparison::correct_flux() {
  const std::optional<double> flux_jy = fitted_flux_jy(config_, folders_[0].summarize());
  std::ranges::for_each(folders_, &OutputFolder::wait);
  return flux_jy && correction_.apply(config_.plasma, *flux_jy);
}

void ModelComparison::measure() {
  const double blur_uas = config_.compare.blur_uas;
  for (std::size_t variant = 0; variant < results_.size(); ++variant) {
    folders_[variant].summarize();
    folders_[variant].make_products(1, 0, reporter_);
    results_[variant].sharp.resize(config_.frequencies_hz.size());
    results_[variant].blurred.resize(blur_uas > 0 ? config_.frequencies_hz.size() : 0);
  }
  for (int frame = 0; frame < timeline_.frame_count(); ++frame) {
    for (std::size_t frequency = 0; frequency < config_.frequencies_hz.size(); ++frequency) {
      const StoredImage reference = read_image(folders_[0].frame_path(frame, frequency));
      const StoredImage blurred_reference = blurred(reference, blur_uas);
      parallel_for(results_.size(), device_.threads(), [&](std::size_t variant) {
        StoredImage image = read_image(folders_[variant].frame_path(frame, frequency));
        results_[variant].sharp[frequency].add(image.polarized, reference.polarized);
        if (blur_uas > 0) {
          results_[variant].blurred[frequency].add(blurred(std::move(image), blur_uas).polarized,
                                                   blurred_reference.polarized);
        }
      });
    }
  }
}

Comparison ModelComparison::run() {
  reporter_.note(describe_job(config_, timeline_, source_->catalog()));
  make_folder(config_.output);
  Scene fitted{timeline_, {view_of(config_)}, config_.memory};
  fit_mass_units(fitted, *source_, device_, reporter_);
  config_.plasma = fitted.views[0].models[0].plasma;

  const std::filesystem::path encoded = config_.output / "encoded";
  if (record_.replaces_results()) {
    for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(config_.output)) {
      if (entry.is_directory()) {
        remove_products(entry.path());
      }
    }
    for (const std::string& profile : config_.compare.profiles) {
      std::filesystem::remove_all(encoded / (profile + ".ddc"));
    }
  }
  contenders_.encode_archives(encoded);
  do {
    render_slow_variants();
  } while (correct_flux());
  if (config_.compare.fast_light) {
    render_fast_light();
  }
  measure();
  return {config_.compare.name,
          config_.output.filename(),
          config_.input,
          source_->catalog().decodes_whole_groups,
          config_.plasma.mass_unit_g,
          config_.frequencies_hz,
          timeline_.clock_times_tg,
          config_.compare.blur_uas,
          config_.compare.tolerance,
          results_};
}

}  // namespace slowlight
