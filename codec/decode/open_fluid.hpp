#pragma once

#include "codec/format/archive.hpp"
#include "fluid/fluid_source.hpp"
#include "fluid/refined/refined_mesh.hpp"

namespace slowlight {

/// Throws unless the blocks of its first and last states are the same.
RefinedMesh refined_mesh_of(const Archive& archive);

/// Opens a dump, a folder of dumps or an archive, to be loaded onto `device`. `entropy` may name a field to load
/// beside the primitives.
std::unique_ptr<FluidSource> open_fluid(const std::filesystem::path& path, Device& device, Reporter& reporter,
                                        const std::string& entropy = "");

}  // namespace slowlight
