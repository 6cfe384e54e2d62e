// The .athdf files of Athena++, and those that AthenaK's converter makes in the same layout.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "fluid/readers/athenak_deck.hpp"
#include "fluid/readers/hdf5_dump.hpp"

namespace slowlight {
namespace {

using std::numbers::pi;

hdf5::Item attribute(const std::string& name) { return {"/", name}; }

Index3 read_index3(const hdf5::File& file, const std::string& name) {
  const std::vector<int> values = file.values<int>(attribute(name), 3);
  if (std::ranges::min(values) < 1 || std::ranges::max(values) > 1 << 16) {
    throw FileFault(fmt::format("its {} is {}", name, fmt::join(values, " x ")));
  }
  return {values[0], values[1], values[2]};
}

/// The mesh as the file has it.
struct StoredBlocks {
  Index3 root, stored_size, ghosts{}, size{};
  std::vector<LeafBlock> leaves;

  explicit StoredBlocks(const hdf5::File& file) {
    if (!file.has({"x1f"}) || !file.has(attribute("RootGridSize"))) {
      throw NotADump("it was written without its mesh (mesh_data = false)", "Have the run write it with the mesh.",
                     "without a mesh");
    }
    root = read_index3(file, "RootGridSize");
    stored_size = read_index3(file, "MeshBlockSize");
    for (int axis = 0; axis < 3; ++axis) {
      if (stored_size[axis] == 1 && root[axis] > 1) {
        throw slice_of_a_mesh(fmt::format("its blocks have {} cells", fmt::join(stored_size, " x ")));
      }
    }
    const std::vector<int> levels = file.values<int>({"Levels"});
    const std::vector<int> places = file.values<int>({"LogicalLocations"}, 3 * levels.size());
    for (std::size_t block = 0; block < levels.size(); ++block) {
      leaves.push_back({levels[block], {places[3 * block], places[3 * block + 1], places[3 * block + 2]}});
    }
    const int count = count_ghosts(file);
    for (int axis = 0; axis < 3; ++axis) {
      ghosts[axis] = root[axis] > 1 ? count : 0;
      size[axis] = stored_size[axis] - 2 * ghosts[axis];
    }
  }

  /// [block][face], with those of ghost zones.
  std::vector<double> faces(const hdf5::File& file, int axis) const {
    return file.values<double>({fmt::format("x{}f", axis + 1)}, leaves.size() * (stored_size[axis] + 1));
  }

