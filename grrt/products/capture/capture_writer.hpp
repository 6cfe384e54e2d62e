#pragma once

#include "base/files.hpp"
#include "grrt/products/capture/capture_rows.hpp"

namespace slowlight {

/// docs/capture.md has the measurements behind these.
struct CaptureLayout {
  std::size_t chunk_rows = 8192;
  bool shuffles = true;
  int deflate_level = 1;  ///< zero for none
};

/// Writes a capture under a temporary name, and holds less than a chunk of rows between calls.
class CaptureWriter {
 public:
  CaptureWriter(std::filesystem::path path, int threads, const CaptureLayout& layout = {});

  /// Every block has the same columns.
  void append(const CaptureRows& rows);
  /// Adds the index, and gives the file its name.
  void finish(const CaptureHeader& header);

  std::size_t ray_count() const { return ray_integers_.at("first_row").size(); }
  std::size_t row_count() const { return row_count_; }

 private:
  struct Column {
    bool is_integer;
    Bytes pending;
  };

  void write_chunks(std::size_t rows);
  Bytes pack(std::span<const std::uint8_t> values, std::size_t value_bytes) const;

  PartialFile file_;
  int threads_;
  CaptureLayout layout_;
  std::map<std::string, Column> columns_;
  std::map<std::string, std::vector<std::int64_t>> ray_integers_{{"first_row", {}}, {"row_count", {}}};
  std::map<std::string, std::vector<float>> ray_reals_;
  std::size_t row_count_ = 0, rows_written_ = 0;
};

}  // namespace slowlight
