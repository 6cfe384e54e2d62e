#pragma once

#include "codec/decode/tile_decoder.hpp"

namespace slowlight {

/// Fluid from an archive. Only the tiles asked for are read, and they reach the device compressed.
class ArchiveSource : public FluidSource {
 public:
  ArchiveSource(const std::filesystem::path& folder, Device& device, const std::string& entropy,
                const GivenParameters& given = {});

  const Archive& archive() const { return archive_; }
  const FluidCatalog& catalog() const override { return catalog_; }
  LoadCost load_cost(std::size_t tiles) const override;
  void reserve(std::size_t tiles) override;
  std::size_t estimate_bytes(const LoadRequest& request) const override;
  void announce(std::span<const LoadRequest> requests) override;
  void load(const LoadRequest& request, const Receiver& receive) override;
  void settle() override;
  ReadCounts counts() const override;

 private:
  /// Decodes the fluid, or the electrons' entropy.
  struct Feed {
    Feed(const Archive& archive, Device& device, int its_part, std::ptrdiff_t its_channel)
        : decoder(archive, device), part(its_part), channel(its_channel) {}

    TileDecoder decoder;
    int part;
    std::ptrdiff_t channel;
  };

  Archive archive_;
  std::deque<Feed> feeds_;  ///< the fluid is last
  FluidCatalog catalog_;
  std::size_t tiles_decoded_ = 0;
};

}  // namespace slowlight
