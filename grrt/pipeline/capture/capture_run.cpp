#include "grrt/pipeline/capture/capture_run.hpp"

#include <fmt/format.h>

#include <future>

#include "base/host_memory.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "grrt/pipeline/capture/row_transfer.hpp"
#include "grrt/pipeline/error_budget.hpp"
#include "grrt/pipeline/memory_check.hpp"
#include "grrt/pipeline/open_source.hpp"
#include "grrt/pipeline/run_report.hpp"
#include "grrt/products/capture/capture_writer.hpp"
#include "grrt/products/movie.hpp"
#include "grrt/render/plan/schedule.hpp"
#include "grrt/render/renderer.hpp"

namespace slowlight {
namespace {

constexpr std::size_t kBlockRays = 256;

std::vector<Pixel> chosen_pixels(const RenderConfig& config) {
  if (config.capture.count > 0) {
    return PixelSample::of(config.camera, config.capture.count).pixels;
  }
  std::vector<Pixel> pixels;
  std::ranges::transform(config.capture.pixels, std::back_inserter(pixels),
                         [](const std::array<int, 2>& at) { return Pixel{at[0], at[1]}; });
  const PixelOrder order{config.camera.width, config.camera.height};
  for (std::size_t ray = 0; config.capture.pixels.empty() && ray < order.ray_count(); ++ray) {
    if (order.contains(order.pixel(ray))) {
      pixels.push_back(order.pixel(ray));
    }
  }
  return pixels;
}

RenderConfig capturable(RenderConfig config) {
  const char* obstacle =
      !config.source.has_volume()     ? "this source has no plasma to sample. Choose another"
      : config.camera.supersample > 1 ? "a supersampled pixel has many rays. Set `camera.supersample` to 1"
      : config.frequencies_hz.size() > kMaxChannels ? "at most 8 frequencies share their samples. List fewer"
                                                    : nullptr;
  if (obstacle != nullptr) {
    throw InputError(fmt::format("cannot capture the rays: {}.", obstacle));
  }
  config.camera.supersample = 1;  // a row belongs to a pixel's one ray
  if (config.movie != MovieFormat::kNone) {
    require_ffmpeg();
  }
  return config;
}

class CaptureRun {
 public:
  CaptureRun(RenderConfig config, bool overwrite, Reporter& reporter)
      : overwrite_(overwrite),
        reporter_(reporter),
        device_(choose_backend(config.device), config.threads),
        source_(open_source(config, device_, reporter)),
        job_(capturable(std::move(config)), source_->catalog(), RunRecord::Kind::kCapture, overwrite),
        config_(job_.config),
        path_(config_.output / "capture.h5"),
        pixels_(chosen_pixels(config_)) {
    require_no_earlier_capture();
  }

  void run(std::ostream& results) {
    const Stopwatch stopwatch;
    reporter_.note(describe_job(config_, job_.timeline, source_->catalog()));
    plan_memory();
    make_folder(config_.output);
    Team alone;
    fit_mass_unit(config_, job_.timeline, *source_, device_, alone, reporter_);
    require_disk_space();
    job_.record.claim(alone);
    require_no_earlier_capture();  // another may have ended meanwhile
    std::string summary;
    std::optional<double> flux_jy;
    do {
      summary = capture();
      flux_jy = fitted_flux_jy(config_, job_.output.summarize());
    } while (flux_jy && job_.correction.apply(config_.plasma, *flux_jy));
    const std::vector<Measures> means = mean_measures(job_.output.summarize());
    const JobResult result{&job_, means, {}, with_early_light(job_.budgets, means)};
    warn_of_large_errors(result.budgets, config_, reporter_);
    job_.output.make_products(device_.threads(), spare_bytes(config_, device_), reporter_);
    results << describe_light(result) << summary << describe_memory(device_)
            << fmt::format("Time:     {:.3g} s\nOutput:   {}\n", stopwatch.seconds(), config_.output.string());
  }

