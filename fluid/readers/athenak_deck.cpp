#include "fluid/readers/athenak_deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/constants.hpp"
#include "fluid/readers/header_physics.hpp"

namespace slowlight {
namespace {

bool has_block(const InputDeck& deck, const std::string& block) {
  const auto first = deck.entries().lower_bound(block + "/");
  return first != deck.entries().end() && first->first.starts_with(block + "/");
}

void read_matter(const InputDeck& deck, Simulation& simulation) {
  if (const std::string type = deck.word("mhd/eos", "ideal"); type != "ideal") {
    throw FileFault("its equation of state (mhd/eos) is '" + type + "', and only an ideal gas is supported");
  }
  if (!has_block(deck, "radiation")) {
    return;
  }
  simulation.excised_radius_rg = simulation.spacetime().horizon_radius();
  if (deck.has("units/bhmass_msun") && deck.has("units/density_cgs")) {
    const double length_cm =
        cgs::kGravitation * cgs::kSolarMass * deck.number("units/bhmass_msun") / square(cgs::kLightSpeed);
    simulation.scale = fixed_scale("<radiation>", length_cm, deck.number("units/density_cgs") * std::pow(length_cm, 3));
  }
}

}  // namespace

NotADump slice_of_a_mesh(const std::string& sign) {
  return NotADump("it is a slice or a sum, and not the whole mesh: " + sign, "Use an output of the whole mesh.",
                  "with slices");
}

NotADump conserved_variables(const std::string& variables, const char* remedy) {
  return NotADump("it holds conserved variables (" + variables + "), and not the primitives", remedy,
                  "with conserved variables");
}

Index3 athenak_cells(const InputDeck& deck, const std::string& block, int coarsening) {
  Index3 cells{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = fmt::format("/nx{}", axis + 1);
    const double count = deck.number(block + key, deck.number("mesh" + key));
    if (count < 1 || count > 1 << 16 || std::fmod(count, count > 1 ? coarsening : 1) != 0) {
      throw FileFault(fmt::format("its input deck has {} for {}{}", count, block, key));
    }
    cells[axis] = std::max(static_cast<int>(count) / coarsening, 1);
  }
  return cells;
}

void refuse_other_spacetimes(const InputDeck& deck) {
  for (const char* block : {"adm", "z4c"}) {
    if (has_block(deck, block)) {
      throw FileFault(fmt::format("it is from the solver for dynamical spacetimes (its input deck has <{}>)", block),
                      "Only runs in a fixed Kerr metric can be used.");
    }
  }
  if (!deck.flag("coord/general_rel") || deck.flag("coord/minkowski")) {
    throw FileFault("its spacetime is flat (coord/general_rel is false, or coord/minkowski true)",
                    "Only runs in a fixed Kerr metric can be used.");
  }
}

Simulation athenak_simulation(const InputDeck& deck, int coarsening) {
  Simulation simulation{.coordinates = {.system = CoordinateSystem::kCartesian, .spin = deck.number("coord/a")},
                        .cells = athenak_cells(deck, "mesh", coarsening),
                        .gamma = deck.number("mhd/gamma"),
                        .excised_radius_rg = 1};
  for (int axis = 0; axis < 3; ++axis) {
    simulation.start[axis] = deck.number(fmt::format("mesh/x{}min", axis + 1));
    simulation.step[axis] =
        (deck.number(fmt::format("mesh/x{}max", axis + 1)) - simulation.start[axis]) / simulation.cells[axis];
  }
  if (const auto fault = find_fault(simulation)) {
    throw FileFault(*fault);
  }
  constexpr double kMostExtentRg = 1e12;
  if (simulation.outer_radius() > kMostExtentRg || std::ranges::min(simulation.step) < 1 / kMostExtentRg) {
    throw FileFault(fmt::format("its grid reaches {:g} M, in cells of {:g} M", simulation.outer_radius(),
                                std::ranges::min(simulation.step)));
  }
  amend(simulation, [&](Simulation& amended) { read_matter(deck, amended); });
  return simulation;
}

StepClock athenak_clock(double time_tg, int digits, std::int64_t cycle, const InputDeck& deck, int finest_level) {
  constexpr int kUsualDigits = 6;  // trailing zeros are not printed
  constexpr int kExactDigits = 12;
  const double last_digit =
      std::pow(10, std::floor(std::log10(std::abs(time_tg))) + 1 - std::max(digits, kUsualDigits));
  // In general relativity the step is set by the speed of light and the finest cell.
  double cell = std::numeric_limits<double>::infinity();
  for (int axis = 1; axis <= 3; ++axis) {
    const auto number = [&](std::string_view key) { return deck.number(fmt::format(fmt::runtime(key), axis)); };
    cell = std::min(cell, (number("mesh/x{}max") - number("mesh/x{}min")) / number("mesh/nx{}"));
  }
  const double step_tg = deck.number("time/cfl_number", 0) * std::ldexp(cell, -finest_level);
  return {time_tg, cycle, digits < kExactDigits ? last_digit / 2 : 0, std::isfinite(step_tg) ? step_tg : 0};
}

std::array<std::string, kChannels> athenak_primitives(const std::vector<std::string>& variables) {
  const auto has = [&](const std::string& name) { return std::ranges::count(variables, name) > 0; };
  const std::string suffix =
      has("dens_1st") || has("bcc1_1st") ? "_1st" : "";  // the first of a coarsened file's moments
  std::array<std::string, kChannels> names{"dens", "eint", "velx", "vely", "velz", "bcc1", "bcc2", "bcc3"};
  std::ranges::for_each(names, [&](std::string& name) { name += suffix; });
  const std::string list = fmt::format("{}", fmt::join(variables, ", "));
  if (has("mom1" + suffix)) {
    throw conserved_variables(list, "Have the run write `variable = mhd_w_bcc`.");
  }
  if (has(names[5]) && !has(names[0])) {
    throw NotADump("it holds only the magnetic field", "Name the file of `mhd_w` that goes with it, or their folder.",
                   nullptr);
  }
  if (!std::all_of(names.begin(), names.begin() + 5, has)) {
    throw NotADump("it holds no whole fluid, only [" + list + "]", "Have the run write `variable = mhd_w_bcc`.");
  }
  return names;
}

}  // namespace slowlight
