#pragma once

#include "base/errors.hpp"
#include "grrt/render/camera/camera_rays.hpp"
#include "grrt/render/plan/tile_needs.hpp"
#include "grrt/render/plan/variant_set.hpp"

namespace slowlight {

/// The part of a plan that depends on the frames alone.
struct Batching {
  std::vector<FrameRange> batches;
  bool merges_stages = false;
  std::size_t most_stage_tiles = SIZE_MAX;  ///< a stage with more is divided, and its states are loaded for each part
  int open_frames = 0;
  std::size_t window_records = 0, window_tiles = 0;
  std::size_t loaded_tiles = 0;  ///< in all its stages
};

/// How a run is split to fit its budget. Each batch of frames and band of rays is one pass over the states.
struct MemoryPlan : Batching {
  std::size_t bands = 0;
  std::size_t device_bytes = 0, host_bytes = 0;

  std::size_t passes() const { return bands * batches.size(); }
};

/// A budget, and what a run has found out about it.
struct MemoryAllowance : MemoryBudget {
  bool is_checked = false;            ///< the run was found to fit, so no later plan is refused for the budget
  std::size_t first_round_bytes = 0;  ///< to which the later rounds keep under `low`
};

/// What counts against the budget: everything on the CPU, and the device's share on a GPU.
std::size_t charged_bytes(const MemoryPlan& plan, const Device& device);

/// The refusal of a budget, or of a machine, that is too small.
struct MemoryShortage : InputError {
  MemoryShortage(const std::string& message, std::size_t needed, std::size_t allowed)
      : InputError(message), needed_bytes(needed), allowed_bytes(allowed) {}

  std::size_t needed_bytes, allowed_bytes;
};

/// The most that a run may take.
std::size_t allowed_bytes(const MemoryAllowance& budget, std::size_t free_bytes);
/// Nothing if that much is allowed.
std::optional<MemoryShortage> find_shortage(std::size_t needed_bytes, const MemoryAllowance& budget,
                                            std::size_t free_bytes, const Device& device);

/// What a run needs however it is split.
struct FixedCosts {
  std::size_t device_bytes, host_bytes;
  std::size_t bytes_per_record;          ///< of the window
  std::size_t bytes_per_frame;           ///< on the host, once finished
  std::size_t bytes_per_open_frame = 0;  ///< on the device, beside those of the bands
  std::size_t later_bytes = 0;           ///< that the run's later rounds and sweeps may need beyond this one's least
  bool may_refine = false;
};

struct CameraCost {
  const CameraRays* rays;
  std::size_t bytes_per_open_ray;  ///< on the device, for each open frame
};

class MemoryPlanner {
 public:
  MemoryPlanner(const Device& device, const VariantSet& variant_set, const Timeline& timeline, const Schedule& schedule,
                std::vector<CameraCost> cameras, const TileNeeds& needs, const FixedCosts& fixed)
      : device_(device),
        variant_set_(variant_set),
        timeline_(timeline),
        schedule_(schedule),
        cameras_(std::move(cameras)),
        needs_(needs),
        fixed_(fixed) {}

  /// Throws a MemoryShortage unless the later rounds would fit too.
  MemoryPlan plan(const MemoryAllowance& budget, std::size_t free_bytes) const;

 private:
  enum class Staging : std::uint8_t { kMerged, kPlain, kDivided };

  const Batching& batching(int batch_frames, Staging staging) const;
  MemoryPlan evaluate(std::size_t band_count, const Batching& batching) const;
  std::optional<MemoryPlan> largest_batches(std::size_t band_count, std::size_t budget_bytes, bool divides) const;
  std::vector<std::size_t> band_counts() const;
  MemoryPlan least_plan() const;
  std::optional<MemoryPlan> fewest_passes(std::size_t budget_bytes, bool divides) const;
  std::optional<MemoryPlan> least_loading(std::size_t budget_bytes) const;
  std::size_t low_budget_bytes(std::size_t earlier_bytes) const;

  const Device& device_;
  const VariantSet& variant_set_;
  const Timeline& timeline_;
  const Schedule& schedule_;
  std::vector<CameraCost> cameras_;
  const TileNeeds& needs_;
  FixedCosts fixed_;
  mutable std::map<std::pair<int, Staging>, Batching> batchings_;
};

}  // namespace slowlight
