#include "grrt/measure/movie_summary.hpp"

#include <algorithm>

#include "base/ranges.hpp"

namespace slowlight {
namespace {

template <class Visit>
void for_each_amplitude(const Visit& visit) {
  for (int direction = 0; direction < 4; ++direction) {
    for (int point = 0; point < AmplitudeCuts::kPoints; ++point) {
      visit([=](auto& cuts) -> auto& { return cuts.amplitudes[direction][point]; });
    }
  }
}

}  // namespace

MeasuredImage::MeasuredImage(const StoredImage& image, const MeasureSettings& settings) {
  Size size{};
  {  // freed before the blurred planes are made
    const SkyPlane intensity = SkyPlane::of(image, 0);
    size = measure_size(intensity);
    cuts = AmplitudeCuts(intensity);
    circle = sample_circle(intensity, image);
  }
  measures = Measures(image, settings, size, cuts);
}

void MovieSummary::add(const StoredImage& image, const MeasuredImage& measured) {
  if (times_tg_.empty()) {
    header_ = {.width = image.width,
               .height = image.height,
               .fov_uas = image.fov_uas,
               .frequency_hz = image.frequency_hz,
               .time_tg = image.time_tg,
               .flux_scale = image.flux_scale,
               .scale = image.scale,
               .is_polarized = image.is_polarized,
               .pointing = image.pointing};
  }
  for (const auto& [name, member] : kAccretionParts) {
    accretion_sum_.*member = (times_tg_.empty() ? 0 : accretion_sum_.*member) + image.accretion.*member;
  }
  early_flux_sum_ += image.early_flux_jy;
  times_tg_.push_back(image.time_tg);
  frames_.push_back(measured.measures);
  circles_.push_back(measured.circle);
  for_each_amplitude([&](const auto& of) {
    of(amplitude_sums_) += of(measured.cuts);
    of(amplitude_squares_) += square(of(measured.cuts));
  });
  for (std::size_t pixel = 0; pixel < image.pixel_count(); ++pixel) {
    peak_intensity_ = std::max<double>(peak_intensity_, image.stokes(pixel, 0));
  }
  if (keeps_pixels_) {
    pixel_sums_.resize(image.polarized.size());
    depth_sums_.resize(image.optical_depth.size());
    std::ranges::transform(pixel_sums_, image.polarized, pixel_sums_.begin(), std::plus());
    std::ranges::transform(depth_sums_, image.optical_depth, depth_sums_.begin(), std::plus());
  }
}

TimeSeries MovieSummary::series(std::string_view column) const {
  return {times_tg_, transformed(frames_, [&](const Measures& frame) { return frame[column]; })};
}

Scatter MovieSummary::scatter(std::string_view column) const {
  return {series(column).values, means_[column], Measures::period_of(column)};
}

StoredImage MovieSummary::mean_image() const {
  StoredImage image = header_;
  image.is_average = true;
  image.time_tg = Scatter(times_tg_).mean;
  image.early_flux_jy = early_flux_sum_ / frame_count();
  for (const auto& [name, member] : kAccretionParts) {
    image.accretion.*member = accretion_sum_.*member / frame_count();
  }
  const auto mean = [&](double sum) { return static_cast<float>(sum / frame_count()); };
  image.polarized = transformed(pixel_sums_, mean);
  image.optical_depth = transformed(depth_sums_, mean);
  return image;
}

std::pair<AmplitudeCuts, AmplitudeCuts> MovieSummary::amplitudes() const {
  std::pair<AmplitudeCuts, AmplitudeCuts> result;
  for_each_amplitude([&](const auto& of) {
    of(result.first) = of(amplitude_sums_) / frame_count();
    of(result.second) = std::sqrt(std::max(of(amplitude_squares_) / frame_count() - square(of(result.first)), 0.0));
  });
  return result;
}

void MovieSummary::complete(const MovieSummary* partner) {
  const auto average = [&] {
    means_ = {};
    std::ranges::for_each(frames_, [&](const Measures& frame) { means_ += frame; });
  };
  average();
  for (std::size_t frame = 0; frame < frames_.size(); ++frame) {
    frames_[frame].normalize_by(means_);
    if (partner == nullptr) {
      continue;
    }
    // Another program's images need not have every frequency at every time.
    if (const auto same = std::ranges::lower_bound(partner->times_tg_, times_tg_[frame]);
        same != partner->times_tg_.end() && *same == times_tg_[frame]) {
      frames_[frame].pair_with(partner->frames_[same - partner->times_tg_.begin()], header_.frequency_hz,
                               partner->header_.frequency_hz);
    }
  }
  average();
}

const MovieSummary* partner_of(const MovieSummary& summary, std::span<const MovieSummary> all) {
  const auto nearest = std::ranges::min_element(all, {}, [&](const MovieSummary& other) {
    return &other == &summary ? HUGE_VAL
                              : std::abs(std::log(other.header().frequency_hz / summary.header().frequency_hz));
  });
  return &*nearest != &summary ? &*nearest : nullptr;
}

void complete_summaries(std::span<MovieSummary> summaries) {
  std::ranges::for_each(summaries, [&](MovieSummary& summary) { summary.complete(partner_of(summary, summaries)); });
}

}  // namespace slowlight