 private:
  /// No attribute says whether they were written, but the innermost block's faces then begin before the grid.
  int count_ghosts(const hdf5::File& file) const {
    const auto innermost = std::ranges::find(leaves, 0, [](const LeafBlock& leaf) { return leaf.location[0]; });
    if (innermost == leaves.end()) {
      throw MeshGap();
    }
    const std::vector<double> all = faces(file, 0);
    const auto own =
        std::span(all).subspan((innermost - leaves.begin()) * (stored_size[0] + 1), std::min(stored_size[0], 64) + 1);
    const double edge = file.values<double>(attribute("RootGridX1"), 3)[0];
    return static_cast<int>(std::ranges::min_element(own, {}, [&](double face) { return std::abs(face - edge); }) -
                            own.begin());
  }
};

/// Returns the names of the variables, for each field.
std::vector<std::vector<std::string>> read_fields(const hdf5::File& file, const StoredBlocks& blocks,
                                                  DumpLayout& layout) {
  layout.blocks = BlockLayout::listed(static_cast<int>(blocks.leaves.size()), blocks.ghosts);
  const std::vector<std::string> datasets = file.texts(attribute("DatasetNames"));
  const std::vector<int> counts = file.values<int>(attribute("NumVariables"), datasets.size());
  const std::vector<std::string> variables = file.texts(attribute("VariableNames"));
  const Index3& size = blocks.stored_size;
  std::vector<std::vector<std::string>> names;
  auto next = variables.begin();
  for (std::size_t index = 0; index < datasets.size(); ++index) {
    const std::string& name = datasets[index];
    if (counts[index] < 1 || counts[index] > 256 || counts[index] > variables.end() - next) {
      throw FileFault("its NumVariables do not agree with its VariableNames");
    }
    next += counts[index];
    if (!file.has({name})) {  // an archive may have left it out
      continue;
    }
    const std::optional<ValueType> type = field_type(file, name);
    if (!type || type == ValueType::kInt32) {
      throw FileFault("its " + name + " is in half precision or scaled integers (data_format)",
                      "Have the run write float or double.");
    }
    hdf5::Shape expected(size.rbegin(), size.rend());
    expected.insert(expected.begin(), {static_cast<hsize_t>(counts[index]), blocks.leaves.size()});
    if (file.shape({name}) != expected) {
      throw FileFault(fmt::format("its {} is not shaped [{}]", name, fmt::join(expected, ", ")));
    }
    layout.fields.push_back(FieldLayout::of_listed_blocks(name, *type, size, blocks.leaves.size(), counts[index]));
    names.emplace_back(next - counts[index], next);
  }
  return names;
}

void read_layout(const hdf5::File& file, const StoredBlocks& blocks,
                 const std::array<std::string, kChannels>& primitives, DumpHeader& header) {
  const std::vector<std::vector<std::string>> names = read_fields(file, blocks, header.layout);
  for (int channel = 0; channel < kChannels; ++channel) {
    const auto field = std::ranges::find_if(
        names, [&](const auto& each) { return std::ranges::count(each, primitives[channel]) > 0; });
    if (field == names.end()) {
      throw FileFault("it lacks " + primitives[channel],
                      "Have the run write the primitives and the magnetic field in one output.");
    }
    header.layout.primitives[channel] = {
        static_cast<int>(field - names.begin()),
        static_cast<int>(std::ranges::find(*field, primitives[channel]) - field->begin())};
  }
  header.simulation.primitive_names = names[header.layout.primitives[0].field];
}

DumpHeader read_converted_header(const hdf5::File& file) {
  const InputDeck deck(fmt::format("{}", fmt::join(file.texts(attribute("Header")), "\n")));
  refuse_other_spacetimes(deck);
  const std::array primitives = athenak_primitives(file.texts(attribute("VariableNames")));
  const StoredBlocks blocks(file);
  const int coarsening = std::max(athenak_cells(deck, "mesh", 1)[0] / blocks.root[0], 1);
  DumpHeader header{.time_tg = file.value<double>(attribute("Time")),
                    .simulation = athenak_simulation(deck, coarsening)};
  header.simulation.mesh = std::make_shared<BlockMesh>(header.simulation.cells, blocks.size, blocks.leaves);
  read_layout(file, blocks, primitives, header);
  // The converter has only the digits that the run printed.
  const bool is_rounded = std::strtod(fmt::format("{:.6g}", header.time_tg).c_str(), nullptr) == header.time_tg;
  header.clock = athenak_clock(header.time_tg, is_rounded ? 6 : 17, file.value<int>(attribute("NumCycles")), deck,
                               header.simulation.mesh->finest_level());
  return header;
}

/// Sets the start and step of one axis. Returns its faces as BlockMesh takes them, or none if they are even.
std::vector<double> read_axis(const hdf5::File& file, const StoredBlocks& blocks, const BlockMesh& even, int axis,
                              Simulation& simulation) {
  constexpr double kRounding = 3e-7;  // of single precision, in which pi is above its true value
  const auto native = [&](double value) {
    const double half_turns = std::round(value / pi);
    return axis == 0                                                          ? std::log(value)
           : std::abs(value - half_turns * pi) <= kRounding * std::abs(value) ? half_turns * pi
                                                                              : value;
  };
  const std::vector<double> range = file.values<double>(attribute(fmt::format("RootGridX{}", axis + 1)), 3);
  simulation.start[axis] = native(range[0]);
  simulation.step[axis] = (native(range[1]) - native(range[0])) / blocks.root[axis];
  const std::vector<double> stored = blocks.faces(file, axis);
  std::vector<double> faces;
  bool is_even = true;
  for (int block = 0; block < even.block_count(); ++block) {
    const int level = blocks.leaves[block].level;
    for (int face = 0; face <= blocks.size[axis]; ++face) {
      const double at =
          native(stored[static_cast<std::size_t>(block) * (blocks.stored_size[axis] + 1) + blocks.ghosts[axis] + face]);
      const double position = faces.emplace_back((at - simulation.start[axis]) / simulation.step[axis]);
      const double slack = std::ldexp(1e-4, -level) + kRounding * (1 + std::abs(at)) / simulation.step[axis];
      is_even = is_even && std::abs(position - even.face(axis, level, even.first_cell(block, axis) + face)) <= slack;
    }
  }
  return is_even ? std::vector<double>() : faces;
}

DumpHeader read_athenapp_header(const hdf5::File& file) {
  const std::vector<std::string> variables = file.texts(attribute("VariableNames"));
  const std::string list = fmt::format("{}", fmt::join(variables, ", "));
  if (std::ranges::count(variables, "mom1") > 0) {
    throw conserved_variables(list, "Have the run write `variable = prim`.");
  }
  if (std::ranges::count(variables, "rho") == 0 || std::ranges::count(variables, "vel1") == 0) {
    throw NotADump("it holds no whole fluid, only [" + list + "]", "Have the run write `variable = prim`.");
  }
  const StoredBlocks blocks(file);
  if (const std::string name = file.text(attribute("Coordinates")); name != "kerr-schild") {
    throw FileFault(fmt::format("its coordinates are '{}'{}", name,
                                name == "gr_user" ? ", whose metric only the run's source knows" : ""),
                    "Only runs in `kerr-schild` can be used.");
  }
  DumpHeader header{.time_tg = file.value<double>(attribute("Time")),
                    .simulation = {.coordinates = {.system = CoordinateSystem::kKerrSchild},
                                   .cells = blocks.root,
                                   .gamma = 5.0 / 3,
                                   .lacks_spin = true,
                                   .lacks_gamma = true,
                                   .holds_pressure = true}};
  const BlockMesh even(blocks.root, blocks.size, blocks.leaves);
  BlockMesh::Faces faces;
  for (int axis = 0; axis < 3; ++axis) {
    faces[axis] = read_axis(file, blocks, even, axis, header.simulation);
  }
  header.simulation.mesh = std::make_shared<BlockMesh>(blocks.root, blocks.size, blocks.leaves, faces);
  read_layout(file, blocks, {"rho", "press", "vel1", "vel2", "vel3", "Bcc1", "Bcc2", "Bcc3"}, header);
  return header;
}

}  // namespace

DumpFormat converted_athenak_format() {
  return hdf5_format({.name = "AthenaK HDF5", .extensions = {".athdf"}},
                     {{attribute("DatasetNames"), attribute("Header")}, read_converted_header, true});
}

DumpFormat athenapp_format() {
  return hdf5_format({.name = "Athena++", .extensions = {".athdf"}, .shares_extensions = false},
                     {{attribute("DatasetNames")}, read_athenapp_header, true});
}

}  // namespace slowlight
