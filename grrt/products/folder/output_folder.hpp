#pragma once

#include <algorithm>
#include <deque>
#include <future>

#include "grrt/measure/measure_report.hpp"
#include "grrt/products/folder/own_files.hpp"
#include "grrt/products/ipole_image.hpp"
#include "grrt/products/picture.hpp"
#include "grrt/render/plan/timeline.hpp"

namespace slowlight {

/// The frames of one model on disk, and all that is made of them.
class OutputFolder {
 public:
  /// Stands for whatever else a frame depends on.
  using Provenance = std::function<std::string(int frame)>;

  /// `config` has its mass unit. `files` are those of its output, or of a folder above it. If it `resumes`, it finds
  /// the frames that were made of these settings and these states. Nothing is written yet.
  OutputFolder(RenderConfig config, const FluidCatalog& catalog, const Timeline& timeline, OwnFiles& files,
               bool resumes, Provenance provenance = {});

  /// How many frames each of so many folders should write at once, to keep up with the device.
  static int writer_count(const RenderConfig& config, const Device& device, std::size_t folders);
  /// The memory that writing takes beside the renderer's own frame.
  static std::size_t host_bytes(const RenderConfig& config, int frame_count, int writers = 1);

  /// For a comparison's frames, whose config names only the input.
  void name_variant(std::string name) { variant_ = std::move(name); }
  const RenderConfig& config() const { return config_; }
  bool has(int frame) const { return is_stored_[frame]; }
  bool is_complete() const { return std::ranges::count(is_stored_, false) == 0; }
  std::filesystem::path frame_path(int frame, std::size_t frequency) const;

  /// A part of a shared run leaves the light curve for the end.
  void begin(bool follows_frames, int writers = 1);
  /// Writes it on another thread, once a writer is free.
  void add(Frame&& frame);
  void wait();
  /// Completes the light curve, once every frame is there. Returns the means of each frequency.
  std::vector<Measures> summarize();
  /// From then until the products are made.
  Summaries summaries() const { return summaries_; }
  /// The measures, average, spectrum, pictures, FITS files and movies, with as many threads as fit in the memory that
  /// the renderer has left. They come last, so that a movie has one colour scale.
  void make_products(const Device& device, Reporter& reporter);

 private:
  std::string file_name(std::string_view prefix, std::size_t frequency, std::string_view extension) const;
  std::string frame_prefix(int frame) const;
  std::string digest(int frame) const;
  /// If the light curve `is_reached`, the frame enters it, after the frame `before` has been written.
  void write(Frame frame, bool is_reached, const std::shared_future<void>& before);
  void wait_until_writing(std::size_t frames);
  void summarize_stored(int end_frame);
  void add_to_summary(const StoredImage& image, const MeasuredImage& measured, std::size_t frequency);
  StoredImage stored_image(int frame, std::size_t frequency) const;
  std::vector<PictureSetting> picture_settings(int threads) const;
  void write_averages(std::span<const PictureSetting> settings) const;

  const RenderConfig config_;
  const FluidCatalog& catalog_;
  const Timeline& timeline_;
  OwnFiles& files_;
  Provenance provenance_;
  std::string variant_;
  std::string settings_digest_;
  std::vector<bool> is_stored_;
  bool follows_frames_ = false;
  int writers_ = 1;
  int first_missing_ = 0;
  std::unique_ptr<OpenFile> light_curve_;
  std::vector<MovieSummary> summaries_;
  std::deque<std::shared_future<void>> writing_;  ///< last, so that they are joined before the rest is destroyed
};

}  // namespace slowlight
