#include <fmt/format.h>

#include "base/text.hpp"
#include "fluid/readers/hdf5_dump.hpp"
#include "fluid/readers/header_physics.hpp"

namespace slowlight {
namespace {

Coordinates read_coordinates(const hdf5::File& file, double inner_edge) {
  const std::string metric(trimmed(file.text({"header/metric"})));
  const auto system = coordinate_system_named(metric);
  if (!system || system == CoordinateSystem::kWks || system > CoordinateSystem::kBhacMks) {
    throw FileFault("its metric is '" + metric + "', and only EKS, MKS, MMKS, FMKS and BHAC_MKS are supported");
  }
  // Writers disagree on whether the group of FMKS is named after the metric.
  std::string group = "header/geom/" + lower_case(metric);
  for (const char* other : {"header/geom/mmks", "header/geom/fmks"}) {
    if (!file.has({group}) && system == CoordinateSystem::kFmks && file.has({other})) {
      group = other;
    }
  }
  const auto number = [&](const char* name) { return file.value<double>({group + "/" + name}); };
  Coordinates coordinates{.system = *system, .spin = number("a")};
  if (system != CoordinateSystem::kEks) {
    coordinates.hslope = number("hslope");
  }
  if (system == CoordinateSystem::kFmks) {
    coordinates.mks_smooth = number("mks_smooth");
    coordinates.poly_xt = number("poly_xt");
    coordinates.poly_alpha = number("poly_alpha");
    coordinates.fmks_zero_point = inner_edge;
  }
  return coordinates;
}

Simulation read_iharm_simulation(const hdf5::File& file) {
  Simulation simulation;
  read_iharm_grid(file, simulation);
  simulation.coordinates = read_coordinates(file, simulation.start[0]);
  simulation.gamma = file.value<double>({"header/gam"});
  if (file.has({"header/gam_e"})) {
    simulation.gamma_electrons = file.value<double>({"header/gam_e"});
    simulation.gamma_ions = file.value<double>({"header/gam_p"});
  }
  return simulation;
}

DumpHeader read_iharm_header(const hdf5::File& file) {
  DumpHeader header{.time_tg = file.value<double>({"t"}), .simulation = read_iharm_simulation(file)};
  const auto prims = whole_grid_field(file, "prims", header.simulation.cells);
  if (!prims || prims->components < kChannels || prims->type == ValueType::kInt32) {
    throw FileFault("its prims are not real numbers shaped [n1, n2, n3, 8 or more]");
  }
  read_iharm_physics(file, prims->components, header.simulation);
  header.layout.fields = {*prims};
  for (int channel = 0; channel < kChannels; ++channel) {
    header.layout.primitives[channel] = {0, channel};
  }
  for (const std::string group : {"", "extras/"}) {
    if (!file.has({"/" + group})) {
      continue;
    }
    for (const std::string& name : file.children("/" + group)) {
      if (auto field = whole_grid_field(file, group + name, header.simulation.cells);
          field && field->dataset != "prims") {
        header.layout.fields.push_back(std::move(*field));
      }
    }
  }
  return header;
}

}  // namespace

void read_iharm_grid(const hdf5::File& file, Simulation& simulation) {
  for (int axis = 0; axis < 3; ++axis) {
    simulation.cells[axis] = file.value<int>({fmt::format("header/n{}", axis + 1)});
    simulation.start[axis] = file.value<double>({fmt::format("header/geom/startx{}", axis + 1)});
    simulation.step[axis] = file.value<double>({fmt::format("header/geom/dx{}", axis + 1)});
  }
}

DumpFormat iharm_format() {
  return hdf5_format({.name = "iharm", .extensions = {".h5", ".hdf5"}}, {{{"header"}, {"prims"}}, read_iharm_header});
}

}  // namespace slowlight
