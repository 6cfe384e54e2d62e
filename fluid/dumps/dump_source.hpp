#pragma once

#include "base/read_ahead.hpp"
#include "fluid/dumps/dump_values.hpp"
#include "fluid/fluid_source.hpp"
#include "kernels/platform/staging.hpp"

namespace slowlight {

/// Fluid from dump files. The CPU has one in memory at a time, or one slab of its blocks if the format allows. While a
/// GPU works, other threads read the next two.
class DumpSource : public FluidSource {
 public:
  DumpSource(DumpSeries series, Device& device, const std::string& entropy = "");

  const FluidCatalog& catalog() const override { return catalog_; }
  void use_mesh(int number) override;
  LoadCost load_cost(std::size_t tiles) const override;
  std::size_t estimate_bytes(const LoadRequest& request) const override;
  void announce(std::span<const LoadRequest> requests) override;
  void load(const LoadRequest& request, const Receiver& receive) override;
  ReadCounts counts() const override { return counts_; }

 private:
  struct DumpRead {
    int state = -1;
    int slab = 0;
    std::vector<int> tiles;  ///< counted from the slab's first

    bool shares_slab(const DumpRead& other) const { return state == other.state && slab == other.slab; }
    bool covers(const DumpRead& other) const { return shares_slab(other) && std::ranges::includes(tiles, other.tiles); }
  };
  struct DumpInMemory {
    DumpValues values;
    DumpRead read;
    Pages pages;
    ReadResult result{};
    std::optional<OpenDump> opened;  ///< that of `read`, if it has further slabs

    bool covers(const DumpRead& other) const { return result.is_whole ? read.shares_slab(other) : read.covers(other); }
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

  /// Those of one state, one for each slab that has any of the tiles.
  std::vector<DumpRead> reads_of(int state, const std::vector<int>& tiles) const;
  /// With the fields that are loaded, and the blocks of one slab.
  DumpLayout wanted_of(const DumpLayout& layout) const;
  /// The primitives, then any entropy.
  MeshPart loaded_part(const DumpLayout& layout) const;
  /// That a dump takes while it is read.
  std::size_t reading_bytes() const;
  int dumps_in_memory() const;
  std::size_t tiles_per_part() const { return device_.is_cuda() ? 896 : 256; }
  /// On any thread.
  void read(const DumpRead& wanted, DumpInMemory& dump) const;
  void read_values(const OpenDump& opened, const DumpRead& wanted, int threads, DumpInMemory& dump) const;
  void deliver(const DumpRead& read, int first_slot, const Receiver& receive);

  DumpSeries series_;
  Device& device_;
  std::string entropy_;  ///< as `electron_field` names it
  int slab_blocks_;      ///< zero if a dump is read in one
  FluidCatalog catalog_;
  int mesh_number_ = 0;
  DumpLayout layout_;  ///< what `wanted_of` makes of that mesh
  std::deque<LoadRequest> announced_;
  const DumpInMemory* held_ = nullptr;
  std::deque<Courier> couriers_;
  std::size_t parts_sent_ = 0;
  ReadCounts counts_;
  ReadAhead<DumpRead, DumpInMemory> reader_;
};

}  // namespace slowlight
