#include "codec/fluid_source.hpp"

#include "codec/decode/archive_source.hpp"
#include "codec/dumps/dump_source.hpp"

namespace slowlight {

std::unique_ptr<FluidSource> open_fluid(const std::filesystem::path& path, Device& device, Reporter& reporter) {
  if (looks_like_archive(path)) {
    return std::make_unique<ArchiveSource>(path, device);
  }
  return std::make_unique<DumpSource>(find_dumps(path, reporter), device);
}

}  // namespace slowlight
