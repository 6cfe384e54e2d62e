#pragma once

#include "fluid/dumps/dump_series.hpp"
#include "fluid/fluid_source.hpp"

namespace slowlight {

/// Opens a dump, a folder of dumps or an archive, to be loaded onto `device`. `entropy` may name a field to load
/// beside the primitives.
std::unique_ptr<FluidSource> open_fluid(const std::filesystem::path& path, Device& device, Reporter& reporter,
                                        const std::string& entropy = "", const GivenParameters& given = {},
                                        std::span<const std::filesystem::path> compared_archives = {});

/// Dumps whose times were rounded take those that they have in the first of the archives.
DumpSeries find_dumps_beside(const std::filesystem::path& path, Reporter& reporter,
                             std::span<const std::filesystem::path> compared_archives);

}  // namespace slowlight
