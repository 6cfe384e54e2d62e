#include "codec/format/recorded_simulation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace slowlight {
namespace {

Simulation simulation_in(const Archive& archive, FileId file) {
  Bytes skeleton = std::move(archive.records(file)[0].skeleton.image);
  return archive.blaming(file, [&] {
    try {
      Simulation simulation = read_dump_header(hdf5::File::open_image(std::move(skeleton))).simulation;
      expect(simulation.cells == archive.manifest().simulation.cells, "its dump's grid is not the manifest's");
      return simulation;
    } catch (const hdf5::Error& cause) {
      throw Damage(std::string("the header of its dump cannot be read: ") + cause.what());
    }
  });
}

Simulation first_readable(const Archive& archive, std::vector<FileId> files) {
  if (std::ranges::count(archive.manifest().layout.fields, ValueType::kFloat64, &FieldLayout::type) > 0) {
    // The records of an anchor in double precision are as large as the dump.
    std::ranges::stable_sort(files, {}, &FileId::is_anchor);
  }
  std::string first_fault;
  for (const FileId file : files) {
    try {
      return simulation_in(archive, file);
    } catch (const InputError& fault) {
      if (first_fault.empty()) {
        first_fault = fault.what();
      }
    }
  }
  throw InputError(first_fault);
}

}  // namespace

Simulation recorded_simulation(const Archive& archive) { return first_readable(archive, archive.files()); }

Simulation steady_simulation(const Archive& archive) {
  const std::vector<FileId> files = archive.files();
  Simulation first = first_readable(archive, files);
  if (const auto difference = find_difference(first, first_readable(archive, {files.rbegin(), files.rend()}))) {
    throw InputError(fmt::format(
        "'{}' is not of one run: its first and last dumps differ in {}. Decode it, and render each run's dumps apart.",
        archive.folder().string(), *difference));
  }
  return first;
}

}  // namespace slowlight
