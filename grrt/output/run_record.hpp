#pragma once

#include "grrt/config/render_config.hpp"

namespace slowlight {

/// The run.yaml of an output folder, which keeps runs with other settings out of it.
class RunRecord {
 public:
  enum class Kind : std::uint8_t { kRender, kComparison, kReplay };

  /// Only checks. A folder that was made with other settings is refused, unless `overwrite`. If it was made with
  /// these, and has fitted their flux, `config` takes its mass unit.
  RunRecord(RenderConfig& config, Kind kind, bool overwrite);

  /// Whether the folder holds results that are to go.
  bool replaces_results() const { return replaces_results_; }
  /// For a member of a team that leaves their removal to another.
  void keep_results() { replaces_results_ = false; }
  /// Takes the mass unit that another shard has fitted meanwhile, if one has.
  void catch_up();
  /// Removes those, and records the config as it is now.
  void write();

 private:
  std::string identity(const RenderConfig& config) const;
  bool adopt(const std::string& record);

  RenderConfig& config_;
  Kind kind_;
  bool replaces_results_ = false;
};

/// Removes the files that a render makes, and no others.
void remove_products(const std::filesystem::path& folder);

}  // namespace slowlight
