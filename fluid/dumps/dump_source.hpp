#pragma once

#include "base/read_ahead.hpp"
#include "fluid/dumps/dump_values.hpp"
#include "fluid/fluid_source.hpp"
#include "kernels/platform/staging.hpp"

namespace slowlight {

/// Fluid from dump files. The CPU has one in memory at a time. While a GPU works, other threads read the next two.
class DumpSource : public FluidSource {
 public:
  DumpSource(DumpSeries series, Device& device, const std::string& entropy = "");

  const FluidCatalog& catalog() const override { return catalog_; }
  LoadCost load_cost(std::size_t tiles) const override;
  std::size_t estimate_bytes(const LoadRequest& request) const override;
  void announce(std::span<const LoadRequest> requests) override;
  void load(const LoadRequest& request, const Receiver& receive) override;
  ReadCounts counts() const override { return counts_; }

 private:
  struct DumpRead {
    int state = -1;
    std::vector<int> tiles;

    bool covers(const DumpRead& other) const {
      return state == other.state && std::ranges::includes(tiles, other.tiles);
    }
  };
  struct DumpInMemory {
    DumpValues values;
    DumpRead read;
    Pages pages;
    ReadResult result{};

    bool covers(const DumpRead& other) const {
      return result.is_whole ? read.state == other.state : read.covers(other);
    }
  };
  /// Takes some tiles of one state to the device.
  struct Courier {
    explicit Courier(Device& device)
        : parcel(device), landing(device), stream(device), delivered(device, Event::Waiter::kSpins) {}

    Parcel parcel;
    DeviceArray<std::uint8_t> landing;
    Stream stream;
    Event delivered;
  };

  /// With the fields that are loaded.
  DumpLayout wanted_of(const DumpLayout& layout) const;
  /// The primitives, then any entropy.
  MeshPart loaded_part(const DumpLayout& layout) const;
  /// That a dump takes while it is read.
  std::size_t reading_bytes() const;
  int dumps_in_memory() const;
  std::size_t tiles_per_part() const { return device_.is_cuda() ? 896 : 256; }
  /// On any thread.
  void read(const DumpRead& wanted, DumpInMemory& dump) const;
  void deliver(const LoadRequest& request, int state, const Receiver& receive);

  DumpSeries series_;
  Device& device_;
  std::string entropy_;  ///< as `electron_field` names it
  FluidCatalog catalog_;
  std::deque<LoadRequest> announced_;
  const DumpInMemory* held_ = nullptr;
  std::deque<Courier> couriers_;
  std::size_t parts_sent_ = 0;
  ReadCounts counts_;
  ReadAhead<DumpRead, DumpInMemory> reader_;
};

}  // namespace slowlight