 private:
  void require_no_earlier_capture() const {
    if (!overwrite_ && std::filesystem::exists(path_)) {
      throw InputError(fmt::format("'{}' exists. Set `output` to another folder, or pass --overwrite to replace it.",
                                   path_.string()));
    }
  }

  View view_of_pixels(std::span<const Pixel> pixels, bool captures) const {
    return {config_.camera, config_.quality, view_of(config_).models, {{pixels.begin(), pixels.end()}, {}},
            false,          captures};
  }

  /// The samples are counted only if a generous guess does not fit.
  void require_disk_space() {
    const double free = static_cast<double>(std::filesystem::space(config_.output).available);
    const double bytes_per_sample = 40.0 + 36.0 * static_cast<double>(config_.frequencies_hz.size());
    const double rays = static_cast<double>(pixels_.size()) * job_.timeline.frame_count();
    if (rays * 20'000 * bytes_per_sample < free) {
      return;
    }
    std::vector<Pixel> sample;
    for (std::size_t index = 0; index < pixels_.size(); index += pixels_.size() / 256 | 1) {
      sample.push_back(pixels_[index]);
    }
    const Scene scene{job_.timeline.with_frames({0}), {view_of_pixels(sample, false)}, config_.memory};
    const RenderStatistics counted =
        Renderer(scene, *source_, device_).render([](std::vector<Frame>&&) {}, reporter_, "Counting samples");
    const double needed = rays * counted.samples[0] / static_cast<double>(sample.size()) * bytes_per_sample;
    if (needed > free) {
      throw InputError(
          fmt::format("a capture of {:.0f} rays takes about {}, but '{}' has {} free. Choose fewer with "
                      "`capture.count` or `capture.pixels`, or another `output`.",
                      rays, format_bytes(static_cast<std::size_t>(needed)), config_.output.string(),
                      format_bytes(static_cast<std::size_t>(free))));
    }
  }

  std::size_t samples_per_ray() const { return config_.quality == Quality::kReference ? 2500 : 500; }

  /// A ray's samples are held until its frame closes.
  std::size_t bytes_per_pixel() const {
    const std::size_t open_frames = job_.timeline.light == Light::kSlow ? job_.timeline.frame_count() : 1;
    return open_frames * samples_per_ray() * 3 * sizeof(CapturedSample);
  }

  /// The last part of the pixels shares its sweep with the whole image.
  Scene scene_of(std::span<const Pixel> pixels, bool is_last) const {
    const std::size_t block_bytes =
        3 * kBlockRays * samples_per_ray() * sizeof(float) * (19 + 12 * config_.frequencies_hz.size());
    Scene scene{job_.timeline,
                {view_of_pixels(pixels, true)},
                config_.memory,
                pixels.size() * bytes_per_pixel() + block_bytes +
                    OutputFolder::host_bytes(config_, job_.timeline.frame_count())};
    if (is_last) {
      scene.views.push_back(view_of(config_));
    }
    return scene;
  }

  /// Chooses how many pixels are taken at a time: those that fill a quarter of the budget, or fewer if the rest needs
  /// more. So the least that a refusal names does not depend on the budget that was refused.
  void plan_memory() {
    const std::size_t budget = config_.memory.kind == MemoryBudget::Kind::kFixed ? config_.memory.bytes
                               : config_.memory.kind == MemoryBudget::Kind::kLow ? 512 * kMiB
                                                                                 : available_host_bytes();
    const std::size_t block_bytes = bytes_per_pixel() * kLaneAlignment;
    std::size_t blocks =
        std::clamp<std::size_t>(budget / 4 / block_bytes, 1, job_.timeline.light == Light::kSlow ? 512 : 64);
    blocks = std::min(blocks, (pixels_.size() + kLaneAlignment - 1) / kLaneAlignment);
    const auto largest_scene = [&] {
      return scene_of(std::span(pixels_).first(std::min(blocks * kLaneAlignment, pixels_.size())), true);
    };
    while (blocks > 1) {
      const std::size_t shortfall = MemoryCheck::shortfall(largest_scene(), *source_, device_);
      if (shortfall == 0) {
        break;
      }
      blocks -= std::min(blocks - 1, shortfall / block_bytes + 1);
    }
    MemoryCheck check;
    check.add_flux_fit({job_.timeline, {view_of(config_)}, config_.memory}, *source_, device_);
    if (blocks == 1) {
      check.add(largest_scene(), *source_, device_);
    }
    check.require_room();
    config_.memory.is_checked = true;
    part_pixels_ = blocks * kLaneAlignment;
  }

