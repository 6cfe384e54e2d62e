#pragma once

#include "fluid/fluid_source.hpp"

namespace slowlight {

/// Opens a dump, a folder of dumps or an archive, to be loaded onto `device`. `entropy` may name a field to load
/// beside the primitives.
std::unique_ptr<FluidSource> open_fluid(const std::filesystem::path& path, Device& device, Reporter& reporter,
                                        const std::string& entropy = "", const GivenParameters& given = {});

}  // namespace slowlight
