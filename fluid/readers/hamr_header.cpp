// H-AMR's uniform HDF5 export for ray tracers.

#include <fmt/format.h>

#include "fluid/grid/spherical_grid.hpp"
#include "fluid/readers/hdf5_dump.hpp"
#include "fluid/readers/header_physics.hpp"

namespace slowlight {
namespace {

DumpHeader read_hamr_header(const hdf5::File& file) {
  const auto number = [&](const std::string& name) { return file.value<double>({"/", name}); };
  DumpHeader header{
      .time_tg = number("t"),
      .simulation = {.coordinates = {.system = CoordinateSystem::kHamr, .spin = number("a")}, .gamma = number("gam")}};
  Simulation& simulation = header.simulation;
  const std::vector<double> first_centre = file.values<double>({"/", "startx"}, 3);
  const std::vector<double> step = file.values<double>({"/", "dx"}, 3);
  for (int axis = 0; axis < 3; ++axis) {
    simulation.cells[axis] = file.value<int>({"/", fmt::format("N{}", axis + 1)});
    simulation.step[axis] = step[axis];
    simulation.start[axis] = first_centre[axis] - step[axis] / 2;
  }
  simulation.start[1] += 1;  // so that x2 is zero at the north pole
  if (const auto fault = find_fault(simulation)) {
    throw FileFault(*fault);
  }
  amend(simulation, [&](Simulation& amended) {
    if (file.has({"/", "R0"}) && number("R0") != 0) {
      throw FileFault("its radius is offset by R0, and only r = exp(x1) is supported");
    }
    if (!SphericalGrid(amended).reaches_poles()) {
      amended.mesh = std::make_shared<BlockMesh>(amended.cells, amended.cells, std::vector<LeafBlock>(1));
    }
  });
  if (file.has({"/", "hslope"}) && number("hslope") != 1) {
    header.warning =
        fmt::format("the export has an hslope of {:g}. As in ipole, its θ is taken to be even in x2 all the same.",
                    number("hslope"));
  }
  for (const std::string& name : file.children("/")) {
    const bool is_flat = file.is_dataset(name) && file.shape({name}) == hdf5::Shape{volume(simulation.cells)};
    if (const auto type = is_flat ? field_type(file, name) : std::nullopt) {
      header.layout.fields.push_back(FieldLayout::of_whole_grid(name, *type, simulation.cells));
    } else if (auto field = whole_grid_field(file, name, simulation.cells)) {
      header.layout.fields.push_back(std::move(*field));
    }
  }
  header.layout.find_primitives({"RHO", "UU", "U1", "U2", "U3", "B1", "B2", "B3"});
  return header;
}

}  // namespace

DumpFormat hamr_format() {
  return hdf5_format({.name = "H-AMR", .extensions = {".h5", ".hdf5"}}, {{{"/", "dscale"}, {"RHO"}}, read_hamr_header});
}

}  // namespace slowlight
