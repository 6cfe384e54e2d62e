#pragma once

#include <filesystem>
#include <span>

#include "base/hdf5/hdf5.hpp"
#include "fluid/grid/simulation.hpp"

namespace slowlight {

/// Primitives, ordered [channel][x3][x2][x1], as a KHARMA dump of one block with the least metadata that reads.
hdf5::File kharma_dump_in_memory(const Simulation& simulation, double time_tg, std::span<const float> primitives,
                                 bool deflated = false);
void write_kharma_dump(const std::filesystem::path& path, const Simulation& simulation, double time_tg,
                       std::span<const float> primitives, bool deflated = false);

/// Writes a dump whose fields are links to those of another in the same folder.
void write_linked_dump(const std::filesystem::path& path, const Simulation& simulation, double time_tg,
                       const std::string& other_name);

}  // namespace slowlight
