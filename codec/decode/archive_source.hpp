#pragma once

#include "codec/decode/tile_decoder.hpp"

namespace slowlight {

/// Fluid from an archive. Only the tiles asked for are read, and they reach the device compressed.
class ArchiveSource : public FluidSource {
 public:
  ArchiveSource(const std::filesystem::path& folder, Device& device, const std::string& entropy);

  const Archive& archive() const { return archive_; }
  const FluidCatalog& catalog() const override { return catalog_; }
  LoadCost load_cost(std::size_t tiles) const override;
  std::size_t estimate_bytes(StateRange states, std::span<const int> tiles) const override;
  void load(StateRange states, std::span<const int> tiles, const Receiver& receive) override;
  void prefetch(StateRange states, std::span<const int> tiles) override;
  ReadCounts counts() const override { return {decoder_.bytes_read() + entropy_decoder_.bytes_read(), tiles_decoded_}; }

 private:
  Archive archive_;
  TileDecoder decoder_, entropy_decoder_;
  int entropy_part_ = 0;  ///< 0 if there is none
  std::ptrdiff_t entropy_channel_ = 0;
  FluidCatalog catalog_;
  std::size_t tiles_decoded_ = 0;
};

}  // namespace slowlight
