#include "codec/encode/archive_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <omp.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "codec/decode/tile_decoder.hpp"
#include "codec/encode/choose_coding.hpp"
#include "codec/encode/step_control.hpp"
#include "codec/encode/tile_quantizer.hpp"
#include "codec/encode/unit_encoder.hpp"
#include "codec/io/parallel_for.hpp"
#include "codec/io/stopwatch.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLockName = ".lock";

/// An interrupted start leaves no manifest, and at most the first anchor.
void require_unused(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name != kLockName && name != FolderTurn::kLockName && name != anchor_file_name(0) &&
        !name.ends_with(kPartialSuffix)) {
      throw InputError(
          fmt::format("cannot make an archive in '{}': it holds '{}' but no {}. Name a new or empty folder.",
                      folder.string(), name, kManifestName));
    }
  }
}

Bytes serialize(std::span<const StateRecord> records) {
  ByteWriter writer;
  for (const StateRecord& record : records) {
    write_record(record, writer);
  }
  return writer.bytes();
}

}  // namespace

ArchiveWriter::ArchiveWriter(const fs::path& folder, EncodeOptions options)
    : folder_(folder), options_(std::move(options)), host_(Backend::kCpu, options_.threads) {
  if (const auto fault = find_fault(options_.settings)) {
    throw InputError(fmt::format("cannot encode: {}.", *fault));
  }
  make_folder(folder);
  if (!fs::exists(folder / kManifestName)) {
    require_unused(folder);
  }
  lock();
  // The archive's own entry in its parent must outlast a power cut too.
  flush_folder(fs::canonical(folder).parent_path());
}

void ArchiveWriter::lock() {
  if (flock(lock_.emplace(folder_ / kLockName, O_RDWR | O_CREAT).descriptor(), LOCK_EX | LOCK_NB) != 0) {
    throw InputError(
        errno == EWOULDBLOCK
            ? fmt::format("another slowlight is writing to '{}'. Wait for it, or stop it.", folder_.string())
            : fmt::format("cannot lock '{}': {}. Put the archive on a file system with locks (on Lustre, the mount "
                          "option `flock`).",
                          folder_.string(), std::generic_category().message(errno)));
  }
}

void ArchiveWriter::begin(const DumpHeader& example) {
  const std::vector<std::string>& datasets = options_.datasets;
  require_fields(example.layout, datasets);
  Manifest wanted{options_.settings, example.format, example.simulation,
                  datasets.empty() ? example.layout : with_fields(example.layout, datasets)};
  const std::vector<std::string> kept = wanted.layout.datasets();
  wanted.dropped = example.layout.datasets();
  std::erase_if(wanted.dropped, [&](const std::string& name) { return std::ranges::count(kept, name) > 0; });
  manifest_ = fs::exists(folder_ / kManifestName) ? Archive(folder_).manifest() : wanted;
  if (const auto difference = find_difference(manifest_.simulation, wanted.simulation)) {
    throw InputError(fmt::format("'{}' holds another run: it and the dumps differ in {}. Name a new archive.",
                                 folder_.string(), *difference));
  }
  const bool drops_wanted = std::ranges::find_first_of(manifest_.dropped, kept) != manifest_.dropped.end();
  if (manifest_.settings != wanted.settings || drops_wanted) {
    throw InputError(fmt::format(
        "'{}' was begun with other settings ({}; {} fields). Give the same ones to continue it, or name a new archive.",
        folder_.string(), describe(manifest_.settings), manifest_.dropped.empty() ? "all" : "some"));
  }
  parts_ = mesh_parts(manifest_.layout);
  values_.layout = manifest_.layout;
}

std::span<const DumpEntry> ArchiveWriter::still_to_append(std::span<const DumpEntry> dumps) const {
  const std::vector<double>& times = manifest_.times_tg;
  const auto known =
      times.empty() ? 0 : std::ranges::upper_bound(dumps, times.back(), {}, &DumpEntry::time_tg) - dumps.begin();
  for (const DumpEntry& dump : dumps.first(known)) {
    if (!std::ranges::binary_search(times, dump.time_tg)) {
      throw InputError(fmt::format(
          "'{}' (t = {:.3f} M) is not in '{}', which already reaches t = {:.3f} M. An archive only grows forwards; "
          "after a restart from an earlier state, begin a new one.",
          dump.path.string(), dump.time_tg, folder_.string(), times.back()));
    }
  }
  return dumps.subspan(known);
}

