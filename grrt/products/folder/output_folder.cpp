#include "grrt/products/folder/output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <utility>

#include "base/background.hpp"
#include "base/host_memory.hpp"
#include "base/parallel_for.hpp"
#include "grrt/products/fits_image.hpp"
#include "grrt/products/folder/folder_contents.hpp"
#include "grrt/products/folder/measure_files.hpp"
#include "grrt/products/movie.hpp"
#include "grrt/render/plan/schedule.hpp"

namespace slowlight {
namespace {

std::size_t product_bytes(const RenderConfig& config) {
  const std::size_t pixels = static_cast<std::size_t>(config.camera.width) * config.camera.height;
  return pixels * sizeof(float) +
         (config.pictures ? picture_bytes(config.camera.width, config.camera.height, config.picture) : 0) +
         (config.fits ? 10 * sizeof(float) * pixels : 0);
}

std::size_t spare_bytes(const RenderConfig& config, const Device& device) {
  const bool is_capped = !device.is_cuda() && config.memory.kind != MemoryBudget::Kind::kAuto;
  return is_capped ? device.peak_bytes() - device.allocated_bytes() : available_host_bytes() / 2;
}

}  // namespace

int OutputFolder::writer_count(const RenderConfig& config, const Device& device, std::size_t folders) {
  const std::size_t wanted = device.is_cuda() ? std::min(device.threads() / 2, 8) : 1 + device.threads() / 16;
  return static_cast<int>(std::max<std::size_t>(std::min(wanted, 512 * kMiB / host_bytes(config, 1)) / folders, 1));
}

std::size_t OutputFolder::host_bytes(const RenderConfig& config, int frame_count, int writers) {
  const std::size_t plane = sizeof(float) * config.camera.width * config.camera.height;
  const std::size_t image = plane * (kLightPlanes + (config.maps ? kOriginPlanes + 4 : 0));
  const std::size_t frequencies = config.frequencies_hz.size();
  const std::size_t average = frame_count > 1 ? 12 * plane * frequencies : 0;
  // Each frame being written, and one of its images as HDF5's file in memory and as the copy that goes to disk.
  const std::size_t writing = image * frequencies + std::max(image * 7 / 3, Measures::working_bytes(config));
  constexpr std::size_t kMeasuredBytes = 5000;  // of one image, with its part of the tables
  return average + frame_count * frequencies * kMeasuredBytes +
         std::max({std::min(writers, frame_count) * writing, product_bytes(config), 18 * plane});
}

std::string OutputFolder::file_name(std::string_view prefix, std::size_t frequency, std::string_view extension) const {
  return fmt::format("{}_{}.{}", prefix, frequency_label(config_.frequencies_hz[frequency]), extension);
}

std::string OutputFolder::frame_prefix(int frame) const {
  return fmt::format("frame_{:0{}}", frame, frame_digits(timeline_.frame_count()));
}

std::filesystem::path OutputFolder::frame_path(int frame, std::size_t frequency) const {
  return slowlight::frame_path(config_.output, frame, timeline_.frame_count(),
                               frequency_label(config_.frequencies_hz[frequency]));
}

std::string OutputFolder::digest(int frame) const {
  const std::string origin = fmt::format("{:.7f} {} {}", timeline_.clock_times_tg[frame],
                                         catalog_.digest_of(Schedule(timeline_, catalog_).states_of(frame)),
                                         provenance_ ? provenance_(frame) : "");
  return fmt::format("{}{:016x}", settings_digest_, checksum(bytes_of(origin)));
}

OutputFolder::OutputFolder(RenderConfig config, const FluidCatalog& catalog, const Timeline& timeline, OwnFiles& files,
                           bool resumes, Provenance provenance)
    : config_(std::move(config)),
      catalog_(catalog),
      timeline_(timeline),
      files_(files),
      provenance_(std::move(provenance)),
      settings_digest_(settings_digest(config_)),
      is_stored_(timeline.frame_count(), resumes) {
  for (int frame = 0; frame < timeline_.frame_count(); ++frame) {
    for (std::size_t frequency = 0; is_stored_[frame] && frequency < config_.frequencies_hz.size(); ++frequency) {
      is_stored_[frame] = digest_of_image(frame_path(frame, frequency)) == digest(frame);
    }
  }
}

void OutputFolder::begin(bool follows_frames, int writers) {
  make_folder(config_.output / "frames");
  follows_frames_ = follows_frames;
  writers_ = writers;
  light_curve_.reset();
  summaries_.assign(config_.frequencies_hz.size(), MovieSummary(timeline_.frame_count() > 1));
}

StoredImage OutputFolder::stored_image(int frame, std::size_t frequency) const {
  StoredImage image = read_image(frame_path(frame, frequency));
  label_image(config_, catalog_.simulation.coordinates.spin, image);  // to the bit, as when it was rendered
  return image;
}

void OutputFolder::add_to_summary(const StoredImage& image, const MeasuredImage& measured, std::size_t frequency) {
  MovieSummary& summary = summaries_[frequency];
  summary.add(image, measured);
  Table row{light_curve_heading()};
  const std::size_t heading_size = row.csv().size();
  row.rows = {light_curve_row(summary, summary.frame_count() - 1)};
  const std::string text = row.csv().substr(light_curve_ ? heading_size : 0);
  if (!light_curve_) {
    const std::filesystem::path path = config_.output / "lightcurve.csv";
    files_.require_replaceable(path);
    files_.enter_growing(path);
    std::filesystem::remove(path);  // it may be a link to another file
    light_curve_ = std::make_unique<OpenFile>(path, O_WRONLY | O_CREAT | O_TRUNC);
  }
  light_curve_->append(bytes_of(text));
}

void OutputFolder::summarize_stored(int end_frame) {
  for (int frame = summaries_[0].frame_count(); frame < end_frame; ++frame) {
    for (std::size_t frequency = 0; frequency < summaries_.size(); ++frequency) {
      const StoredImage image = stored_image(frame, frequency);
      add_to_summary(image, {image, {config_.blur_uas}}, frequency);
    }
  }
}

void OutputFolder::write(Frame frame, bool is_reached, const std::shared_future<void>& before) {
  std::vector<std::pair<StoredImage, MeasuredImage>> measured;
  for (std::size_t frequency = 0; frequency < frame.images.size(); ++frequency) {
    Image& image = frame.images[frequency];
    StoredImage stored = take_image(config_, catalog_.simulation.coordinates.spin, image, frame.accretion,
                                    config_.frequencies_hz[frequency], timeline_.clock_times_tg[frame.index]);
    stored.pixel_level = frame.pixel_level;
    stored.variant = variant_;
    publish_file(frame_path(frame.index, frequency),
                 ipole_file(config_, catalog_.simulation, stored, image.origins, digest(frame.index)),
                 Durability::kAtomic);
    if (is_reached) {
      MeasuredImage measures(stored, {config_.blur_uas});
      measured.emplace_back(std::move(stored), std::move(measures));
    }
  }
  if (before.valid()) {
    before.get();
  }
  if (is_reached) {
    summarize_stored(frame.index);
  }
  for (std::size_t frequency = 0; frequency < measured.size(); ++frequency) {
    add_to_summary(measured[frequency].first, measured[frequency].second, frequency);
  }
}

void OutputFolder::wait_until_writing(std::size_t frames) {
  while (writing_.size() > frames) {
    const std::shared_future<void> oldest = std::move(writing_.front());
    writing_.pop_front();
    oldest.get();
  }
}

void OutputFolder::wait() { wait_until_writing(0); }

void OutputFolder::add(Frame&& frame) {
  wait_until_writing(writers_ - 1);
  is_stored_[frame.index] = true;
  // A frame that is being refined leaves a gap, at which the light curve waits.
  while (first_missing_ < timeline_.frame_count() && is_stored_[first_missing_]) {
    ++first_missing_;
  }
  const bool is_reached = follows_frames_ && frame.index < first_missing_;
  std::shared_future<void> before = writing_.empty() ? std::shared_future<void>() : writing_.back();
  // Both are moved out of the task, which the next frame's keeps alive.
  writing_.push_back(in_background([this, is_reached, finished = std::move(frame), before]() mutable {
    write(std::move(finished), is_reached, std::exchange(before, {}));
  }));
}

std::vector<Measures> OutputFolder::summarize() {
  wait();
  summarize_stored(timeline_.frame_count());
  if (light_curve_) {
    std::exchange(light_curve_, nullptr)->close();
    complete_summaries(summaries_);
    files_.publish(config_.output / "lightcurve.csv", bytes_of(light_curve_csv(summaries_)));
  }
  return transformed(summaries_, &MovieSummary::mean_measures);
}

std::vector<PictureSetting> OutputFolder::picture_settings(int threads) const {
  std::vector settings(summaries_.size(), PictureSetting{config_.picture, timeline_.clock_times_tg[0]});
  if (!config_.pictures || config_.picture.shows_only_sharp_intensity()) {
    for (std::size_t frequency = 0; frequency < settings.size(); ++frequency) {
      settings[frequency].peaks.fill(summaries_[frequency].peak_intensity());
    }
    return settings;
  }
  std::mutex mutex;
  parallel_for(timeline_.frame_count() * settings.size(), threads, [&](std::size_t index) {
    const std::size_t frequency = index % settings.size();
    const PanelPeaks own =
        peaks_of(stored_image(static_cast<int>(index / settings.size()), frequency), config_.picture);
    const std::lock_guard lock(mutex);
    std::ranges::transform(settings[frequency].peaks, own, settings[frequency].peaks.begin(), std::ranges::max);
  });
  return settings;
}

void OutputFolder::write_averages(std::span<const PictureSetting> settings) const {
  for (std::size_t frequency = 0; frequency < summaries_.size() && timeline_.frame_count() > 1; ++frequency) {
    StoredImage mean = summaries_[frequency].mean_image();
    mean.variant = variant_;
    const auto publish = [&](std::string_view extension, const Bytes& bytes) {
      files_.publish(config_.output / file_name("average", frequency, extension), bytes);
    };
    publish("h5", ipole_file(config_, catalog_.simulation, mean, {}, "average"));
    if (config_.fits) {
      publish("fits", fits_file(config_, mean));
    }
    if (config_.pictures) {
      publish("png", draw_picture(std::move(mean), settings[frequency]));
    }
  }
}

void OutputFolder::make_products(const Device& device, Reporter& reporter) {
  publish_measures(config_.output, files_, summaries_, {config_.blur_uas}, [&](const MovieSummary& summary) {
    return summary.frame_count() > 1 ? summary.mean_image() : stored_image(0, &summary - summaries_.data());
  });
  for (const auto& [is_wanted, folder] : {std::pair{config_.pictures, "pictures"}, {config_.fits, "fits"}}) {
    if (is_wanted) {
      make_folder(config_.output / folder);
    }
  }
  const std::size_t frequencies = summaries_.size();
  const std::size_t count = config_.pictures || config_.fits ? timeline_.frame_count() * frequencies : 0;
  const auto affordable = static_cast<int>(
      std::clamp<std::size_t>(spare_bytes(config_, device) / product_bytes(config_), 1, device.threads()));
  const std::vector<PictureSetting> settings = picture_settings(affordable);
  write_averages(settings);
  std::mutex progress_mutex;
  std::size_t done = 0;
  parallel_for(count, affordable, [&](std::size_t index) {
    const auto frame = static_cast<int>(index / frequencies);
    const std::size_t frequency = index % frequencies;
    StoredImage image = stored_image(frame, frequency);
    if (config_.fits) {
      files_.publish(config_.output / "fits" / file_name(frame_prefix(frame), frequency, "fits"),
                     fits_file(config_, image));
    }
    if (config_.pictures) {
      files_.publish(config_.output / "pictures" / file_name(frame_prefix(frame), frequency, "png"),
                     draw_picture(std::move(image), settings[frequency]));
    }
    const std::lock_guard lock(progress_mutex);
    ++done;
    reporter.progress("Drawing", static_cast<double>(done) / static_cast<double>(count),
                      fmt::format("{} of {} images", done, count));
  });
  for (std::size_t frequency = 0; config_.movie != MovieFormat::kNone && frequency < frequencies; ++frequency) {
    const std::filesystem::path movie = config_.output / file_name("movie", frequency, word_of(config_, "movie"));
    const std::string pattern = fmt::format("frame_%0{}d", frame_digits(timeline_.frame_count()));
    files_.require_replaceable(movie);
    make_movie(config_.output / "pictures", file_name(pattern, frequency, "png"), timeline_.frame_count(),
               config_.frame_rate.value_or(timeline_.frame_count() > 200 ? 25 : 10), movie, reporter);
    files_.enter(movie);
  }
  summaries_.clear();  // a survey has many
}

}  // namespace slowlight
