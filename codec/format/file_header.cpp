#include "codec/format/file_header.hpp"

#include <algorithm>
#include <numeric>

#include "codec/format/byte_io.hpp"
#include "codec/format/scale_regions.hpp"

namespace slowlight {
namespace {

void check_steps(const std::vector<PredictionStep>& steps) {
  std::vector<bool> known(steps.size() + 2);
  known.front() = known.back() = true;
  const auto exists = [&](std::int32_t state) { return state >= 0 && state < std::ssize(known); };
  for (const PredictionStep& step : steps) {
    expect(std::ranges::all_of(step.sources, [&](std::int32_t state) { return exists(state) && known[state]; }) &&
               exists(step.target) && !known[step.target],
           "its order of prediction is impossible");
    known[step.target] = true;
  }
}

PartCoding read_coding(ByteReader& reader, const MeshPart& part) {
  PartCoding coding{reader.list<Rule>(part.channels.size()), reader.list<float>(part.channels.size())};
  for (int channel = 0; channel < part.channel_count(); channel += channels_of(coding.rules[channel])) {
    const Rule rule = coding.rules[channel];
    expect(
        static_cast<int>(rule) < kRules && channel + channels_of(rule) <= part.channel_count() &&
            std::count(&coding.rules[channel], &coding.rules[channel] + channels_of(rule), rule) == channels_of(rule),
        "its rules are impossible");
  }
  for (int channel = 0; channel < part.channel_count(); ++channel) {
    coding.scales.push_back(reader.list<float>());
  }
  coding.log_weights = reader.list<std::int16_t>();
  const std::size_t layer = std::ranges::count(coding.rules, Rule::kVector) > 0 ? weight_count(part.tiling) : 0;
  expect(coding.log_weights.size() == layer ||
             coding.log_weights.size() == layer * (part.tiling.cells[2] / part.block_size[2]),
         "it has the wrong number of weights");
  std::partial_sum(coding.log_weights.begin(), coding.log_weights.end(), coding.log_weights.begin());
  return coding;
}

}  // namespace

Bytes serialize(const FileHeader& header) {
  ByteWriter writer;
  writer.list(header.steps);
  for (const PartHeader& part : header.parts) {
    writer.list(part.unit_words);
    writer.list(part.unit_checksums);
    writer.list(part.frequencies);
    if (!header.steps.empty()) {
      writer.list(part.coding.rules);
      writer.list(part.coding.largest_steps);
      for (const std::vector<float>& scales : part.coding.scales) {
        writer.list(scales);
      }
      std::vector<std::int16_t> changes(part.coding.log_weights.size());
      std::adjacent_difference(part.coding.log_weights.begin(), part.coding.log_weights.end(), changes.begin());
      writer.list(changes);
    }
  }
  writer.value(header.records_bytes);
  writer.value(header.records_checksum);
  return writer.bytes();
}

FileHeader parse_file_header(std::span<const std::uint8_t> bytes, const std::vector<MeshPart>& parts) {
  ByteReader reader(bytes);
  FileHeader header{reader.list<PredictionStep>()};
  expect(header.steps.size() < kLongestGop, "it has too many states");
  check_steps(header.steps);
  for (const MeshPart& part : parts) {
    PartHeader& read = header.parts.emplace_back();
    read.unit_words = reader.list<std::uint32_t>(part.tiling.tile_count());
    read.unit_checksums = reader.list<std::uint32_t>(part.tiling.tile_count());
    read.frequencies = reader.list<std::uint16_t>(kTableEntries);
    expect(are_valid(read.frequencies), "its symbol tables are impossible");
    if (!header.steps.empty()) {
      read.coding = read_coding(reader, part);
    }
  }
  header.records_bytes = reader.value<std::uint64_t>();
  header.records_checksum = reader.value<std::uint64_t>();
  reader.expect_end();
  return header;
}

void check_file_header(const FileHeader& header, const CodecSettings& settings, const std::vector<MeshPart>& parts,
                       int inner_states) {
  expect(std::ssize(header.steps) == inner_states, "it has the wrong number of states");
  for (std::size_t part = 0; part < parts.size() && inner_states > 0; ++part) {
    const PartCoding& coding = header.parts[part].coding;
    for (int channel = 0; channel < parts[part].channel_count(); ++channel) {
      const std::size_t regions =
          is_paper(coding.rules[channel]) ? ScaleRegions(settings, parts[part], channel).count : 0;
      expect(coding.scales[channel].size() == regions * (inner_states + 2), "it has the wrong number of scales");
    }
  }
}

std::size_t largest_fluid_unit(const FileHeader& header) {
  return 2 * std::size_t{std::ranges::max(header.parts[0].unit_words)};
}

std::size_t weight_count(const Tiling& tiling) {
  return std::size_t{3} * tiling.tiles_along(0) * tiling.tiles_along(1) * kSheetCells;
}

std::vector<float> expand_weights(const std::vector<std::int16_t>& log_weights, const Tiling& tiling) {
  std::vector<float> weights(log_weights.size());
  const std::size_t columns = tiling.tiles_along(0);
  for (std::size_t at = 0; at < weights.size(); ++at) {
    const std::size_t sheet = at / kSheetCells;
    const std::size_t row = sheet / columns * kRowsPerSheet + at % kSheetCells / kRowCells;
    weights[at] = portable_exp2(
        static_cast<float>(log_weights[(row * columns + sheet % columns) * kRowCells + at % kRowCells]) / 512);
  }
  return weights;
}

}  // namespace slowlight
