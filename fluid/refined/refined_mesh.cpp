#include "fluid/refined/refined_mesh.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"

namespace slowlight {

void refuse_mesh(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(
      fmt::format("cannot use the refined mesh of '{}': {}. Regrid it to one level first.", path.string(), cause));
}

RefinedMesh::RefinedMesh(const DumpHeader& header, bool has_one_state, const std::filesystem::path& path)
    : finest_(header.simulation),
      blocks_(header.refined_blocks),
      finest_level_(std::ranges::max(blocks_, {}, &RefinedBlock::level).level) {
  if (header.refines_adaptively && !has_one_state) {
    refuse_mesh(path, kMovingBlocks);
  }
  if (finest_level_ > 12 || std::ranges::min(blocks_, {}, &RefinedBlock::level).level < 0) {
    refuse_mesh(path, "its levels are not from 0 to 12");
  }
  const DumpLayout& layout = header.layout;
  for (int axis = 0; axis < 3; ++axis) {
    const int factor = finest_.cells[axis] > 1 ? 1 << finest_level_ : 1;
    finest_.cells[axis] *= factor;
    finest_.step[axis] /= factor;
    block_size_[axis] = layout.fields[layout.primitives[0].field].block_size[axis] - 2 * layout.blocks.ghosts[axis];
    counts_[axis] = finest_.cells[axis] / block_size_[axis];
  }
  if (const auto fault = find_fault(finest_)) {
    refuse_mesh(path, "at its finest level, " + *fault);
  }
  block_at_.assign(volume(counts_), -1);
  for (int block = 0; block < std::ssize(blocks_); ++block) {
    place(block, path);
  }
  if (std::ranges::count(block_at_, -1) > 0) {
    refuse_mesh(path, "its blocks leave a gap");
  }
}

void RefinedMesh::place(int block, const std::filesystem::path& path) {
  const int side = 1 << (finest_level_ - blocks_[block].level);
  const Index3& at = blocks_[block].location;
  Index3 size{};
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = finest_.cells[axis] > 1 ? side : 1;
    if (at[axis] < 0 || at[axis] >= counts_[axis] / size[axis]) {
      refuse_mesh(path, "one of its blocks lies outside its grid");
    }
  }
  for (std::size_t k = 0; k < static_cast<std::size_t>(size[2]); ++k) {
    for (int j = 0; j < size[1]; ++j) {
      for (int i = 0; i < size[0]; ++i) {
        if (std::exchange(block_at_[((at[2] * size[2] + k) * counts_[1] + at[1] * size[1] + j) * counts_[0] +
                                    at[0] * size[0] + i],
                          block) >= 0) {
          refuse_mesh(path, "two of its blocks overlap");
        }
      }
    }
  }
}

Index3 RefinedMesh::stored_cell(const Index3& cell) const {
  const int block =
      block_at_[(static_cast<std::size_t>(cell[2] / block_size_[2]) * counts_[1] + cell[1] / block_size_[1]) *
                    counts_[0] +
                cell[0] / block_size_[0]];
  const auto within = [&](int axis) {
    return (cell[axis] >> (finest_level_ - blocks_[block].level)) % block_size_[axis];
  };
  return {within(0), within(1), block * block_size_[2] + within(2)};
}

}  // namespace slowlight
