#pragma once

// What AthenaK's own files and their conversions to HDF5 share. Every fault is a FileFault.

#include "fluid/readers/dump_reader.hpp"
#include "fluid/readers/input_deck.hpp"

namespace slowlight {

/// The keys "nx1" to "nx3" of a block of the deck, such as "mesh", over the factor by which the output is coarser.
Index3 athenak_cells(const InputDeck& deck, const std::string& block, int coarsening);
void refuse_other_spacetimes(const InputDeck& deck);
/// Without its mesh. Other matter than an ideal gas is noted as an obstacle.
Simulation athenak_simulation(const InputDeck& deck, int coarsening);
/// `digits` are the significant ones with which the time was printed.
StepClock athenak_clock(double time_tg, int digits, std::int64_t cycle, const InputDeck& deck, int finest_level);

/// The names of the primitives among these variables, in the order of their channels. The magnetic field may be
/// missing from them. Throws NotADump unless the rest is there.
std::array<std::string, kChannels> athenak_primitives(const std::vector<std::string>& variables);

NotADump slice_of_a_mesh(const std::string& sign);
NotADump conserved_variables(const std::string& variables, const char* remedy);

}  // namespace slowlight