  std::string capture() {
    const FluidCatalog& catalog = source_->catalog();
    const RowTransfer transfer(config_, catalog.simulation);
    job_.record.write();
    job_.output.take_stock(false);
    job_.output.begin(true);
    CaptureWriter writer(path_, device_.threads());
    std::future<void> writing = std::async(std::launch::deferred, [] {});
    std::vector<std::vector<PixelLight>> light(job_.timeline.frame_count());
    const ConfigText text = to_yaml(config_);
    CaptureHeader header{text.images + text.capture + text.execution, input_digest(), catalog.simulation,
                         job_.timeline.clock_times_tg};
    for (std::size_t first = 0; first < pixels_.size(); first += part_pixels_) {
      const auto pixels = std::span(pixels_).subspan(first, std::min(part_pixels_, pixels_.size() - first));
      const bool is_last = first + part_pixels_ >= pixels_.size();
      const Scene scene = scene_of(pixels, is_last);
      Renderer renderer(scene, *source_, device_);
      const auto record = [&](std::vector<Frame>&& views) {
        const SampleSorter sorter(views[0], pixels, plasma_units(scene.views[0].models[0], catalog.simulation),
                                  catalog.simulation.gamma);
        std::vector<PixelLight>& frame_light = light[views[0].index];
        for (std::size_t ray = 0; ray < pixels.size(); ray += kBlockRays) {
          CaptureRows rows = sorter.rows(ray, std::min(kBlockRays, pixels.size() - ray), device_.threads());
          std::ranges::copy(transfer.complete(rows), std::back_inserter(frame_light));
          writing.get();
          writing = std::async(std::launch::async, [&writer, block = std::move(rows)] { writer.append(block); });
        }
        if (is_last) {
          std::ranges::for_each(std::exchange(frame_light, {}),
                                [&](const PixelLight& pixel) { pixel.put_into(views[1], config_.camera.height); });
          header.accretion.push_back(views[1].accretion);
          job_.output.add(std::move(views[1]));
        }
      };
      Reporter silent;
      const RenderStatistics statistics =
          renderer.render_in_order(record, pixels.size() == pixels_.size() ? reporter_ : silent, "Capturing");
      if (is_last) {
        statistics.report_bad_cells(reporter_);
        job_.budgets = statistics.budgets[1];
      }
      reporter_.progress("Capturing", static_cast<double>(first + pixels.size()) / static_cast<double>(pixels_.size()),
                         fmt::format("{} of {} pixels", first + pixels.size(), pixels_.size()));
    }
    writing.get();
    job_.record.files().enter_growing(path_);
    writer.finish(header);
    job_.record.files().enter(path_);
    return fmt::format("Capture:  {} of {} in {}, in {}\n", counted(writer.row_count(), "sample"),
                       counted(writer.ray_count(), "ray"), format_bytes(std::filesystem::file_size(path_)),
                       path_.string());
  }

  std::string input_digest() const {
    const Schedule schedule(job_.timeline, source_->catalog());
    return source_->catalog().digest_of(
        {schedule.states_of(0).first, schedule.states_of(job_.timeline.frame_count() - 1).last});
  }

  bool overwrite_;
  Reporter& reporter_;
  Device device_;
  std::unique_ptr<FluidSource> source_;
  Job job_;
  RenderConfig& config_;
  std::filesystem::path path_;
  std::vector<Pixel> pixels_;
  std::size_t part_pixels_ = 0;
};

}  // namespace

void run_capture(RenderConfig config, const RunOptions& options, Reporter& reporter, std::ostream& results) {
  CaptureRun(std::move(config), options.overwrite, reporter).run(results);
}

}  // namespace slowlight
