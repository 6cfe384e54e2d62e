#pragma once

#include <filesystem>

#include "base/reporter.hpp"
#include "bench/synthetic_flow.hpp"

namespace slowlight {

/// The synthetic flow on disk. One period is stored, and links repeat it, so a long span takes little room. The readers
/// know nothing of that, and decode every repeat afresh.
class BenchInput {
 public:
  BenchInput(std::filesystem::path folder, const SyntheticFlow& flow, int threads, Reporter& reporter)
      : folder_(std::move(folder)), flow_(flow), threads_(threads), reporter_(reporter) {}

  const Simulation& simulation() const { return flow_.simulation(); }

  /// Each returns its path.
  std::filesystem::path archive(double span_tg) const;
  /// Uncompressed, 0.5 M apart.
  std::filesystem::path sparse_dumps(double span_tg) const;
  /// Deflated as KHARMA's are, 0.5 M apart from `first_state` on.
  std::filesystem::path deflated_dumps(int first_state, int count) const;
  /// Uncompressed, for consecutive states.
  std::filesystem::path dense_dumps(int first_state, int count) const;

 private:
  std::filesystem::path write_dumps(const std::string& name, int first_state, int stride, int count,
                                    bool deflated) const;

  std::filesystem::path folder_;
  const SyntheticFlow& flow_;
  int threads_;
  Reporter& reporter_;
};

/// Asks the system to forget its cached copy of every file in a folder.
void evict_from_page_cache(const std::filesystem::path& folder);

}  // namespace slowlight
