#pragma once

#include "codec/format/file_header.hpp"
#include "codec/kernels/plane_reader.hpp"

namespace slowlight {

/// One tile of one part: the lengths of its streams, then the streams.
using Unit = std::vector<std::uint16_t>;

Unit join_streams(const std::vector<Unit>& streams);

/// Those of the two anchors that a group was predicted from.
using AnchorFingerprints = std::array<std::uint64_t, 2>;

/// A file that is ready to be written.
struct EncodedFile {
  FileHeader header;
  std::vector<std::vector<Unit>> units;  ///< [part][tile]
  std::optional<AnchorFingerprints> anchors;

  /// Completes the part's header with the index.
  void add_part(PartHeader part, std::vector<Unit> part_units);
};

/// Writes it durably.
FileEntry write_unit_file(const std::filesystem::path& path, EncodedFile encoded,
                          std::span<const std::uint8_t> records);
/// Of an anchor's fluid.
std::uint64_t fingerprint_of(const FileHeader& anchor);

/// The bytes that precede a file's units: its magic, its header's size and its compressed header.
struct SealedHeader {
  Bytes bytes;

  /// `header` is as `serialize` gives it.
  explicit SealedHeader(std::span<const std::uint8_t> header, const std::optional<AnchorFingerprints>& anchors = {});
  /// Throws Damage.
  explicit SealedHeader(const OpenFile& file);

  Bytes content() const;
  bool has_own_checksum() const;
  /// Nothing for an anchor, or a group of version 0.1.0.
  std::optional<AnchorFingerprints> anchors() const;
};

/// Finds the streams of a unit, whose words lie at `unit` among `words`. Throws Damage.
void split_unit(std::span<const std::uint16_t> words, StreamSpan unit, std::span<StreamSpan> streams);

/// An anchor's file or a group's, open for reading. Faults are Damage.
class UnitFile {
 public:
  UnitFile(const std::filesystem::path& path, const FileEntry& entry, const std::vector<MeshPart>& parts);

  const FileHeader& header() const { return header_; }
  std::size_t header_bytes() const { return unit_offsets_[0][0]; }
  std::size_t unit_words(int part, int tile) const { return header_.parts[part].unit_words[tile]; }
  std::size_t unit_words(int part, std::span<const int> tiles) const;
  /// Reads and checks the units of rising tiles, one after another. Safe from several threads.
  void read_units(int part, std::span<const int> tiles, std::uint16_t* target) const;
  /// Reads every unit, for its checksum.
  void check_units(const std::vector<MeshPart>& parts) const;
  /// Checked, and still packed.
  Bytes read_records() const;

 private:
  OpenFile file_;
  FileHeader header_;
  std::vector<std::vector<std::size_t>> unit_offsets_;
  std::size_t records_offset_ = 0;
};

}  // namespace slowlight