void ArchiveWriter::count_bad_cells(int state, double time_tg) {
  const Tiling& tiling = parts_[0].tiling;
  const GroupBuffer& buffer = buffers_[0];
  std::vector<std::vector<int>> bad(tiling.tile_count());
  parallel_for(bad.size(), host_.threads(), [&](std::size_t tile) {
    const float* values = buffer.values + buffer.plane(tile, state, 0);
    std::array<float, kMostTileCells> zeros{};  // a value that is not finite turns its own into NaN
    for (int channel = 0; channel < kChannels; ++channel) {
      for (int cell = 0; cell < buffer.cells; ++cell) {
        zeros[cell] += 0 * values[channel * buffer.cells + cell];
      }
    }
    for (int cell = 0; cell < buffer.cells; ++cell) {
      if (!(std::min(values[cell], values[buffer.cells + cell]) > zeros[cell]) &&
          tiling.place_of(tiling.cell_at(static_cast<int>(tile), cell)).second == cell) {
        bad[tile].push_back(cell);
      }
    }
  });
  std::size_t count = 0;
  for (int tile = 0; tile < std::ssize(bad); ++tile) {
    if (!bad[tile].empty()) {
      bad_cells_.add(time_tg, count += bad[tile].size(), tiling.cell_at(tile, bad[tile][0]));
    }
  }
}

void ArchiveWriter::report_bad_cells(Reporter& reporter) {
  std::exchange(bad_cells_, {}).report("They are stored as they are.", reporter);
}

/// Takes the fields that have just been read from the dump.
void ArchiveWriter::add_values(const hdf5::File& dump, double time_tg, StateRecord record) {
  const auto state = static_cast<int>(times_tg_.size());
  ensure(state < buffers_[0].states, "a group was given too many states");
  record.skeleton = make_skeleton(dump, values_, manifest_.dropped);
  record.fields = find_corrections(values_, state == buffers_[0].states - 1);
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    parallel_for(parts_[part].tiling.tile_count(), host_.threads(), [&](std::size_t tile) {
      values_.gather(parts_[part], static_cast<int>(tile),
                     buffers_[part].values + buffers_[part].plane(tile, state, 0));
    });
  }
  count_bad_cells(state, time_tg);
  times_tg_.push_back(time_tg);
  records_.push_back(std::move(record));
}

/// From the archive and not from memory, so that a resumed run does exactly what an undisturbed one does.
void ArchiveWriter::load_last_anchor(const std::vector<GroupBuffer>& buffers) {
  const Archive written = archive();
  TileDecoder decoder(written, host_);
  for (int part = 0; part < std::ssize(parts_); ++part) {
    const GroupBuffer& buffer = buffers[part];
    decoder.decode_all(part, {manifest_.anchor_states.back(), manifest_.anchor_states.back()},
                       [&](const DecodedTiles& decoded) {
                         for (std::size_t slot = 0; slot < decoded.count; ++slot) {
                           std::copy_n(decoded.values + slot * decoded.tile_stride, decoded.tile_stride,
                                       buffer.values + buffer.plane(decoded.first_slot + slot, 0, 0));
                         }
                       });
  }
}

FileEntry ArchiveWriter::write_anchor(const std::vector<GroupBuffer>& buffers, const StateRecord& record) const {
  FileHeader header;
  std::vector<std::vector<Unit>> units;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    EncodedPart encoded =
        encode_anchor(buffers[part], buffers[part].states - 1, parts_[part].tiling.tile_count(), host_.threads());
    header.parts.push_back({.frequencies = std::move(encoded.frequencies)});
    units.push_back(std::move(encoded.units));
  }
  return write_unit_file(folder_ / anchor_file_name(static_cast<int>(manifest_.anchors.size())), std::move(header),
                         units, serialize({&record, 1}));
}

FileEntry ArchiveWriter::write_group(const std::vector<GroupBuffer>& buffers, std::span<const double> times_tg,
                                     std::span<const StateRecord> records) {
  FileHeader header{plan_prediction(times_tg)};
  std::vector<std::vector<Unit>> units;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    PartGroup group{manifest_, parts_[part], buffers[part], times_tg, header.steps, {true}, host_.threads()};
    for (const StateRecord& record : records) {
      group.is_present.push_back(record.fields[parts_[part].channels[0].field].has_value());
    }
    PartCoding coding = choose_coding(group);
    DeviceCoding device_coding(host_);
    device_coding.assign(manifest_.settings, group.part, coding, header.steps);
    choose_steps(group, coding, device_coding);
    std::vector<TileQuantizer> quantizers(group.threads, TileQuantizer(group, device_coding));
    parallel_for(group.tiles(), group.threads, [&](std::size_t tile) {
      quantizers[omp_get_thread_num()].quantize(static_cast<int>(tile));
      quantizers[omp_get_thread_num()].commit(static_cast<int>(tile));
    });
    EncodedPart encoded = encode_codes(group.buffer, header.steps, group.tiles(), group.threads);
    header.parts.push_back({std::move(coding), std::move(encoded.frequencies)});
    units.push_back(std::move(encoded.units));
  }
  return write_unit_file(folder_ / group_file_name(manifest_.group_count()), std::move(header), units,
                         serialize(records));
}

