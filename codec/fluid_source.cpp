#include "codec/fluid_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/decode/archive_source.hpp"
#include "codec/dumps/dump_source.hpp"
#include "codec/refined/refined_source.hpp"

namespace slowlight {

StateRange states_around(const std::vector<double>& times_tg, double time_tg) {
  constexpr double kSameTimeTg = 1e-9;  // the camera's clock rounds
  const int later =
      std::min(static_cast<int>(std::ranges::lower_bound(times_tg, time_tg - kSameTimeTg) - times_tg.begin()),
               static_cast<int>(times_tg.size()) - 1);
  return {later > 0 && times_tg[later] > time_tg + kSameTimeTg ? later - 1 : later, later};
}

std::string FluidCatalog::digest_of(StateRange states) const {
  const auto* first = reinterpret_cast<const std::uint8_t*>(&digests[states.first]);
  return fmt::format("{:016x}", checksum({first, states.count() * sizeof(std::uint64_t)}));
}

std::unique_ptr<FluidSource> open_fluid(const std::filesystem::path& path, Device& device, Reporter& reporter,
                                        const std::string& entropy) {
  std::unique_ptr<FluidSource> source;
  std::optional<RefinedMesh> mesh;
  if (looks_like_archive(path)) {
    auto stored = std::make_unique<ArchiveSource>(path, device, entropy);
    stored->archive().report(reporter);
    if (stored->archive().manifest().layout.blocks.refined) {
      mesh = RefinedMesh::of(stored->archive());
    }
    source = std::move(stored);
  } else {
    DumpSeries series = find_dumps(path, reporter);
    if (series.first.layout.blocks.refined) {
      mesh.emplace(series.first, series.dumps.size() == 1, path);
    }
    source = std::make_unique<DumpSource>(std::move(series), device, entropy);
  }
  return mesh ? std::make_unique<RefinedSource>(std::move(source), std::move(*mesh), !entropy.empty(), device)
              : std::move(source);
}

}  // namespace slowlight
