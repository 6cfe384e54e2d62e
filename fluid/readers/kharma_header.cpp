#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "fluid/readers/hdf5_dump.hpp"
#include "fluid/readers/header_physics.hpp"

namespace slowlight {
namespace {

Index3 read_index3(const hdf5::File& file, const char* name) {
  const std::vector<int> values = file.values<int>({"Info", name}, 3);
  if (std::ranges::min(values) < 1 || std::ranges::max(values) > 1 << 16) {
    throw FileFault(fmt::format("its {} is {}", name, fmt::join(values, " x ")));
  }
  return {values[0], values[1], values[2]};
}

Coordinates read_coordinates(const InputDeck& deck, double inner_edge) {
  const std::string base = deck.word("coordinates/base", "");
  if (base != "spherical_ks" && base != "ks") {
    throw FileFault("its coordinates have the base '" + base + "', and only spherical Kerr-Schild is supported");
  }
  const std::string transform = deck.word("coordinates/transform", "null");
  const auto system = coordinate_system_named(transform);
  if (!system || system > CoordinateSystem::kWks) {
    throw FileFault("its coordinates have the transform '" + transform +
                    "', and only eks, mks, fmks and wks are supported");
  }
  Coordinates coordinates{.system = *system, .spin = deck.number("coordinates/a")};
  if (system == CoordinateSystem::kMks || system == CoordinateSystem::kFmks) {
    coordinates.hslope = deck.number("coordinates/hslope", 0.3);
  }
  if (system == CoordinateSystem::kFmks) {
    coordinates.mks_smooth = deck.number("coordinates/mks_smooth", 0.5);
    coordinates.poly_xt = deck.number("coordinates/poly_xt", 0.82);
    coordinates.poly_alpha = deck.number("coordinates/poly_alpha", 14);
    coordinates.fmks_zero_point = deck.number("coordinates/fmks_zero_point", inner_edge);
  }
  if (system == CoordinateSystem::kWks) {
    coordinates.lin_frac = deck.number("coordinates/lin_frac", 0.6);
    const double smoothness = deck.number("coordinates/smoothness", -1);
    coordinates.smoothness = smoothness > 0 ? smoothness : 0.02;
  }
  return coordinates;
}

/// `read_kharma_physics` may replace it.
double read_first_gamma(const InputDeck& deck) {
  if (!deck.has("GRMHD/gamma") && !deck.has("eos/gamma")) {
    require_ideal_gas(deck);
    throw FileFault("its input deck lacks both eos/gamma and GRMHD/gamma");
  }
  return deck.number(deck.has("GRMHD/gamma") ? "GRMHD/gamma" : "eos/gamma");
}

Simulation read_simulation(const hdf5::File& file) {
  const InputDeck deck(file.text({"Input", "File"}));
  const std::vector<double> domain = file.values<double>({"Info", "RootGridDomain"}, 9);
  Simulation simulation{.coordinates = read_coordinates(deck, domain[0]),
                        .cells = read_index3(file, "RootGridSize"),
                        .gamma = read_first_gamma(deck)};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    simulation.start[axis] = domain[3 * axis];
    simulation.step[axis] = (domain[3 * axis + 1] - domain[3 * axis]) / simulation.cells[axis];
    if (domain[3 * axis + 2] != 1) {
      throw FileFault("its grid is stretched, which is not supported");
    }
  }
  if (deck.flag("electrons/on")) {
    simulation.gamma_electrons = deck.number("electrons/gamma_e", simulation.gamma_electrons);
    simulation.gamma_ions = deck.number("electrons/gamma_p", simulation.gamma_ions);
  }
  read_kharma_physics(deck, simulation);
  return simulation;
}

std::vector<int> read_locations(const hdf5::File& file, std::size_t blocks) {
  return file.values<int>({file.has({"Blocks/loc.lx123"}) ? "Blocks/loc.lx123" : "LogicalLocations"}, 3 * blocks);
}

std::vector<LeafBlock> read_leaves(const hdf5::File& file) {
  const std::vector<int> levels = file.values<int>({"Levels"});
  const std::vector<int> places = read_locations(file, levels.size());
  std::vector<LeafBlock> blocks(levels.size());
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    blocks[block] = {levels[block], {places[3 * block], places[3 * block + 1], places[3 * block + 2]}};
  }
  return blocks;
}

BlockLayout read_blocks(const hdf5::File& file, const Index3& cells, const Index3& block_size) {
  BlockLayout blocks;
  const auto count = static_cast<std::size_t>(std::max(file.value<int>({"Info", "NumMeshBlocks"}), 1));
  const int ghosts = file.value<int>({"Info", "IncludesGhost"}) != 0 ? file.value<int>({"Info", "NGhost"}) : 0;
  for (int axis = 0; axis < 3; ++axis) {
    blocks.ghosts[axis] = cells[axis] > 1 ? ghosts : 0;
    const int interior = block_size[axis] - 2 * blocks.ghosts[axis];
    if (ghosts < 0 || interior < 1 || cells[axis] % interior != 0) {
      throw FileFault("its blocks do not divide its grid");
    }
    blocks.counts[axis] = cells[axis] / interior;
  }
  if (std::ranges::any_of(file.values<int>({"Levels"}, count), [](int level) { return level != 0; })) {
    return BlockLayout::listed(static_cast<int>(count), blocks.ghosts);
  }
  if (count != volume(blocks.counts)) {
    throw FileFault(fmt::format("it has {} blocks, but its grid needs {}", count, volume(blocks.counts)));
  }
  const std::vector<int> places = read_locations(file, count);
  blocks.block_at.assign(count, -1);
  for (std::size_t block = 0; block < count; ++block) {
    std::size_t place = 0;
    for (std::size_t axis = 3; axis-- > 0;) {
      const int along = places[3 * block + axis];
      if (along < 0 || along >= blocks.counts[axis]) {
        throw FileFault("one of its blocks lies outside its grid");
      }
      place = place * blocks.counts[axis] + along;
    }
    if (std::exchange(blocks.block_at[place], static_cast<int>(block)) >= 0) {
      throw FileFault("two of its blocks lie in the same place");
    }
  }
  return blocks;
}

