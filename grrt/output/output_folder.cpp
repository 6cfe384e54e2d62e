#include "grrt/output/output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "codec/io/parallel_for.hpp"
#include "grrt/output/picture.hpp"
#include "grrt/render/renderer.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRunHeading =
    "# Written by slowlight: every setting of this run. Rendering this file repeats it.\n";

/// The frames and pictures that an earlier run left.
std::vector<fs::path> earlier_products(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const char* subfolder : {"frames", "pictures"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / subfolder, absent)) {
      if (entry.path().filename().string().starts_with("frame_")) {
        paths.push_back(entry.path());
      }
    }
  }
  return paths;
}

}  // namespace

OutputFolder::OutputFolder(const RenderConfig& config, const Simulation& simulation, const Timeline& timeline,
                           bool overwrite)
    : config_(config), simulation_(simulation), timeline_(timeline), summaries_(config.frequencies_hz.size()) {
  const fs::path& folder = config.output;
  if (fs::exists(folder) && (!fs::is_directory(folder) || fs::equivalent(folder, config.input))) {
    throw InputError(fmt::format("cannot write to '{}': it is {}. Set `output` to another folder.", folder.string(),
                                 fs::is_directory(folder) ? "the input" : "a file"));
  }
  const bool has_record = fs::exists(folder / "run.yaml");
  const std::string record = has_record ? read_text(folder / "run.yaml", std::size_t{1} << 30) : "";
  const bool same_run = record.starts_with(std::string(kRunHeading) + to_yaml(config).images);
  const bool foreign_files = has_record ? !record.starts_with(kRunHeading) : fs::exists(folder / "lightcurve.csv");
  replaces_other_run_ = !same_run && (foreign_files || !earlier_products(folder).empty());
  if (replaces_other_run_ && !overwrite) {
    throw InputError(
        fmt::format("'{}' holds results that were made with other settings. Set `output` to another folder, or pass "
                    "--overwrite to replace them.",
                    folder.string()));
  }
}

std::size_t OutputFolder::host_bytes(const RenderConfig& config) {
  // The frame being written, and one of its images as HDF5's file in memory and as the copy that goes to disk.
  const std::size_t frame = Renderer::frame_bytes(config);
  const std::size_t writing = frame + frame / config.frequencies_hz.size() * 7 / 3;
  return std::max(writing, config.pictures ? picture_bytes(config.camera.width, config.camera.height) : 0);
}

void OutputFolder::begin() {
  make_folder(config_.output / "frames");
  if (replaces_other_run_) {
    for (const fs::path& path : earlier_products(config_.output)) {
      fs::remove(path);
    }
  }
  const ConfigText text = to_yaml(config_);
  publish_text(config_.output / "run.yaml", std::string(kRunHeading) + text.images + text.execution,
               Durability::kAtomic);
  light_curve_ = std::make_unique<OpenFile>(config_.output / "lightcurve.csv", O_WRONLY | O_CREAT | O_TRUNC);
  light_curve_->append(bytes_of("frame,time_M,time_s,frequency_Hz,I_Jy,Q_Jy,U_Jy,V_Jy,early_share\n"));
}

std::string OutputFolder::file_stem(int frame, std::size_t frequency) const {
  std::string name = format_frequency(config_.frequencies_hz[frequency]);
  std::erase(name, ' ');
  return fmt::format("frame_{:0{}}_{}", frame, timeline_.frame_count() > 100'000 ? 6 : 5, name);
}

void OutputFolder::write(const Frame& frame) {
  const double time_tg = timeline_.clock_times_tg[frame.index];
  const double scale = flux_scale(config_);
  for (std::size_t frequency = 0; frequency < frame.images.size(); ++frequency) {
    const Image& image = frame.images[frequency];
    std::array<double, 4> flux_jy = stokes_sums(image.polarized);
    if (!std::isfinite(std::accumulate(flux_jy.begin(), flux_jy.end(), 0.0))) {
      throw std::runtime_error(
          fmt::format("frame {} has pixels that are not finite, so it was not written. Is the mass unit far too large?",
                      frame.index));
    }
    publish_file(config_.output / "frames" / (file_stem(frame.index, frequency) + ".h5"),
                 ipole_file(config_, simulation_, frame, frequency, time_tg), Durability::kAtomic);

    Summary& summary = summaries_[frequency];
    for (std::size_t stokes = 0; stokes < flux_jy.size(); ++stokes) {
      flux_jy[stokes] *= scale;
      summary.flux_jy[stokes] += flux_jy[stokes] / timeline_.frame_count();
    }
    const double early_jy = scale * std::accumulate(image.early_intensity.begin(), image.early_intensity.end(), 0.0);
    summary.early_flux_jy += early_jy / timeline_.frame_count();
    for (std::size_t first = 0; first < image.polarized.size(); first += Image::kPolarizedValues) {
      summary.peak_intensity = std::max<double>(summary.peak_intensity, image.polarized[first]);
    }
    light_curve_->append(bytes_of(fmt::format("{},{},{:.12g},{},{:.8g},{:.3g}\n", frame.index, time_tg,
                                              time_tg * config_.black_hole.time_s(), config_.frequencies_hz[frequency],
                                              fmt::join(flux_jy, ","), early_jy > 0 ? early_jy / flux_jy[0] : 0)));
  }
}

void OutputFolder::wait() {
  if (writing_.valid()) {
    writing_.get();
  }
}

void OutputFolder::add(Frame&& frame) {
  wait();
  writing_ = std::async(std::launch::async,
                        [this, finished = std::move(frame)]() mutable { write(std::exchange(finished, {})); });
}

void OutputFolder::finish(int threads, std::size_t spare_bytes, Reporter& reporter) {
  wait();
  if (!config_.pictures) {
    return;
  }
  make_folder(config_.output / "pictures");
  const std::size_t frequencies = summaries_.size();
  const std::size_t count = timeline_.frame_count() * frequencies;
  const std::size_t affordable = spare_bytes / picture_bytes(config_.camera.width, config_.camera.height);
  std::mutex progress_mutex;
  std::size_t done = 0;
  parallel_for(count, static_cast<int>(std::clamp<std::size_t>(affordable, 1, threads)), [&](std::size_t picture) {
    const std::string stem = file_stem(static_cast<int>(picture / frequencies), picture % frequencies);
    const StoredImage image = read_image(config_.output / "frames" / (stem + ".h5"));
    publish_file(config_.output / "pictures" / (stem + ".png"),
                 draw_picture(image, summaries_[picture % frequencies].peak_intensity), Durability::kAtomic);
    const std::lock_guard lock(progress_mutex);
    ++done;
    reporter.progress("Drawing", static_cast<double>(done) / static_cast<double>(count),
                      fmt::format("{} of {} pictures", done, count));
  });
}

}  // namespace slowlight
