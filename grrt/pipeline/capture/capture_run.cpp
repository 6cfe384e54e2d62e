#include "grrt/pipeline/capture/capture_run.hpp"

#include <fmt/format.h>

#include <future>

#include "base/host_memory.hpp"
#include "base/text.hpp"
#include "grrt/pipeline/capture/row_transfer.hpp"
#include "grrt/pipeline/run_report.hpp"
#include "grrt/products/capture/capture_writer.hpp"
#include "grrt/products/folder/output_folder.hpp"
#include "grrt/products/folder/run_record.hpp"
#include "grrt/products/movie.hpp"
#include "grrt/render/plan/schedule.hpp"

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

RenderConfig capturable(RenderConfig config, Reporter& reporter) {
  const char* obstacle =
      !config.source.model().has_volume ? "this source has no plasma to sample. Choose another"
      : config.bandwidth_hz             ? "a band has many frequencies. List some in place of `bandwidth`"
      : config.camera.supersample > 1   ? "a supersampled pixel has many rays. Set `camera.supersample` to 1"
      : config.frequencies_hz.size() > kMaxChannels ? "at most 8 frequencies share their samples. List fewer"
                                                    : nullptr;
  if (obstacle != nullptr) {
    throw InputError(fmt::format("cannot capture the rays: {}.", obstacle));
  }
  if (!config.camera.supersample) {
    reporter.note("A capture has one ray for each pixel, so `camera.supersample` is taken as 1.");
    config.camera.supersample = 1;
  }
  if (config.movie != MovieFormat::kNone) {
    require_ffmpeg();
  }
  return config;
}

/// Records the samples of some rays beside the frames.
class CaptureRun : public Destination {
 public:
  CaptureRun(const RenderConfig& config, bool overwrite, Reporter& reporter)
      : overwrite_(overwrite),
        reporter_(reporter),
        device_(choose_backend(config.device), config.threads),
        pipeline_(config, Front::kCapture, device_, reporter),
        renderer_(pipeline_.renderer()),
        job_(pipeline_.add_job(resolve(capturable(config, reporter), pipeline_.catalog()))),
        config_(job_.config),
        record_(config_, job_.fit, pipeline_.catalog(), Front::kCapture, overwrite),
        path_(config_.output / "capture.h5"),
        pixels_(chosen_pixels(config_)) {
    require_no_earlier_capture();
  }

  void run(std::ostream& results) {
    reporter_.note(describe_job(job_, pipeline_.catalog()));
    MemoryCheck check;
    pipeline_.plan_memory(*this, check);
    check.require_room();
    make_folder(config_.output);
    Team alone;
    pipeline_.run(pipeline_.sweeps()[0], *this, alone);
    pipeline_.warn_of_errors();
    renderer_.forget();
    output_->make_products(device_, reporter_);
    results << describe_light(job_) << summary_ << describe_memory(device_)
            << fmt::format("Time:     {:.3g} s\nOutput:   {}\n", pipeline_.seconds(), config_.output.string());
  }

  std::vector<Measures> means(const Job& /*job*/) override { return output_->summarize(); }

 private:
  void require_no_earlier_capture() const {
    if (!overwrite_ && std::filesystem::exists(path_)) {
      throw InputError(fmt::format("'{}' exists. Set `output` to another folder, or pass --overwrite to replace it.",
                                   path_.string()));
    }
  }