/// The layout of a dataset that has a value for each cell, face or edge of each block.
std::optional<FieldLayout> read_field(const hdf5::File& file, const std::string& name, std::size_t blocks,
                                      const Index3& block_size) {
  hdf5::Shape shape = file.is_dataset(name) ? file.shape({name}) : hdf5::Shape();
  const std::optional<ValueType> type = shape.size() >= 4 && shape[0] == blocks ? field_type(file, name) : std::nullopt;
  if (!type) {
    return std::nullopt;
  }
  const bool component_last = shape.size() == 5 && !file.has({"Info", "OutputFormatVersion"});
  if (component_last) {
    std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  }
  FieldLayout field{.dataset = name, .type = *type};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const hsize_t extent = shape[shape.size() - 1 - axis];
    if (extent != static_cast<hsize_t>(block_size[axis]) && extent != static_cast<hsize_t>(block_size[axis]) + 1) {
      return std::nullopt;
    }
    field.block_size[axis] = static_cast<int>(extent);
  }
  const std::size_t components = hdf5::element_count({shape.begin() + 1, shape.end() - 3});
  if (components < 1 || components > 256) {
    return std::nullopt;
  }
  field.components = static_cast<int>(components);
  field.block_stride = components * volume(field.block_size);
  field.component_stride = component_last ? 1 : volume(field.block_size);
  const std::size_t unit = component_last ? components : 1;
  field.cell_strides = {unit, unit * field.block_size[0], unit * field.block_size[0] * field.block_size[1]};
  return field;
}

void find_primitives(DumpLayout& layout, const Index3& block_size) {
  const std::vector<std::string> present = layout.datasets();
  const bool holds_fluid = std::ranges::any_of(
      present, [](const std::string& name) { return name.starts_with("prims.") || name.starts_with("c.c.bulk."); });
  if (!holds_fluid) {
    throw NotADump(fmt::format("it holds no fluid, only [{}]", fmt::join(present, ", ")));
  }
  int channel = 0;
  for (const PrimitiveField& wanted : kPrimitiveFields) {
    const auto field = std::ranges::find(layout.fields, wanted.kharma_name(), &FieldLayout::dataset);
    if (field == layout.fields.end()) {
      throw FileFault(fmt::format("it lacks {} and has [{}]; check `variables` in the run's output block",
                                  wanted.kharma_name(), fmt::join(present, ", ")));
    }
    if (field->components != wanted.components || field->block_size != block_size || field->type == ValueType::kInt32) {
      throw FileFault(fmt::format("its {} has an unexpected shape or type", wanted.kharma_name()));
    }
    for (int component = 0; component < wanted.components; ++component) {
      layout.primitives[channel++] = {static_cast<int>(field - layout.fields.begin()), component};
    }
  }
}

DumpHeader read_kharma_header(const hdf5::File& file) {
  if (!file.has({"Info", "OutputDatasetNames"})) {
    throw FileFault("it is truncated or still being written, for it lacks Info/OutputDatasetNames");
  }
  DumpHeader header{.time_tg = file.value<double>({"Info", "Time"})};
  const Index3 block_size = read_index3(file, "MeshBlockSize");
  header.layout.blocks = read_blocks(file, read_index3(file, "RootGridSize"), block_size);
  for (const std::string& name : file.children("/")) {
    if (auto field = read_field(file, name, header.layout.blocks.block_at.size(), block_size)) {
      header.layout.fields.push_back(std::move(*field));
    }
  }
  find_primitives(header.layout, block_size);
  header.simulation = read_simulation(file);
  const auto info = [&](const char* name) { return file.has({"Info", name}) ? file.value<int>({"Info", name}) : 0; };
  if (constexpr int kNewestKnown = 4; info("OutputFormatVersion") > kNewestKnown) {
    header.warning = fmt::format(
        "the dumps are in Parthenon's output format {}, and the newest known is {}. Their shapes agree with that, so "
        "they are read as it is.",
        info("OutputFormatVersion"), kNewestKnown);
  }
  if (header.layout.blocks.refined) {
    const Index3& ghosts = header.layout.blocks.ghosts;
    const Index3 interior{block_size[0] - 2 * ghosts[0], block_size[1] - 2 * ghosts[1], block_size[2] - 2 * ghosts[2]};
    amend(header.simulation, [&](Simulation& amended) {
      amended.mesh = std::make_shared<BlockMesh>(amended.cells, interior, read_leaves(file));
    });
    header.refines_adaptively = info("Refine") != 0;
  }
  return header;
}

}  // namespace

Hdf5Dialect kharma_dialect() { return {{{"Info"}}, read_kharma_header}; }

DumpFormat kharma_format() {
  return hdf5_format({.name = "KHARMA", .extensions = {".phdf"}, .shares_extensions = false}, kharma_dialect());
}

}  // namespace slowlight
