#include "codec/decode/open_fluid.hpp"

#include "codec/decode/archive_source.hpp"
#include "fluid/dumps/dump_source.hpp"

namespace slowlight {

std::unique_ptr<FluidSource> open_fluid(const std::filesystem::path& path, Device& device, Reporter& reporter,
                                        const std::string& entropy, const GivenParameters& given) {
  if (looks_like_archive(path)) {
    auto stored = std::make_unique<ArchiveSource>(path, device, entropy, given);
    stored->archive().report(reporter);
    return stored;
  }
  DumpSeries series = find_dumps(path, reporter, {.lets_mesh_change = true});
  given.apply_to(series.first.simulation, path);
  return std::make_unique<DumpSource>(std::move(series), device, entropy);
}

}  // namespace slowlight