  View view_of_pixels(std::span<const Pixel> pixels, bool captures) const {
    View view = view_of(job_.fitted_config());
    view.sample.pixels.assign(pixels.begin(), pixels.end());
    view.maps_origins = false;
    view.captures = captures;
    return view;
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
    renderer_.plan({job_.timeline.with_frames({0}), {view_of_pixels(sample, false)}});
    const RenderStatistics counted = renderer_.render([](std::vector<Frame>&&) {}, reporter_, "Counting samples");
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
                pixels.size() * bytes_per_pixel() + block_bytes +
                    OutputFolder::host_bytes(config_, job_.timeline.frame_count())};
    if (is_last) {
      scene.views.push_back(view_of(job_.fitted_config()));
    }
    return scene;
  }

  /// Chooses how many pixels are taken at a time: those that fill a quarter of the budget, or fewer if the rest needs
  /// more. So the least that a refusal names does not depend on the budget that was refused.
  void plan_memory(const Sweep& /*sweep*/, MemoryCheck& check) override {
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
      const std::size_t shortfall = MemoryCheck::shortfall(largest_scene(), renderer_);
      if (shortfall == 0) {
        break;
      }
      blocks -= std::min(blocks - 1, shortfall / block_bytes + 1);
    }
    if (blocks == 1) {
      check.add(largest_scene(), renderer_);
    }
    part_pixels_ = blocks * kLaneAlignment;
  }

  std::optional<RenderStatistics> deliver(const Sweep& /*sweep*/, Team& team) override {
    if (!output_) {
      require_disk_space();
      record_.claim(team);
      require_no_earlier_capture();  // another may have ended meanwhile
    }
    const FluidCatalog& catalog = pipeline_.catalog();
    const RenderConfig config = job_.fitted_config();
    const RowTransfer transfer(config, catalog.simulation);
    record_.write();
    // A capture's pixels are summed from its rows, and differ from a render's in the last bits.
    output_ = std::make_unique<OutputFolder>(config, catalog, job_.timeline, record_.files(), false,
                                             [](int /*frame*/) { return "capture"; });
    output_->begin(true);
    RenderStatistics statistics;
    CaptureWriter writer(path_, device_.threads());
    std::future<void> writing = std::async(std::launch::deferred, [] {});
    std::vector<std::vector<PixelLight>> light(job_.timeline.frame_count());
    CaptureHeader header{to_yaml(config, kImages | kCapturedRays | kExecution), input_digest(), catalog.simulation,
                         job_.timeline.clock_times_tg};
    for (std::size_t first = 0; first < pixels_.size(); first += part_pixels_) {
      const auto pixels = std::span(pixels_).subspan(first, std::min(part_pixels_, pixels_.size() - first));
      const bool is_last = first + part_pixels_ >= pixels_.size();
      const Scene scene = scene_of(pixels, is_last);
      renderer_.plan(scene);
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
          output_->add(std::move(views[1]));
        }
      };
      Reporter silent;
      statistics = renderer_.render_in_order(record, pixels.size() == pixels_.size() ? reporter_ : silent, "Capturing");
      reporter_.progress("Capturing", static_cast<double>(first + pixels.size()) / static_cast<double>(pixels_.size()),
                         fmt::format("{} of {} pixels", first + pixels.size(), pixels_.size()));
    }
    writing.get();
    record_.files().enter_growing(path_);
    writer.finish(header);
    record_.files().enter(path_);
    summary_ = fmt::format("Capture:  {} of {} in {}, in {}\n", counted(writer.row_count(), "sample"),
                           counted(writer.ray_count(), "ray"), format_bytes(std::filesystem::file_size(path_)),
                           path_.string());
    statistics.budgets.erase(statistics.budgets.begin());  // that of the captured pixels
    return statistics;
  }

  std::string input_digest() const {
    const Schedule schedule(job_.timeline, pipeline_.catalog());
    return pipeline_.catalog().digest_of(
        {schedule.states_of(0).first, schedule.states_of(job_.timeline.frame_count() - 1).last});
  }

  bool overwrite_;
  Reporter& reporter_;
  Device device_;
  Pipeline pipeline_;
  Renderer& renderer_;
  Job& job_;
  const RenderConfig& config_;
  RunRecord record_;
  std::unique_ptr<OutputFolder> output_;
  std::string summary_;
  std::filesystem::path path_;
  std::vector<Pixel> pixels_;
  std::size_t part_pixels_ = 0;
};

}  // namespace

void run_capture(const RenderConfig& config, const RunOptions& options, Reporter& reporter, std::ostream& results) {
  CaptureRun(config, options.overwrite, reporter).run(results);
}

}  // namespace slowlight
