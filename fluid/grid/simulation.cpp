#include "fluid/grid/simulation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace slowlight {

double Simulation::outer_radius() const {
  if (!coordinates.is_cartesian()) {
    return std::exp(end(0));
  }
  const auto farthest = [&](int axis) { return std::max(std::abs(start[axis]), std::abs(end(axis))); };
  return std::hypot(farthest(0), farthest(1), farthest(2));
}

std::size_t Simulation::cell_count() const {
  return mesh ? volume(mesh->block_size()) * mesh->block_count() : volume(cells);
}

int Simulation::cells_across() const {
  const int root = std::reduce(cells.begin(), cells.end());
  const int finest = mesh ? mesh->finest_level() : 0;
  // The levels of a Cartesian mesh are nested boxes, while a spherical one's finest covers the disc.
  return coordinates.is_cartesian() ? root * (finest + 2) / 2 : root << std::min(finest, 4);
}

std::string Simulation::describe_cells() const {
  if (!mesh || mesh->block_count() == 1) {
    return fmt::format("{} cells", fmt::join(cells, " x "));
  }
  return fmt::format("{} blocks of {} cells on {}", mesh->block_count(), fmt::join(mesh->block_size(), " x "),
                     counted(mesh->finest_level() + 1, "level"));
}

std::vector<std::pair<const char*, double*>> Simulation::named_values() {
  Coordinates& c = coordinates;
  return {{"spin", &c.spin},
          {"hslope", &c.hslope},
          {"mks_smooth", &c.mks_smooth},
          {"poly_xt", &c.poly_xt},
          {"poly_alpha", &c.poly_alpha},
          {"fmks_zero_point", &c.fmks_zero_point},
          {"lin_frac", &c.lin_frac},
          {"smoothness", &c.smoothness},
          {"startx1", start.data()},
          {"startx2", &start[1]},
          {"startx3", &start[2]},
          {"dx1", step.data()},
          {"dx2", &step[1]},
          {"dx3", &step[2]},
          {"gamma", &gamma},
          {"gamma_electrons", &gamma_electrons},
          {"gamma_ions", &gamma_ions}};
}

std::vector<std::pair<const char*, double>> Simulation::named_values() const {
  Simulation copy = *this;
  std::vector<std::pair<const char*, double>> values;
  for (const auto& [name, value] : copy.named_values()) {
    values.emplace_back(name, *value);
  }
  return values;
}

std::optional<std::string> find_fault(const Simulation& simulation) {
  for (const auto& [name, value] : simulation.named_values()) {
    if (!std::isfinite(value)) {
      return fmt::format("its {} is {}", name, value);
    }
  }
  const Index3& cells = simulation.cells;
  if (std::ranges::min(cells) < 1 || std::ranges::max(cells) > 1 << 16 || volume(cells) > kMostCells) {
    return fmt::format("its grid of {} cells is empty or beyond the limits of 65536 an axis and 2^30 in all",
                       fmt::join(cells, " x "));
  }
  if (std::ranges::min(simulation.step) <= 0) {
    return "its grid has no extent";
  }
  if (std::abs(simulation.coordinates.spin) >= 1) {
    return fmt::format("its spin of {} is not between -1 and 1", simulation.coordinates.spin);
  }
  if (std::min({simulation.gamma, simulation.gamma_electrons, simulation.gamma_ions}) <= 1) {
    return "an adiabatic index is not above 1";
  }
  return std::nullopt;
}

bool is_same_mesh(const std::shared_ptr<const BlockMesh>& a, const std::shared_ptr<const BlockMesh>& b) {
  return a == b || (a && b && *a == *b);
}

void GivenParameters::apply_to(Simulation& simulation, const std::filesystem::path& input) const {
  const auto apply = [&](std::optional<double> given, std::string_view name, std::string_view what, double& own,
                         bool& is_lacking) {
    constexpr double kSlack = 1e-3;  // 13/9 may be typed as 1.444
    if (given && !is_lacking && std::abs(*given - own) > kSlack) {
      throw InputError(fmt::format("{} is {:g}, but '{}' records {} of {:g}. Leave it out, or give that value.", name,
                                   *given, input.string(), what, own));
    }
    if (given && std::exchange(is_lacking, false)) {
      own = *given;
    }
  };
  apply(spin, spin_name, "a spin", simulation.coordinates.spin, simulation.lacks_spin);
  apply(gamma, gamma_name, "an adiabatic index", simulation.gamma, simulation.lacks_gamma);
}

GivenParameters known_parameters(const Simulation& simulation) {
  return {simulation.lacks_spin ? std::nullopt : std::optional(simulation.coordinates.spin),
          simulation.lacks_gamma ? std::nullopt : std::optional(simulation.gamma)};
}

std::optional<std::string> find_difference(const Simulation& a, const Simulation& b) {
  if (a.cells != b.cells) {
    return fmt::format("grid ({} and {})", fmt::join(a.cells, " x "), fmt::join(b.cells, " x "));
  }
  if (a.coordinates.system != b.coordinates.system) {
    return fmt::format("coordinates ({} and {})", name_of(a.coordinates.system), name_of(b.coordinates.system));
  }
  const auto ours = a.named_values();
  const auto theirs = b.named_values();
  for (std::size_t index = 0; index < ours.size(); ++index) {
    const std::string_view name = ours[index].first;
    const bool is_unknown =
        (name == "spin" && (a.lacks_spin || b.lacks_spin)) || (name == "gamma" && (a.lacks_gamma || b.lacks_gamma));
    // A restart may print a parameter again with other digits.
    if (!is_unknown &&
        std::abs(ours[index].second - theirs[index].second) > 1e-9 * (1 + std::abs(ours[index].second))) {
      return fmt::format("{} ({} and {})", ours[index].first, ours[index].second, theirs[index].second);
    }
  }
  if (a.coordinates.polar_gap != b.coordinates.polar_gap) {
    return "mksmy1, mksmy2 or mksmp0";
  }
  if (!is_same_mesh(a.mesh, b.mesh)) {
    return "their blocks, and a mesh that changes in time cannot be archived, or rendered in slow light";
  }
  if (a.weights != b.weights) {
    return "their molecular weights";
  }
  if (a.scale != b.scale) {
    return fmt::format("the units that {} fixes", a.scale.value_or(b.scale.value_or(FixedScale())).item);
  }
  if (a.primitive_names != b.primitive_names && !a.mesh) {  // Athena's readers find the primitives by name
    return fmt::format("prim_names ([{}] and [{}])", fmt::join(a.primitive_names, ", "),
                       fmt::join(b.primitive_names, ", "));
  }
  if (a.obstacle != b.obstacle) {
    return fmt::format("their physics (of one, {})", a.obstacle.empty() ? b.obstacle : a.obstacle);
  }
  return std::nullopt;
}

std::vector<int> all_tiles(const Tiling& tiling) {
  std::vector<int> tiles(tiling.tile_count());
  std::iota(tiles.begin(), tiles.end(), 0);
  return tiles;
}

Tiling default_tiling(const Index3& cells) { return {cells, {8, 8, cells[2] > 2 ? 4 : cells[2]}}; }

}  // namespace slowlight
