#include "codec/verify/field_score.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/parallel_for.hpp"
#include "kernels/platform/simd_lanes.hpp"

namespace slowlight {
namespace {

double quotient(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : std::numeric_limits<double>::quiet_NaN();
}

void add_sums(IntervalScore& total, const IntervalScore& part) {
  for (int quantity = 0; quantity < kQuantities; ++quantity) {
    total.decoded_error[quantity] += part.decoded_error[quantity];
    total.sparse_error[quantity] += part.sparse_error[quantity];
    total.norm[quantity] += part.norm[quantity];
  }
}

/// `states` are the truth, the decoded one, and the two kept ones around it.
__attribute__((flatten)) IntervalScore score_tile(const MeshPart& part, int tile,
                                                  const std::array<const DumpValues*, 4>& states, double later_weight) {
  const int cells = part.tiling.tile_cells();
  std::array<std::array<double, std::size_t{kChannels} * kMostTileCells>, 4> values;
  for (std::size_t index = 0; index < states.size(); ++index) {
    states[index]->gather(part, tile, values[index].data());
  }
  const TileCells places(states[0]->layout.blocks, part, tile);
  std::array<double, kMostTileCells> owned;
  for (int cell = 0; cell < cells; ++cell) {
    owned[cell] = places.is_plain() || places.owns(cell) ? 1 : 0;
  }
  using Real = Simd<double>;
  std::array<std::array<Real, kQuantities>, 3> sums;
  std::ranges::for_each(sums, [](auto& each) { each.fill(0.0); });
  for (int cell = 0; cell < cells; cell += kLanes<Real>) {
    std::array<std::array<Real, kChannels>, 3> primitives;
    Real total = 0.0;
    for (int channel = 0; channel < kChannels; ++channel) {
      const auto value = [&](int state) { return load<Real>(&values[state][channel * cells + cell]); };
      primitives[0][channel] = value(0);
      primitives[1][channel] = value(1);
      primitives[2][channel] = (1 - later_weight) * value(2) + later_weight * value(3);
      total = total + value(0) + primitives[2][channel];
    }
    const Mask<Real> counts = abs(total) <= std::numeric_limits<double>::max() && load<Real>(&owned[cell]) > 0.0;
    const auto logarithm = [](Real value) { return log(value); };
    const auto truth = field_quantities(primitives[0], logarithm);
    const auto decoded = field_quantities(primitives[1], logarithm);
    const auto sparse = field_quantities(primitives[2], logarithm);
    for (int quantity = 0; quantity < kQuantities; ++quantity) {
      const std::array terms{decoded[quantity] - truth[quantity], sparse[quantity] - truth[quantity], truth[quantity]};
      for (std::size_t sum = 0; sum < sums.size(); ++sum) {
        sums[sum][quantity] = sums[sum][quantity] + select(counts, square(terms[sum]), Real(0.0));
      }
    }
  }
  const auto total_of_lanes = [](Real sum) {
    const auto lanes = per_lane(sum);
    return std::accumulate(lanes.begin(), lanes.end(), 0.0);
  };
  IntervalScore score;
  std::ranges::transform(sums[0], score.decoded_error.begin(), total_of_lanes);
  std::ranges::transform(sums[1], score.sparse_error.begin(), total_of_lanes);
  std::ranges::transform(sums[2], score.norm.begin(), total_of_lanes);
  return score;
}

/// Fields that the archive left out do not count against the sparse dumps.
std::size_t bytes_of_same_fields(const Manifest& manifest, const DumpEntry& dump) {
  std::size_t bytes = dump.stored_bytes();
  if (!manifest.dropped.empty()) {
    with_open_dump(dump, manifest.simulation, [&](const OpenDump& opened) {
      for (const FieldLayout& field : opened.header.layout.fields) {
        if (std::ranges::count(manifest.dropped, field.dataset) > 0) {
          bytes -= std::min(bytes, opened.reader->stored_bytes(field).value_or(opened.header.layout.bytes_of(field)));
        }
      }
    });
  }
  return bytes;
}

std::vector<DumpEntry> dumps_of_states(const Archive& archive, const DumpSeries& series) {
  if (const auto difference = find_difference(archive.manifest().simulation, series.first.simulation)) {
    throw InputError(
        fmt::format("'{}' and the dumps are not of one run: they differ in {}. Name the dumps that it was made from.",
                    archive.folder().string(), *difference));
  }
  std::vector<DumpEntry> dumps;
  for (const double time : archive.manifest().times_tg) {
    const auto dump = std::ranges::lower_bound(series.dumps, time, {}, &DumpEntry::time_tg);
    if (dump == series.dumps.end() || dump->time_tg != time) {
      throw InputError(fmt::format(
          "cannot score '{}': there is no dump of its state at t = {:.3f} M. Name the dumps that it was made from.",
          archive.folder().string(), time));
    }
    dumps.push_back(*dump);
  }
  return dumps;
}

std::vector<IntervalScore> score_groups(const Archive& archive, const std::vector<DumpEntry>& dumps, int stride,
                                        Device& device, Reporter& reporter) {
  const Manifest& manifest = archive.manifest();
  const MeshPart& fluid = archive.parts()[0];
  std::vector<bool> is_fluid(manifest.layout.fields.size());
  for (const ChannelPlace& place : fluid.channels) {
    is_fluid[place.field] = true;
  }
  StateCursor cursor(archive, device, is_fluid);
  std::map<int, DumpValues> originals;
  const auto original = [&](int state) {
    const auto [entry, is_new] = originals.try_emplace(state, DumpValues{manifest.layout});
    if (is_new) {
      with_open_dump(dumps[state], manifest.simulation, [&, values = &entry->second](OpenDump& opened) {
        opened.header.layout = with_fields(opened.header.layout, {});  // only the fluid is scored
        values->read(opened, device.threads());
      });
    }
    return &entry->second;
  };
  const int last = static_cast<int>(dumps.size()) - 1;
  std::vector<IntervalScore> groups(manifest.group_count());
  // As in the paper, the baseline ends with its last whole interval. A shorter sequence is one interval.
  const int end = last < stride ? last : last / stride * stride;
  for (int state = 1; state < end; ++state) {
    const int before = state / stride * stride;
    const int after = std::min(before + stride, last);
    std::erase_if(originals, [&](const auto& entry) { return entry.first != before && entry.first != after; });
    if (const FileId file = archive.file_of(state); !file.is_anchor) {
      const std::array<const DumpValues*, 4> states{original(state), &cursor.at(state).values, original(before),
                                                    original(after)};
      const double weight =
          (dumps[state].time_tg - dumps[before].time_tg) / (dumps[after].time_tg - dumps[before].time_tg);
      std::vector<IntervalScore> tiles(fluid.tiling.tile_count());
      parallel_for(tiles.size(), device.threads(),
                   [&](std::size_t tile) { tiles[tile] = score_tile(fluid, static_cast<int>(tile), states, weight); });
      for (const IntervalScore& tile : tiles) {
        add_sums(groups[file.number], tile);
      }
    }
    reporter.progress("Scoring", static_cast<double>(state + 1) / end,
                      fmt::format("{} of {} states", state + 1, last + 1));
  }
  return groups;
}

}  // namespace

double IntervalScore::decoded_nrmse(int quantity) const {
  return std::sqrt(quotient(decoded_error[quantity], norm[quantity]));
}
double IntervalScore::sparse_nrmse(int quantity) const {
  return std::sqrt(quotient(sparse_error[quantity], norm[quantity]));
}
double IntervalScore::ratio(int quantity) const {
  return std::sqrt(quotient(decoded_error[quantity], sparse_error[quantity]));
}

int IntervalScore::worst_quantity() const {
  int worst = 0;
  for (int quantity = 1; quantity < kQuantities; ++quantity) {
    worst = ratio(quantity) > ratio(worst) || std::isnan(ratio(worst)) ? quantity : worst;
  }
  return worst;
}

ArchiveScore score_archive(const Archive& archive, const DumpSeries& series, const ScoreOptions& options,
                           Device& device, Reporter& reporter) {
  const Manifest& manifest = archive.manifest();
  const std::vector<DumpEntry> dumps = dumps_of_states(archive, series);
  if (dumps.size() == manifest.anchors.size()) {
    throw InputError(fmt::format(
        "cannot score '{}': all its states are anchors, which are exact. Encode more dumps, or use a longer GOP.",
        archive.folder().string()));
  }
  const std::vector<IntervalScore> groups = score_groups(archive, dumps, options.sparse_stride, device, reporter);
  const auto intervals = [&](int length) {
    std::vector<IntervalScore> result;
    for (int first = 0; first < manifest.group_count(); first += length) {
      const int end = std::min(first + length, manifest.group_count());
      const StateRange states{manifest.anchor_states[first], manifest.anchor_states[end]};
      IntervalScore& interval = result.emplace_back(IntervalScore{.from_tg = dumps[states.first].time_tg,
                                                                  .to_tg = dumps[states.last].time_tg,
                                                                  .archive_bytes = manifest.anchors[first].bytes});
      for (int group = first; group < end; ++group) {
        add_sums(interval, groups[group]);
        interval.archive_bytes += manifest.groups[group].bytes + manifest.anchors[group + 1].bytes;
      }
      for (int state = states.first; state <= states.last; ++state) {
        const bool is_kept = state % options.sparse_stride == 0 || state == states.first || state == states.last;
        interval.sparse_bytes += is_kept ? bytes_of_same_fields(manifest, dumps[state]) : 0;
      }
    }
    return result;
  };
  return {intervals(options.window_groups), intervals(options.block_groups), intervals(manifest.group_count()).front()};
}

}  // namespace slowlight
