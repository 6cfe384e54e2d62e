#include "codec/decode/open_fluid.hpp"

#include "codec/decode/archive_source.hpp"
#include "fluid/dumps/dump_source.hpp"

namespace slowlight {

DumpSeries find_dumps_beside(const std::filesystem::path& path, Reporter& reporter,
                             std::span<const std::filesystem::path> compared_archives) {
  const auto settled_times = [&] {
    const auto archive = std::ranges::find_if(compared_archives, looks_like_archive);
    return archive != compared_archives.end() ? Archive(*archive).cycle_times() : CycleTimes();
  };
  return find_dumps(path, reporter, {.lets_mesh_change = true, .settled_times = settled_times});
}

std::unique_ptr<FluidSource> open_fluid(const std::filesystem::path& path, Device& device, Reporter& reporter,
                                        const std::string& entropy, const GivenParameters& given,
                                        std::span<const std::filesystem::path> compared_archives) {
  if (looks_like_archive(path)) {
    auto stored = std::make_unique<ArchiveSource>(path, device, entropy, given);
    stored->archive().report(reporter);
    return stored;
  }
  DumpSeries series = find_dumps_beside(path, reporter, compared_archives);
  given.apply_to(series.first.simulation, path);
  return std::make_unique<DumpSource>(std::move(series), device, entropy);
}

}  // namespace slowlight
