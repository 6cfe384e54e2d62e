#pragma once

#include <list>
#include <mutex>

#include "codec/format/archive.hpp"

namespace slowlight {

/// Reads a box of one field of an archive at any time, and decodes only the tiles in that box. A GOP is decoded
/// as a whole, so the boxes of the last few are kept for their other states. Threads may share it.
class FieldReader {
 public:
  FieldReader(const std::filesystem::path& folder, Reporter& reporter);

  const Manifest& manifest() const { return archive_.manifest(); }
  const Simulation& simulation() const { return manifest().simulation; }
  /// A uniform grid is one block.
  const BlockMesh& mesh() const { return *mesh_; }

  /// How the cells of a box are counted.
  enum class Indexing : std::uint8_t {
    kFinestGrid,    ///< each has the value of the leaf cell that it lies in
    kListedBlocks,  ///< along the third axis
  };
  Index3 cells(Indexing indexing) const;
  /// rho, u, uvec and B, whatever the dumps call them, and then the dumps' own datasets.
  std::vector<std::string> fields() const;

  /// As [component][x1][x2][x3], from `first` up to `end`. Between states it is linear in time.
  std::vector<float> read(double time_tg, const std::string& field, const Index3& first, const Index3& end,
                          Indexing indexing = Indexing::kFinestGrid) const;

 private:
  /// A box of a field through some states, as [state][component][x1][x2][x3].
  struct Box {
    std::string field;
    Index3 first, end;
    Indexing indexing;
    StateRange states;
    std::vector<float> values = {};
    std::vector<int> lacking_states = {};  ///< whose dumps did not have the field

    Index3 size() const { return {end[0] - first[0], end[1] - first[1], end[2] - first[2]}; }
  };
  static constexpr std::size_t kMostKeptValues = std::size_t{1} << 27;

  void decode(Box& box) const;
  std::vector<int> states_lacking(int field, StateRange states) const;
  std::shared_ptr<const Box> find_or_decode(Box wanted) const;
  std::vector<ChannelPlace> channels_of_field(const std::string& field) const;
  Index3 cell_in_part(const MeshPart& part, Index3 cell, Indexing indexing) const;

  Archive archive_;
  std::shared_ptr<const BlockMesh> mesh_;
  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<const Box>> kept_;  ///< the newest first
};

}  // namespace slowlight
