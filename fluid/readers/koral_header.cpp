// KORAL's HDF5 export for ray tracers.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "fluid/readers/hdf5_dump.hpp"
#include "fluid/readers/header_physics.hpp"

namespace slowlight {
namespace {

/// The first value in phi for each cell in r and theta.
std::vector<double> read_plane(const hdf5::File& file, const std::string& name, const Index3& cells) {
  const std::vector<double> all = file.values<double>({name}, volume(cells));
  std::vector<double> plane(all.size() / cells[2]);
  for (std::size_t at = 0; at < plane.size(); ++at) {
    plane[at] = all[at * cells[2]];
    if (!std::isfinite(plane[at])) {
      throw FileFault("its " + name + " is not finite");
    }
  }
  return plane;
}

/// JETCOORDS has no short formula, so it is taken from the positions of the cells. Returns ln r of the radial faces.
std::vector<double> read_tabulated_grid(const hdf5::File& file, Simulation& simulation) {
  const Index3& cells = simulation.cells;
  if (cells[0] < 3 || cells[1] < 2) {
    throw FileFault("its grid has too few cells");
  }
  PolarTable table{{}, simulation.centre(1, 0), simulation.step[1], read_plane(file, "grid_out/th", cells)};
  const std::vector<double> radii = read_plane(file, "grid_out/r", cells);
  for (std::size_t at = 0; at < radii.size(); at += cells[1]) {
    table.log_radii.push_back(std::log(radii[at]));
    const auto row = std::span(table.thetas).subspan(at, cells[1]);
    if (std::ranges::adjacent_find(row, std::greater_equal()) != row.end() || (at > 0 && radii[at] <= radii[at - 1])) {
      throw FileFault("its grid_out/r or grid_out/th does not rise from cell to cell");
    }
  }
  const std::vector<double>& centres = table.log_radii;
  std::vector<double> faces{1.5 * centres[0] - 0.5 * centres[1]};
  std::transform(centres.begin(), centres.end() - 1, centres.begin() + 1, std::back_inserter(faces),
                 [](double a, double b) { return (a + b) / 2; });
  faces.push_back(2 * centres.back() - faces.back());
  simulation.coordinates.table = std::make_shared<PolarTable>(std::move(table));
  return faces;
}

/// Returns ln r of the radial faces.
std::vector<double> read_coordinates(const hdf5::File& file, Simulation& simulation) {
  const std::string metric(trimmed(file.text({"header/metric_run"})));
  Coordinates& coordinates = simulation.coordinates;
  coordinates.system = coordinate_system_named(metric).value_or(CoordinateSystem::kEks);
  if (coordinates.system == CoordinateSystem::kKoralJet) {
    return read_tabulated_grid(file, simulation);
  }
  if (coordinates.system != CoordinateSystem::kKoralMks2 && coordinates.system != CoordinateSystem::kKoralMks3) {
    throw FileFault("its metric_run is '" + metric + "', and only MKS2, MKS3 and JETCOORDS are supported");
  }
  const auto number = [&](const char* name) {
    return file.value<double>({"header/geom/" + lower_case(metric) + "/" + name});
  };
  coordinates.hslope = number("mksh0");
  if (coordinates.system == CoordinateSystem::kKoralMks3) {
    coordinates.polar_gap = {number("mksmy1"), number("mksmy2"), number("mksmp0")};
  }
  std::vector<double> faces;
  for (int face = 0; face <= simulation.cells[0]; ++face) {
    faces.push_back(std::log(number("mksr0") + std::exp(simulation.centre(0, face - 0.5))));
  }
  return faces;
}

void read_physics(const hdf5::File& file, Simulation& simulation) {
  if (const std::string basis(trimmed(file.text({"header/metric_out"}))); basis != "KS") {
    throw FileFault("its vectors are in the basis '" + basis + "' (header/metric_out), and only KS is supported");
  }
  if (file.has({"header/has_radiation"}) && file.value<int>({"header/has_radiation"}) != 0) {
    const auto length_cm = file.value<double>({"header/units/L_unit"});
    const auto density_cgs = file.value<double>({"header/units/M_unit"});
    simulation.scale = fixed_scale("header/has_radiation", length_cm, density_cgs * std::pow(length_cm, 3));
  }
}

DumpHeader read_koral_header(const hdf5::File& file) {
  DumpHeader header{.time_tg = file.value<double>({"t"}),
                    .simulation = {.coordinates = {.spin = file.value<double>({"header/bhspin"})},
                                   .gamma = file.value<double>({"header/gam"}),
                                   .has_electrons_in_kelvin = true}};
  Simulation& simulation = header.simulation;
  read_iharm_grid(file, simulation);
  if (const auto fault = find_fault(simulation)) {
    throw FileFault(*fault);
  }
  // It is one block, which may be stretched in ln r, and may end short of the poles.
  std::vector<double> faces = read_coordinates(file, simulation);
  simulation.start[0] = faces.front();
  simulation.step[0] = (faces.back() - faces.front()) / simulation.cells[0];
  std::ranges::for_each(faces, [&](double& face) { face = (face - simulation.start[0]) / simulation.step[0]; });
  simulation.mesh = std::make_shared<BlockMesh>(simulation.cells, simulation.cells, std::vector<LeafBlock>(1),
                                                BlockMesh::Faces{faces});
  amend(simulation, [&](Simulation& amended) { read_physics(file, amended); });
  for (const std::string& name : file.children("quants")) {
    if (auto field = whole_grid_field(file, "quants/" + name, simulation.cells)) {
      header.layout.fields.push_back(std::move(*field));
    }
  }
  header.layout.find_primitives(
      {"quants/rho", "quants/uint", "quants/U1", "quants/U2", "quants/U3", "quants/B1", "quants/B2", "quants/B3"});
  return header;
}

}  // namespace

DumpFormat koral_format() {
  return hdf5_format({.name = "KORAL", .extensions = {".h5", ".hdf5"}},
                     {{{"header/metric_run"}, {"quants"}}, read_koral_header});
}

}  // namespace slowlight
