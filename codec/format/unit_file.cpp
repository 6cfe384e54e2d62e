#include "codec/format/unit_file.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/ranges.hpp"
#include "codec/format/byte_io.hpp"

namespace slowlight {
namespace {

struct Preamble {
  std::array<char, 8> magic{'S', 'L', 'D', 'D', 'C', '\r', '\n', '\x1a'};
  std::uint32_t version = 1;
  std::uint32_t header_bytes = 0;
};

/// A skippable zstd frame (RFC 8878, section 3.1.2), which follows that of a group's header.
struct AnchorsFrame {
  std::uint32_t magic = 0x184D2A50;
  std::uint32_t size = 24;
  AnchorFingerprints anchors{};
  std::uint64_t checksum = 0;

  bool operator==(const AnchorsFrame&) const = default;
};

constexpr std::uint16_t kMoreFollows = 0x8000;

template <class T>
std::span<const std::uint8_t> raw_bytes(std::span<T> items) {
  return {reinterpret_cast<const std::uint8_t*>(items.data()), items.size_bytes()};
}

std::uint32_t unit_checksum(std::span<const std::uint16_t> unit) {
  return static_cast<std::uint32_t>(checksum(raw_bytes(unit)));
}

AnchorsFrame frame_of(const AnchorFingerprints& anchors) {
  return {.anchors = anchors, .checksum = checksum(raw_bytes(std::span(anchors.data(), anchors.size())))};
}

}  // namespace

Unit join_streams(const std::vector<Unit>& streams) {
  Unit unit;
  for (std::size_t stream = 0; stream + 1 < streams.size(); ++stream) {
    const std::size_t words = streams[stream].size();
    if (words >= kMoreFollows) {
      unit.push_back(static_cast<std::uint16_t>(kMoreFollows | words >> 16));
    }
    unit.push_back(static_cast<std::uint16_t>(words));
  }
  for (const Unit& stream : streams) {
    unit.insert(unit.end(), stream.begin(), stream.end());
  }
  unit.shrink_to_fit();
  return unit;
}

void split_unit(std::span<const std::uint16_t> words, StreamSpan unit, std::span<StreamSpan> streams) {
  std::uint32_t at = unit.begin;
  const auto next_word = [&]() -> std::uint32_t {
    expect(at < unit.end, "a unit in it is too short");
    return words[at++];
  };
  for (StreamSpan& stream : streams.first(streams.size() - 1)) {
    const std::uint32_t word = next_word();
    stream.end = word < kMoreFollows ? word : (word - kMoreFollows) << 16 | next_word();  // its length, for now
  }
  for (StreamSpan& stream : streams) {
    const std::uint32_t length = &stream == &streams.back() ? unit.end - at : stream.end;
    expect(length >= kLeastStreamWords && length <= unit.end - at, "a stream in it has an impossible length");
    stream = {at, at + length};
    at += length;
  }
}

SealedHeader::SealedHeader(std::span<const std::uint8_t> header, const std::optional<AnchorFingerprints>& anchors)
    : bytes(zstd_compress(header, 6, true)) {
  if (anchors) {
    const AnchorsFrame frame = frame_of(*anchors);
    std::ranges::copy(raw_bytes(std::span(&frame, 1)), std::back_inserter(bytes));
  }
  const Preamble preamble{.header_bytes = static_cast<std::uint32_t>(bytes.size())};
  const auto prefix = raw_bytes(std::span(&preamble, 1));
  bytes.insert(bytes.begin(), prefix.begin(), prefix.end());
}

SealedHeader::SealedHeader(const OpenFile& file) {
  const std::size_t size = file.size();
  expect(size >= sizeof(Preamble), "it is truncated");
  Preamble preamble;
  file.read(0, {reinterpret_cast<std::uint8_t*>(&preamble), sizeof(preamble)});
  expect(preamble.magic == Preamble().magic && preamble.version == Preamble().version,
         "it does not begin as a file of an archive does");
  expect(preamble.header_bytes <= size - sizeof(Preamble), "it is truncated");
  bytes.resize(sizeof(Preamble) + preamble.header_bytes);
  file.read(0, bytes);
}

Bytes SealedHeader::content() const {
  return zstd_decompress(std::span(bytes).subspan(sizeof(Preamble)), std::size_t{1} << 30);
}

bool SealedHeader::has_own_checksum() const {
  // RFC 8878, section 3.1.1.1.1: bit 2 of the byte after the frame's magic number.
  constexpr std::size_t kDescriptor = sizeof(Preamble) + 4;
  return bytes.size() > kDescriptor && (bytes[kDescriptor] & 4) != 0;
}

std::optional<AnchorFingerprints> SealedHeader::anchors() const {
  AnchorsFrame frame;
  if (bytes.size() < sizeof(frame)) {
    return std::nullopt;
  }
  std::memcpy(static_cast<void*>(&frame), &bytes[bytes.size() - sizeof(frame)], sizeof(frame));
  return frame == frame_of(frame.anchors) ? std::optional(frame.anchors) : std::nullopt;
}

void EncodedFile::add_part(PartHeader part, std::vector<Unit> part_units) {
  for (const Unit& unit : part_units) {
    part.unit_words.push_back(static_cast<std::uint32_t>(unit.size()));
    part.unit_checksums.push_back(unit_checksum(unit));
  }
  header.parts.push_back(std::move(part));
  units.push_back(std::move(part_units));
}

std::uint64_t fingerprint_of(const FileHeader& anchor) {
  return checksum(raw_bytes(std::span(anchor.parts[0].unit_checksums)));
}

FileEntry write_unit_file(const std::filesystem::path& path, EncodedFile encoded,
                          std::span<const std::uint8_t> records) {
  FileHeader& header = encoded.header;
  const Bytes packed_records = zstd_compress(records, 6);
  header.records_bytes = packed_records.size();
  header.records_checksum = checksum(packed_records);
  Bytes pending = SealedHeader(serialize(header), encoded.anchors).bytes;
  FileEntry entry{0, checksum(pending), largest_fluid_unit(header)};
  publish_with(path, Durability::kDurable, [&](const OpenFile& file) {
    const auto add = [&](std::span<const std::uint8_t> bytes, std::size_t least_to_write) {
      pending.insert(pending.end(), bytes.begin(), bytes.end());
      if (pending.size() >= least_to_write) {
        file.append(pending);
        entry.bytes += pending.size();
        pending.clear();
      }
    };
    for (const std::vector<Unit>& part : encoded.units) {
      for (const Unit& unit : part) {
        add(raw_bytes(std::span(unit)), std::size_t{1} << 22);
      }
    }
    add(packed_records, 0);
  });
  return entry;
}

UnitFile::UnitFile(const std::filesystem::path& path, const FileEntry& entry, const std::vector<MeshPart>& parts)
    : file_(path, O_RDONLY) {
  const std::size_t size = file_.size();
  expect_checksum(size == entry.bytes, size < entry.bytes ? "it is truncated" : "it is longer than the manifest says");
  const SealedHeader sealed(file_);
  expect_checksum(checksum(sealed.bytes) == entry.header_checksum, "the checksum of its header does not match");
  header_ = parse_file_header(sealed.content(), parts);

  records_offset_ = sealed.bytes.size();
  for (const PartHeader& part : header_.parts) {
    std::vector<std::size_t>& offsets = unit_offsets_.emplace_back();
    for (const std::size_t words : part.unit_words) {
      expect(words >= kLeastStreamWords && 2 * words <= size - records_offset_, "its index reaches past its end");
      offsets.push_back(records_offset_);
      records_offset_ += 2 * words;
    }
  }
  expect(header_.records_bytes == size - records_offset_, "its index does not add up to its size");
}

std::size_t UnitFile::unit_words(int part, std::span<const int> tiles) const {
  return total_of(tiles, [&](int tile) { return unit_words(part, tile); });
}

void UnitFile::read_units(int part, std::span<const int> tiles, std::uint16_t* target) const {
  while (!tiles.empty()) {
    // Neighbouring tiles are read in one call.
    const auto gap = std::ranges::adjacent_find(tiles, [](int tile, int next) { return next != tile + 1; });
    const std::span run(tiles.begin(), gap == tiles.end() ? gap : gap + 1);
    file_.read(unit_offsets_[part][run[0]], {reinterpret_cast<std::uint8_t*>(target), 2 * unit_words(part, run)});
    for (const int tile : run) {
      expect_checksum(unit_checksum({target, unit_words(part, tile)}) == header_.parts[part].unit_checksums[tile],
                      "the checksum of a tile does not match");
      target += unit_words(part, tile);
    }
    tiles = tiles.subspan(run.size());
  }
}

void UnitFile::check_units(const std::vector<MeshPart>& parts) const {
  for (int part = 0; part < std::ssize(parts); ++part) {
    const std::vector<int> tiles = all_tiles(parts[part].tiling);
    read_units(part, tiles, std::vector<std::uint16_t>(unit_words(part, tiles)).data());
  }
}

Bytes UnitFile::read_records() const {
  Bytes packed(header_.records_bytes);
  file_.read(records_offset_, packed);
  expect_checksum(checksum(packed) == header_.records_checksum, "the checksum of its metadata does not match");
  return packed;
}

}  // namespace slowlight