void ArchiveWriter::begin_group(std::size_t count) {
  ensure(count > 0 && count <= step_size(), "a group has the wrong number of dumps");
  records_.clear();
  buffers_.clear();
  times_tg_.assign(manifest_.times_tg.end() - (manifest_.times_tg.empty() ? 0 : 1), manifest_.times_tg.end());
  for (const MeshPart& part : parts_) {
    GroupStorage& storage =
        storage_.size() > buffers_.size() ? storage_[buffers_.size()] : storage_.emplace_back(host_);
    buffers_.push_back(storage.reserve(part.tiling.tile_count(), static_cast<int>(times_tg_.size() + count),
                                       part.channel_count(), part.tiling.tile_cells()));
  }
  if (!times_tg_.empty()) {
    load_last_anchor(buffers_);
  }
}

void ArchiveWriter::add_state(const hdf5::File& dump, const std::string& name) {
  const DumpHeader header = read_dump_header(dump);
  values_.read(dump, header.layout, host_.threads());
  add_values(dump, header.time_tg, {name});
}

void ArchiveWriter::end_group() {
  const auto states = static_cast<int>(times_tg_.size());
  for (std::size_t part = 0; part < parts_.size() && states < buffers_[part].states; ++part) {
    GroupBuffer& buffer = buffers_[part];
    const std::size_t planned_stride = buffer.tile_stride();
    buffer.states = states;
    for (int tile = 1; tile < parts_[part].tiling.tile_count(); ++tile) {
      std::memmove(buffer.values + tile * buffer.tile_stride(), buffer.values + tile * planned_stride,
                   buffer.tile_stride() * sizeof(float));
    }
  }
  const FileEntry anchor = write_anchor(buffers_, records_.back());
  if (!manifest_.times_tg.empty()) {
    manifest_.groups.push_back(
        states > 2 ? write_group(buffers_, times_tg_, std::span(records_).first(records_.size() - 1)) : FileEntry());
  }
  manifest_.anchors.push_back(anchor);
  manifest_.times_tg.insert(manifest_.times_tg.end(), times_tg_.end() - std::ssize(records_), times_tg_.end());
  manifest_.anchor_states.push_back(static_cast<int>(manifest_.times_tg.size()) - 1);
  records_.clear();
}

void ArchiveWriter::append(std::span<const DumpEntry> dumps) {
  begin_group(dumps.size());
  for (const DumpEntry& dump : dumps) {
    const std::optional<FileStamp> stamp = stamp_of(dump.path);
    with_open_dump(dump, manifest_.simulation, [&](const hdf5::File& file, const DumpHeader& header) {
      const Stopwatch stopwatch;
      values_.read(file, header.layout, host_.threads());
      StateRecord record{dump.path.filename().string(), checksum_of_file(dump.path)};
      reading_seconds_ += stopwatch.seconds();
      add_values(file, dump.time_tg, std::move(record));
      if (stamp != stamp_of(dump.path)) {
        throw hdf5::Error("it changed while it was being read");
      }
    });
  }
  end_group();
}

void ArchiveWriter::join(const Archive& other) {
  const Manifest& theirs = other.manifest();
  if (theirs.settings != manifest_.settings || theirs.layout != manifest_.layout ||
      theirs.anchors[0].header_checksum != manifest_.anchors.back().header_checksum) {
    throw InputError(
        fmt::format("'{}' does not continue '{}': its dumps or settings differ. Remove it, and run the shards again.",
                    other.folder().string(), folder_.string()));
  }
  const auto link = [&](FileId file, const std::string& name) {
    fs::remove(folder_ / name);
    fs::create_hard_link(other.path_of(file), folder_ / name);
  };
  const int first_state = manifest_.anchor_states.back();
  for (int group = 0; group < theirs.group_count(); ++group) {
    if (theirs.groups[group].bytes > 0) {
      link({false, group}, group_file_name(manifest_.group_count()));
    }
    link({true, group + 1}, anchor_file_name(manifest_.group_count() + 1));
    manifest_.groups.push_back(theirs.groups[group]);
    manifest_.anchors.push_back(theirs.anchors[group + 1]);
    manifest_.anchor_states.push_back(first_state + theirs.anchor_states[group + 1]);
  }
  manifest_.times_tg.insert(manifest_.times_tg.end(), theirs.times_tg.begin() + 1, theirs.times_tg.end());
}

void ArchiveWriter::publish() const {
  publish_text(folder_ / kManifestName, manifest_text(manifest_), Durability::kDurable);
}

void ArchiveWriter::release_memory() {
  storage_.clear();
  values_.fields.clear();
}

}  // namespace slowlight
