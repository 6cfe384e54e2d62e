#pragma once

// What a header says beyond its plain grid. None of it keeps a dump from being archived: an item that cannot be
// honoured becomes the simulation's `obstacle`.

#include "base/hdf5/hdf5.hpp"
#include "fluid/grid/simulation.hpp"
#include "fluid/readers/input_deck.hpp"

namespace slowlight {

void read_kharma_physics(const InputDeck& deck, Simulation& simulation);
/// The cells, start and step, which KORAL keeps as iharm does.
void read_iharm_grid(const hdf5::File& file, Simulation& simulation);
void read_iharm_physics(const hdf5::File& file, int primitive_count, Simulation& simulation);

/// Throws a FileFault that names any other equation of state.
void require_ideal_gas(const InputDeck& deck);
/// From the keys of KHARMA's coordinates, which begin with `prefix`. Throws a FileFault for another spacetime.
void read_spacetime(const InputDeck& deck, const std::string& prefix, Coordinates& coordinates);
/// Throws a FileFault unless the units are positive.
FixedScale fixed_scale(const std::string& item, double length_cm, double mass_unit_g);

/// Lets `read` change the simulation. If it throws a FileFault or makes the simulation impossible, the cause is
/// noted in place of its changes.
template <class Read>
void amend(Simulation& simulation, const Read& read) {
  try {
    Simulation amended = simulation;
    read(amended);
    if (const auto fault = find_fault(amended)) {
      throw FileFault(*fault);
    }
    simulation = std::move(amended);
  } catch (const FileFault& cause) {
    if (simulation.obstacle.empty()) {
      simulation.obstacle = cause.what();
    }
  }
}

}  // namespace slowlight
