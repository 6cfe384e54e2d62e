#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "fluid/grid/block_mesh.hpp"
#include "fluid/grid/coordinates.hpp"
#include "kernels/spacetime/kerr.hpp"

namespace slowlight {

/// The mass of the gas for each ion, each electron and each particle of either kind, in proton masses.
struct MolecularWeights {
  double ion, electron, mean;
  bool has_temperature;  ///< whether a ninth primitive holds that of the fluid, in m_e c^2

  bool operator==(const MolecularWeights&) const = default;
};

/// The units of a run that is not free of scale, such as one that cools.
struct FixedScale {
  std::string item;  ///< the header's item that fixes them
  double length_cm, mass_unit_g;

  bool operator==(const FixedScale&) const = default;
};

/// What all states of one run share.
struct Simulation {
  Coordinates coordinates;
  Index3 cells{};                         ///< of the root grid
  std::array<double, 3> start{}, step{};  ///< of its edge, in native coordinates; a stretched axis has its mean step
  double gamma = 0;
  double gamma_electrons = 4.0 / 3, gamma_ions = 5.0 / 3;

  // Manifests and captures lack these. An archive has them in the headers of its dumps.
  /// Null for a uniform grid that reaches both poles. The stored blocks are listed along the third axis.
  std::shared_ptr<const BlockMesh> mesh;
  bool lacks_spin = false, lacks_gamma = false;  ///< the dumps do not say, and those above are stand-ins
  bool holds_pressure = false;                   ///< in place of the internal energy
  bool has_electrons_in_kelvin = false;          ///< in place of their entropy
  double excised_radius_rg = -1;                 ///< the cells within it hold no fluid
  std::optional<MolecularWeights> weights;
  std::optional<FixedScale> scale;
  std::vector<std::string> primitive_names;  ///< of the components of the field that has the density
  std::vector<std::string> unknown_items;    ///< of the header's coordinates
  std::string obstacle;                      ///< why the run can be archived but not rendered, if it cannot

  Kerr<double> spacetime() const { return {coordinates.spin}; }
  double centre(int axis, double index) const { return start[axis] + (index + 0.5) * step[axis]; }
  double end(int axis) const { return start[axis] + cells[axis] * step[axis]; }
  double inner_radius() const { return coordinates.is_cartesian() ? 0 : std::exp(start[0]); }
  /// Of a Cartesian grid, the distance to its farthest corner.
  double outer_radius() const;
  /// What turns the second primitive into the internal energy.
  double energy_scale() const { return holds_pressure ? 1 / (gamma - 1) : 1; }
  std::size_t cell_count() const;
  /// Roughly the cells that a ray crosses.
  int cells_across() const;
  /// Such as "176 blocks of 8 x 8 x 6 cells on 3 levels".
  std::string describe_cells() const;

  /// Every real-valued member that manifests have, by the name that files and messages use.
  std::vector<std::pair<const char*, double*>> named_values();
  std::vector<std::pair<const char*, double>> named_values() const;
};

/// What the user says of a run.
struct GivenParameters {
  static constexpr double kMostSpin = 0.999999;
  static constexpr double kLeastGamma = 1.001, kMostGamma = 3;

  std::optional<double> spin, gamma;
  std::string_view spin_name = "--spin", gamma_name = "--adiabatic-index";

  /// Fills in what the dumps lack. Throws an InputError if it contradicts what they have.
  void apply_to(Simulation& simulation, const std::filesystem::path& input) const;
};

GivenParameters known_parameters(const Simulation& simulation);
bool is_same_mesh(const std::shared_ptr<const BlockMesh>& a, const std::shared_ptr<const BlockMesh>& b);

/// What makes the description impossible, if anything.
std::optional<std::string> find_fault(const Simulation& simulation);
/// The first property in which two runs differ, such as "spin (0.5 and 0.9)".
std::optional<std::string> find_difference(const Simulation& a, const Simulation& b);

std::vector<int> all_tiles(const Tiling& tiling);

/// Tiles small enough that the front of a batch of rays touches few cells besides its own.
Tiling default_tiling(const Index3& cells);

}  // namespace slowlight
