#pragma once

#include "fluid/readers/dump_header.hpp"

namespace slowlight {

inline constexpr std::string_view kMovingBlocks =
    "its blocks change from state to state, and only static refinement is supported";

[[noreturn]] void refuse_mesh(const std::filesystem::path& path, std::string_view cause);

/// A statically refined mesh, seen as one grid of its finest cells. Each takes the value of the cell that it lies in.
class RefinedMesh {
 public:
  /// Throws unless the blocks fill the grid exactly once, and stay where they are.
  RefinedMesh(const DumpHeader& header, bool has_one_state, const std::filesystem::path& path);

  const Simulation& finest() const { return finest_; }
  /// Where a cell lies among the stored blocks, which are stacked along the third axis without their ghost zones.
  Index3 stored_cell(const Index3& cell) const;

 private:
  void place(int block, const std::filesystem::path& path);

  Simulation finest_;
  Index3 block_size_{}, counts_{};  ///< the counts are of blocks of the finest level
  std::vector<RefinedBlock> blocks_;
  int finest_level_;
  std::vector<int> block_at_;
};

}  // namespace slowlight
