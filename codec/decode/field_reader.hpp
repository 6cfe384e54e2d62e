#pragma once

#include "codec/format/archive.hpp"
#include "fluid/refined/refined_mesh.hpp"

namespace slowlight {

/// Reads a box of one field of an archive at any time, and decodes only the tiles in that box.
class FieldReader {
 public:
  explicit FieldReader(const std::filesystem::path& folder);

  const Archive& archive() const { return archive_; }
  const Manifest& manifest() const { return archive_.manifest(); }
  /// For a refined mesh, its finest grid.
  const Simulation& simulation() const { return mesh_ ? mesh_->finest() : manifest().simulation; }
  /// rho, u, uvec and B, whatever the dumps call them, and then the dumps' own datasets.
  std::vector<std::string> fields() const;

  /// As [component][x1][x2][x3], from `first` up to `end`. Between states it is linear in time.
  std::vector<float> read(double time_tg, const std::string& field, const Index3& first, const Index3& end) const;

 private:
  std::vector<ChannelPlace> channels_of_field(const std::string& field) const;
  Index3 cell_in_part(const MeshPart& part, Index3 cell) const;

  Archive archive_;
  std::optional<RefinedMesh> mesh_;
};

}  // namespace slowlight
