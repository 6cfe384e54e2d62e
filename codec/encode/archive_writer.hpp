#pragma once

#include <deque>

#include "codec/format/archive.hpp"
#include "codec/format/device_coding.hpp"
#include "fluid/bad_cells.hpp"

namespace slowlight {

/// The folder in an archive where the members of a team keep their GOPs until all are done.
inline constexpr std::string_view kShardsName = "shards";

struct EncodeOptions {
  CodecSettings settings;
  std::vector<std::string> datasets;  ///< the fields to keep beside the primitives; all if empty
  int threads = 0;
  GivenParameters given = {};
};

/// Appends to an archive, new or begun earlier, and keeps other writers out of it. What it writes becomes part of the
/// archive only on `publish`, so it can be interrupted anywhere.
class ArchiveWriter {
 public:
  /// Takes in the files that continue the manifest, and throws if others are not in it.
  ArchiveWriter(const std::filesystem::path& folder, EncodeOptions options, Reporter& reporter);
  ArchiveWriter(const ArchiveWriter&) = delete;
  ArchiveWriter& operator=(const ArchiveWriter&) = delete;
  ~ArchiveWriter() { discard_unpublished(); }

  /// Comes before anything is appended. `example` is the header of any of the run's dumps, and `source` names them.
  void begin(const DumpHeader& example, const std::string& source);

  /// With all that has been appended, published or not.
  Archive archive() const { return {folder_, manifest_}; }
  const Manifest& manifest() const { return manifest_; }
  /// The CPU, with the threads of the options.
  Device& host() { return host_; }
  /// The file name of the last state, or nothing if its record is damaged.
  std::string last_dump_name() const;

  /// How many dumps the next step takes: a GOP, or one if there is no anchor to go on from.
  std::size_t step_size() const { return manifest_.can_take_group() ? manifest_.settings.gop : 1; }
  /// At most `step_size()` dumps. The last becomes an anchor.
  void append(std::span<const DumpEntry> dumps);
  /// The same in steps, for dumps in memory. Unless they are in single precision, all `count` must come.
  void begin_group(std::size_t count);
  /// `record` has the dump's name and checksum.
  void add_state(const OpenDump& dump, StateRecord record);
  void end_group();
  /// Appends an archive whose first state is this one's last. Its files are linked, and so stay in it too.
  void join(const Archive& other);
  void publish();
  /// Whether the options gave a spin or an adiabatic index that the archive lacked.
  bool has_new_parameters() const { return has_new_parameters_; }
  /// Removes the files that have been written since the last `publish`, and forgets their states.
  void discard_unpublished() noexcept;
  /// Frees the memory of a group. The next `append` takes it again.
  void release_memory();

  /// Warns of the bad cells that were met since the last call.
  void report_bad_cells(Reporter& reporter);
  /// The time spent reading dumps.
  double reading_seconds() const { return reading_seconds_; }

 private:
  using FileMaker = std::function<FileEntry(const std::filesystem::path&)>;

  void adopt_files();
  void take_settings(const Manifest& wanted);
  /// Has `make` write the file, which is discarded unless it is published.
  FileEntry add_file(const std::string& name, const FileMaker& make);
  /// `times_tg` end with the anchor's. `group` is null if there are no inner states.
  void add_gop(const FileMaker& group, const FileMaker& anchor, std::span<const double> times_tg);
  void count_bad_cells(int state, double time_tg);
  EncodedFile encode_last_state() const;
  EncodedFile encode_inner_states();

  std::filesystem::path folder_;
  EncodeOptions options_;
  Reporter& reporter_;
  LockFile lock_;
  Device host_;
  Manifest manifest_;
  std::size_t published_anchors_ = 0;
  std::vector<std::filesystem::path> unpublished_files_;
  bool must_record_settings_ = false;
  bool has_new_parameters_ = false;
  std::vector<MeshPart> parts_;
  std::deque<GroupStorage> storage_;
  DumpValues values_;
  // These four are of the group that is being filled.
  std::vector<GroupBuffer> buffers_;
  std::vector<double> times_tg_;
  std::vector<StateRecord> records_;
  std::uint64_t first_anchor_fingerprint_ = 0;

  BadCells bad_cells_;
  double reading_seconds_ = 0;
};

}  // namespace slowlight
