#pragma once

#include "codec/encode/archive_writer.hpp"

namespace slowlight {

/// Appends states from memory, as if each were a KHARMA dump of one block.
class LiveWriter {
 public:
  LiveWriter(const std::filesystem::path& folder, const Simulation& simulation, const EncodeOptions& options);

  /// Primitives are ordered [channel][x3][x2][x1]. Each full GOP is published.
  void append(double time_tg, std::span<const float> primitives);
  /// Publishes the rest, as a short GOP. If it cannot, the error names the states that are dropped.
  void flush();
  /// Minus infinity if there is no state yet.
  double last_time_tg() const { return last_time_tg_; }
  std::size_t values_per_state() const { return kChannels * volume(simulation_.cells); }

 private:
  Simulation simulation_;
  Reporter silent_;
  ArchiveWriter writer_;
  double last_time_tg_;
  std::size_t waiting_ = 0;  ///< the states that are not yet published
  double first_waiting_tg_ = 0;
  bool has_failed_ = false;
};

}  // namespace slowlight
