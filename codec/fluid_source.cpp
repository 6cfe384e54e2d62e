#include "codec/fluid_source.hpp"

#include <fmt/format.h>

#include "codec/decode/archive_source.hpp"
#include "codec/dumps/dump_source.hpp"

namespace slowlight {

std::string FluidCatalog::digest_of(StateRange states) const {
  const auto* first = reinterpret_cast<const std::uint8_t*>(&digests[states.first]);
  return fmt::format("{:016x}", checksum({first, states.count() * sizeof(std::uint64_t)}));
}

std::unique_ptr<FluidSource> open_fluid(const std::filesystem::path& path, Device& device, Reporter& reporter,
                                        const std::string& entropy) {
  if (looks_like_archive(path)) {
    return std::make_unique<ArchiveSource>(path, device, entropy);
  }
  return std::make_unique<DumpSource>(find_dumps(path, reporter), device, entropy);
}

}  // namespace slowlight
