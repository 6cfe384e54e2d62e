#pragma once

#include <filesystem>

#include "grrt/products/capture/capture_rows.hpp"

namespace slowlight {

bool is_capture_file(const std::filesystem::path& path);

/// The one way to read a capture. It holds the index, and no rows.
class CaptureReader {
 public:
  explicit CaptureReader(std::filesystem::path path);

  const CaptureHeader& header() const { return header_; }
  std::size_t ray_count() const { return first_rows_.size(); }
  std::size_t row_count() const { return row_count_; }
  /// A column of the index: frame, x or y.
  const std::vector<int>& of_rays(const std::string& name) const { return ray_columns_.integers.at(name); }
  /// Throws if the ray is not there.
  std::size_t find(int frame, Pixel pixel) const;

  /// Every column, in the type and shape in which it was computed. Only the chunks of these rays are read.
  CaptureRows read(std::span<const std::size_t> rays) const;
  /// Reads them a bounded block at a time.
  void stream(std::span<const std::size_t> rays, const std::function<void(const CaptureRows&)>& use) const;

 private:
  std::filesystem::path path_;
  CaptureHeader header_;
  CaptureRows ray_columns_;
  std::vector<double> first_rows_;  ///< which is exact up to 2^53
  std::vector<int> row_counts_;
  std::size_t row_count_ = 0;
  std::vector<std::string> row_columns_;
};

}  // namespace slowlight
