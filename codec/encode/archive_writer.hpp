#pragma once

#include <deque>

#include "codec/archive/archive.hpp"
#include "codec/archive/device_coding.hpp"
#include "codec/dumps/bad_cells.hpp"

namespace slowlight {

/// The folder in an archive where the members of a team keep their GOPs until all are done.
inline constexpr std::string_view kShardsName = "shards";

struct EncodeOptions {
  CodecSettings settings;
  std::vector<std::string> datasets;  ///< the fields to keep beside the primitives; all if empty
  int threads = 0;
};

/// Appends to an archive, new or begun earlier, and keeps other writers out of it. What it writes becomes part of the
/// archive only on `publish`, so it can be interrupted anywhere.
class ArchiveWriter {
 public:
  ArchiveWriter(const std::filesystem::path& folder, EncodeOptions options);

  /// Comes before all else. `example` is the header of any of the run's dumps.
  void begin(const DumpHeader& example);

  /// With all that has been appended, published or not.
  Archive archive() const { return {folder_, manifest_}; }
  const Manifest& manifest() const { return manifest_; }

  /// The dumps that the archive does not have yet. Throws if the others do not match it.
  std::span<const DumpEntry> still_to_append(std::span<const DumpEntry> dumps) const;
  /// How many dumps the next step takes: one for the first anchor, and then a GOP.
  std::size_t step_size() const { return manifest_.times_tg.empty() ? 1 : manifest_.settings.gop; }
  /// At most `step_size()` dumps. The last becomes an anchor.
  void append(std::span<const DumpEntry> dumps);
  /// The same in steps, for dumps in memory. Unless they are in single precision, all `count` must come.
  void begin_group(std::size_t count);
  void add_state(const hdf5::File& dump, const std::string& name);
  void end_group();
  /// Appends an archive whose first state is this one's last. Its files are linked, and so stay in it too.
  void join(const Archive& other);
  void publish() const;
  /// Frees the memory of a group. The next `append` takes it again.
  void release_memory();

  /// Warns of those that were met since the last call.
  void report_bad_cells(Reporter& reporter);
  /// The time spent reading dumps.
  double reading_seconds() const { return reading_seconds_; }

 private:
  void lock();
  void add_values(const hdf5::File& dump, double time_tg, StateRecord record);
  void count_bad_cells(int state, double time_tg);
  void load_last_anchor(const std::vector<GroupBuffer>& buffers);
  FileEntry write_anchor(const std::vector<GroupBuffer>& buffers, const StateRecord& record) const;
  FileEntry write_group(const std::vector<GroupBuffer>& buffers, std::span<const double> times_tg,
                        std::span<const StateRecord> records);

  std::filesystem::path folder_;
  EncodeOptions options_;
  std::optional<OpenFile> lock_;
  Device host_;
  Manifest manifest_;
  std::vector<MeshPart> parts_;
  std::deque<GroupStorage> storage_;
  DumpValues values_;
  std::vector<GroupBuffer> buffers_;  ///< these three are of the group that is being filled
  std::vector<double> times_tg_;
  std::vector<StateRecord> records_;
  BadCells bad_cells_;
  double reading_seconds_ = 0;
};

}  // namespace slowlight
