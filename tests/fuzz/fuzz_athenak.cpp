// Fuzzes the reader of AthenaK's binary files: as a file, which is then read, written back and given its tables, and
// as the skeleton that an archive keeps.

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "fluid/blocks/block_grid.hpp"
#include "fluid/dumps/dump_values.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

fs::path scratch;

void use_as_file(std::span<const std::uint8_t> bytes) {
  OpenFile(scratch / "a.mhd_w_bcc.00000.bin", O_WRONLY | O_CREAT | O_TRUNC).append(bytes);
  const OpenDump dump = open_dump(scratch / "a.mhd_w_bcc.00000.bin");
  const DumpHeader& header = dump.header;
  DumpValues values{header.layout};
  values.read(dump, 1);
  const MeshPart fluid = mesh_parts(header.layout)[0];
  std::vector<float> tile(static_cast<std::size_t>(kChannels) * fluid.tiling.tile_cells());
  values.gather(fluid, fluid.tiling.tile_count() - 1, tile.data());

  const Bytes skeleton = dump.reader->skeleton(header.layout.datasets(), {}).image;
  const OpenFile copy(scratch / "copy", O_WRONLY | O_CREAT | O_TRUNC);
  dump_format_named(header.format)->write(copy, {skeleton, header.layout.fields, values.fields});
  if (checksum_of_file(copy.path()) != checksum(bytes) || read_skeleton_header(skeleton).layout != header.layout) {
    std::abort();
  }
  if (!find_cartesian_fault(header.simulation)) {
    const BlockGrid grid(header.simulation, fluid.tiling, 1);
    grid.tiles_within(10);
  }
}

}  // namespace
}  // namespace slowlight

using namespace slowlight;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these

extern "C" int LLVMFuzzerInitialize(const int* /*argc*/, char*** /*argv*/) {
  scratch = fs::temp_directory_path() / ("slowlight-fuzz-" + std::to_string(getpid()));
  make_folder(scratch);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    if (text.starts_with("Athena binary")) {
      use_as_file({data, size});
    } else if (text.starts_with("AthenaK skeleton")) {
      read_skeleton_header({data, size});
    }
  } catch (const FileFault&) {   // NOLINT(bugprone-empty-catch): a refusal is a right answer
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): likewise
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
