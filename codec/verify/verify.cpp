#include "codec/verify/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "base/parallel_for.hpp"
#include "base/ranges.hpp"
#include "codec/decode/tile_decoder.hpp"
#include "codec/format/scale_regions.hpp"

namespace slowlight {
namespace {

constexpr double kBroken = std::numeric_limits<double>::infinity();

using Plane = std::array<double, kMostTileCells>;

/// The promise of docs/archive.md for one state of one part, stated apart from the encoder's own check.
struct BoundCheck {
  const CodecSettings& settings;
  const MeshPart& part;
  const PartCoding& coding;
  int state_in_group;
  std::vector<float> stored_weights = expand_weights(coding.log_weights, part.tiling);
  std::vector<ScaleRegions> regions_by_channel = transformed(
      std::views::iota(0, part.channel_count()), [this](int channel) { return ScaleRegions(settings, part, channel); });

  /// The length of a vector in each cell of a tile, as each of its components sees it. Zero where it bounds nothing.
  std::array<Plane, 3> lengths(int tile, const double* vector) const {
    const int cells = part.tiling.tile_cells();
    const ChannelCoding layout{.tiling = part.tiling,
                               .weights = stored_weights.data(),
                               .weight_layers = static_cast<int>(stored_weights.size() / weight_count(part.tiling))};
    std::array<Plane, 3> result;
    for (int cell = 0; cell < cells; ++cell) {
      const std::array weights = metric_weights<float>(layout, tile, cell);
      const double length = std::sqrt(square(weights[0] * vector[cell]) + square(weights[1] * vector[cells + cell]) +
                                      square(weights[2] * vector[2 * cells + cell]));
      for (int component = 0; component < 3; ++component) {
        result[component][cell] = std::isfinite(length) ? length / weights[component] : 0;
      }
    }
    return result;
  }

