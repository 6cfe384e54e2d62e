#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>

#include "base/reporter.hpp"
#include "fluid/grid/simulation.hpp"
#include "kernels/analytic/analytic_model.hpp"
#include "kernels/grid/primitives.hpp"
#include "kernels/platform/device.hpp"

namespace slowlight {

/// Consecutive states, both ends included.
struct StateRange {
  int first = 0, last = 0;

  int count() const { return last - first + 1; }
  bool operator==(const StateRange&) const = default;
};

/// The one or two states that make up a time.
StateRange states_around(const std::vector<double>& times_tg, double time_tg);

/// What a source holds.
struct FluidCatalog {
  Simulation simulation;
  Tiling tiling;
  std::vector<double> times_tg;  ///< rising
  double time_doubt_tg = 0;      ///< how far times that were restored from few digits may move as the run grows
  /// The states at which groups meet, from the first state to the last. A group is loaded as a whole.
  std::vector<int> group_edges;
  /// Whether loading a few states of a group costs as much as loading all.
  bool decodes_whole_groups = false;
  std::size_t stored_bytes = 0;
  /// For each state, a number that changes when its file does.
  std::vector<std::uint64_t> digests;
  /// If there is one, kernels evaluate it, and nothing is loaded.
  AnalyticModel analytic;
  /// The states whose mesh is not that of the one before. The simulation and the tiling are those of one mesh at a
  /// time.
  std::vector<int> mesh_changes;

  /// How many of those changes a state has behind it.
  int mesh_number(int state) const;
  std::string digest_of(StateRange states) const;
  /// False for an analytic source, which has no states to read, to compare, or to measure accretion in.
  bool has_cells() const { return analytic.kind == AnalyticModel::Kind::kNone; }
  bool moves() const { return has_cells() ? times_tg.size() > 1 : analytic.angular_speed != 0; }
  /// A time near a frame's, from which kernels count in single precision while `first_state` is resident.
  double time_origin_tg(int first_state, double frame_time_tg) const;
};

/// Rising tiles, in states that lie within one group.
struct LoadRequest {
  StateRange states;
  std::vector<int> tiles;

  bool operator==(const LoadRequest&) const = default;
};

/// Some of the requested tiles and states, on the device for the work that the receiver queues.
struct LoadedPart {
  PrimitiveTiles primitives;
  int first_slot;  ///< the place of its first tile in the request
  int first_state;
  bool is_entropy = false;  ///< the `electron_field`, as one channel; it comes before the same cells' primitives
};

struct LoadCost {
  std::size_t host_bytes, device_bytes;

  void operator+=(const LoadCost& other) {
    host_bytes += other.host_bytes;
    device_bytes += other.device_bytes;
  }
};

struct ReadCounts {
  std::size_t bytes = 0;
  std::size_t tiles = 0;  ///< each through the states of one load
};

/// The renderer's only view of fluid.
class FluidSource {
 public:
  using Receiver = std::function<void(const LoadedPart&)>;

  virtual ~FluidSource() = default;
  virtual const FluidCatalog& catalog() const = 0;
  /// Makes the catalog describe the mesh of that number. Only its states can then be loaded.
  virtual void use_mesh(int /*number*/) {}
  /// The working memory of loads of at most this many tiles, or of as many more in one state as a group has states.
  virtual LoadCost load_cost(std::size_t tiles) const = 0;
  /// Comes before loads of at most this many tiles.
  virtual void reserve(std::size_t /*tiles*/) {}
  /// About what a load would read from disk, if it followed that of the states before.
  virtual std::size_t estimate_bytes(const LoadRequest& request) const = 0;
  /// Names the next loads, in place of any named before, so that other threads can read ahead.
  virtual void announce(std::span<const LoadRequest> /*requests*/) {}
  /// Each tile's states arrive in order. The device may still be at work when this returns.
  virtual void load(const LoadRequest& request, const Receiver& receive) = 0;
  /// Throws if the device found a fault in the loads so far. Nothing made from them may leave before this.
  virtual void settle() {}
  virtual ReadCounts counts() const = 0;
};

}  // namespace slowlight