  /// The error as a share of its bound.
  double share(int tile, int cell, int channel, double value, double length, double decoded) const {
    const Rule rule = coding.rules[channel];
    if (std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(decoded)) {
      return 0;
    }
    if (rule == Rule::kWhole && (value != std::floor(value) || std::abs(value) > 0x1p24) &&
        decoded == static_cast<float>(value)) {
      return 0;  // a double that only looked whole
    }
    if (!std::isfinite(value) || !std::isfinite(decoded) || value == 0 || rule == Rule::kWhole ||
        (is_logarithmic(rule) && (value < 0 || decoded <= 0))) {
      return kBroken;
    }
    if (is_paper(rule)) {
      const ScaleRegions& regions = regions_by_channel[channel];
      const double step =
          coding.scales[channel][state_in_group * regions.count + regions.region_of(part.tiling, tile, cell)];
      return rule == Rule::kPaperLog
                 ? std::abs(std::log2(decoded / value)) / (0.52 * step + 0x1p-20 * (1 + std::abs(std::log2(value))))
                 : std::abs(decoded - value) / (0.52 * step + 0x1p-21 * std::abs(value));
    }
    return std::abs(decoded - value) / (settings.bound * (length > 0 ? length : std::abs(value)));
  }
};

struct Worst {
  double share = 0;
  int channel = 0;
  double value = 0, decoded = 0;
};

Worst check_part(const BoundCheck& bound, const DumpValues& original, const DumpValues& restored, int threads) {
  const MeshPart& part = bound.part;
  std::vector<Worst> by_tile(part.tiling.tile_count());
  parallel_for(by_tile.size(), threads, [&](std::size_t index) {
    const auto tile = static_cast<int>(index);
    const int cells = part.tiling.tile_cells();
    std::vector<double> truth(part.channels.size() * cells);
    std::vector<double> decoded(truth.size());
    original.gather(part, tile, truth.data());
    restored.gather(part, tile, decoded.data());
    const TileCells places(original.layout.blocks, part, tile);
    Worst worst;
    std::array<Plane, 3> lengths{};
    for (int channel = 0; channel < part.channel_count(); ++channel) {
      const double* values = &truth[static_cast<std::size_t>(channel) * cells];
      const double* results = &decoded[static_cast<std::size_t>(channel) * cells];
      const bool is_vector = bound.coding.rules[channel] == Rule::kVector && channel >= 2;
      if (is_vector && (channel - 2) % 3 == 0) {
        lengths = bound.lengths(tile, values);
      }
      for (int cell = 0; cell < cells; ++cell) {
        const double length = is_vector ? lengths[(channel - 2) % 3][cell] : 0;
        if (const double share = bound.share(tile, cell, channel, values[cell], length, results[cell]);
            share > worst.share && places.owns(cell)) {
          worst = {share, channel, values[cell], results[cell]};
        }
      }
    }
    by_tile[tile] = worst;
  });
  return std::ranges::max(by_tile, {}, &Worst::share);
}

DumpCheck check_dump(const Archive& archive, const FileHeader& header, const RestoredState& restored,
                     const DumpEntry& dump, int threads) {
  const Manifest& manifest = archive.manifest();
  const FileId file = archive.file_of(restored.state);
  DumpCheck check{dump, file.is_anchor};
  const std::optional<FileStamp> stamp = stamp_of(dump.path);
  DumpValues original{manifest.layout};
  with_open_dump(dump, manifest.simulation, [&](const OpenDump& opened) { original.read(opened, threads); });
  for (std::size_t field = 0; field < original.fields.size(); ++field) {
    check.values += original.fields[field].size() / size_of(manifest.layout.fields[field].type);
    if (file.is_anchor ? original.fields[field] != restored.values.fields[field]
                       : original.fields[field].size() != restored.values.fields[field].size()) {
      check.fault =
          fmt::format("'{}' differs from the archive in {}", dump.path.string(), manifest.layout.fields[field].dataset);
    }
  }
  for (std::size_t index = 0; index < archive.parts().size() && !file.is_anchor && check.fault.empty(); ++index) {
    const MeshPart& part = archive.parts()[index];
    const BoundCheck bound{manifest.settings, part, header.parts[index].coding,
                           restored.state - manifest.anchor_states[file.number]};
    const Worst worst = check_part(bound, original, restored.values, threads);
    check.worst_share = std::max(check.worst_share, worst.share);
    if (worst.share > 1) {
      const ChannelPlace place = part.channels[worst.channel];
      check.fault = fmt::format("'{}' has {} in {} (component {}) where the archive has {}, which is outside the bound",
                                dump.path.string(), worst.value, manifest.layout.fields[place.field].dataset,
                                place.component, worst.decoded);
    }
  }
  const auto file_checksum = [&] {
    return dump.checksum && stamp == dump.stamp ? *dump.checksum : dump.checksum_of_files();
  };
  if (check.fault.empty() && restored.record.skeleton.is_complete && dump.path.filename() == restored.record.name &&
      restored.record.source_checksum == file_checksum() && stamp == stamp_of(dump.path) &&
      dump.are_other_files_untouched()) {
    check.dispensable = stamp;
  }
  return check;
}

}  // namespace

std::vector<std::string> verify_archive(const Archive& archive, Device& device, Reporter& reporter) {
  std::set<std::string> faults;
  const std::vector<FileId> files = archive.files();
  TileDecoder decoder(archive, device);
  for (std::size_t done = 0; done < files.size(); ++done) {
    // A group's own checksums are read first, since it cannot be decoded if an anchor is damaged.
    try {
      archive.records(files[done]);
      archive.blaming(files[done], [&] { archive.open(files[done])->check_units(archive.parts()); });
      for (int part = 0; part < std::ssize(archive.parts()); ++part) {
        decoder.decode_all(part, archive.states_in(files[done]), [](const DecodedTiles&) {});
      }
    } catch (const InputError& fault) {
      faults.insert(fault.what());
    }
    reporter.progress("Verifying", static_cast<double>(done + 1) / static_cast<double>(files.size()),
                      fmt::format("{} of {} files", done + 1, files.size()));
  }
  return {faults.begin(), faults.end()};
}

std::vector<DumpCheck> check_against(const Archive& archive, std::span<const DumpEntry> dumps, Device& device,
                                     Reporter& reporter) {
  std::vector<DumpCheck> checks;
  StateCursor cursor(archive, device);
  std::optional<FileId> open_id;
  std::unique_ptr<UnitFile> open_file;
  for (const DumpEntry& dump : dumps) {
    const std::optional<int> state = archive.state_at(dump.time_tg);
    if (!state) {
      checks.push_back({dump, false, 0, 0,
                        fmt::format("'{}' (t = {:.3f} M) is not in the archive", dump.path.string(), dump.time_tg)});
      continue;
    }
    if (const FileId file = archive.file_of(*state); std::exchange(open_id, file) != file) {
      open_file = archive.open(file);
    }
    checks.push_back(check_dump(archive, open_file->header(), cursor.at(*state), dump, device.threads()));
    reporter.progress("Comparing", static_cast<double>(checks.size()) / static_cast<double>(dumps.size()),
                      fmt::format("{} of {} dumps", checks.size(), dumps.size()));
  }
  return checks;
}

}  // namespace slowlight
