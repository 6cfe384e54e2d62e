#include "codec/encode/archive_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/parallel_for.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "codec/decode/tile_decoder.hpp"
#include "codec/encode/choose_coding.hpp"
#include "codec/encode/unit_encoder.hpp"
#include "codec/encode/unlisted_files.hpp"
#include "codec/format/scale_regions.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

/// Makes the folder, unless it holds an archive already. It may hold what an interrupted start leaves.
fs::path prepared(const fs::path& folder, const CodecSettings& settings) {
  if (const auto fault = find_fault(settings)) {
    throw InputError(fmt::format("cannot encode: {}.", *fault));
  }
  make_folder(folder);
  for (const fs::directory_entry& entry :
       looks_like_archive(folder) ? fs::directory_iterator() : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && !name.ends_with(kPartialSuffix)) {
      throw InputError(
          fmt::format("cannot make an archive in '{}': it holds '{}' but no {}. Name a new or empty folder.",
                      folder.string(), name, kManifestName));
    }
  }
  // The archive's own entry in its parent must outlast a power cut too.
  flush_folder(fs::canonical(folder).parent_path());
  return folder;
}

/// Whether an archive whose settings `repair` has inferred may have been made with `wanted`.
bool could_be_made_with(const Manifest& manifest, const CodecSettings& wanted) {
  const MeshPart fluid = mesh_parts(manifest.layout)[0];
  const CodecSettings& inferred = manifest.settings;
  return wanted.gop >= manifest.longest_gop() &&
         (total_bytes(manifest.groups) == 0 ||
          (wanted.is_adaptive() == inferred.is_adaptive() && std::abs(wanted.bound / inferred.bound - 1) < 1e-6 &&
           ScaleRegions(wanted, fluid, 1).terms == ScaleRegions(inferred, fluid, 1).terms));
}

Bytes serialize(std::span<const StateRecord> records) {
  ByteWriter writer;
  for (const StateRecord& record : records) {
    write_record(record, writer);
  }
  return writer.bytes();
}

}  // namespace

ArchiveWriter::ArchiveWriter(const fs::path& folder, EncodeOptions options, Reporter& reporter)
    : folder_(folder),
      options_(std::move(options)),
      reporter_(reporter),
      lock_(lock_archive(prepared(folder, options_.settings))),
      host_(Backend::kCpu, options_.threads) {
  const NumberedFiles files = find_numbered_files(folder);
  const bool has_barely_begun = files.groups.empty() && (files.anchors.empty() || files.anchors == std::set{0});
  if (has_barely_begun && !fs::exists(folder / kManifestName)) {
    must_record_settings_ = true;
    return;
  }
  manifest_ = Archive(folder).manifest();
  published_anchors_ = manifest_.anchors.size();
  must_record_settings_ = !fs::exists(folder / kFirstManifestName) && !fs::exists(folder / kInferredMarkName);
  adopt_files();
}

void ArchiveWriter::adopt_files() {
  Manifest extended = manifest_;
  if (const std::size_t states = adopt_unlisted_files(folder_, extended); states > 0) {
    manifest_ = std::move(extended);
    publish();
    reporter_.note(fmt::format("Took in {}, up to t = {:.3f} M, whose files the manifest lacked.",
                               counted(states, "state"), manifest_.times_tg.back()));
  }
}

void ArchiveWriter::take_settings(const Manifest& wanted) {
  if (fs::exists(folder_ / kInferredMarkName) && could_be_made_with(manifest_, wanted.settings)) {
    manifest_.settings = wanted.settings;
    const std::vector<std::string> stored = manifest_.layout.datasets();
    manifest_.dropped = wanted.dropped;
    std::erase_if(manifest_.dropped, [&](const std::string& name) { return std::ranges::count(stored, name) > 0; });
    must_record_settings_ = true;
  }
  const std::vector<std::string> kept = wanted.layout.datasets();
  const bool drops_wanted = std::ranges::find_first_of(manifest_.dropped, kept) != manifest_.dropped.end();
  if (manifest_.settings != wanted.settings || drops_wanted) {
    throw InputError(fmt::format(
        "'{}' was begun with other settings ({}; {} fields). Give the same ones to continue it, or name a new archive.",
        folder_.string(), describe(manifest_.settings), manifest_.dropped.empty() ? "all" : "some"));
  }
}

void ArchiveWriter::begin(const DumpHeader& example, const std::string& source) {
  const std::vector<std::string>& datasets = options_.datasets;
  require_fields(example.layout, datasets);
  Manifest wanted{options_.settings, example.format, example.simulation,
                  datasets.empty() ? example.layout : with_fields(example.layout, datasets)};
  options_.given.apply_to(wanted.simulation, source);
  const std::vector<std::string> kept = wanted.layout.datasets();
  wanted.dropped = example.layout.datasets();
  std::erase_if(wanted.dropped, [&](const std::string& name) { return std::ranges::count(kept, name) > 0; });
  if (manifest_.anchors.empty()) {
    manifest_ = wanted;
    adopt_files();
  }
  Simulation& known = manifest_.simulation;
  has_new_parameters_ = (known.lacks_spin && options_.given.spin) || (known.lacks_gamma && options_.given.gamma);
  options_.given.apply_to(known, folder_);
  if (const auto difference = find_difference(manifest_.simulation, wanted.simulation)) {
    throw InputError(fmt::format("'{}' holds another run: it and '{}' differ in {}. Name a new archive.",
                                 folder_.string(), source, *difference));
  }
  if (wanted.dump_format != manifest_.dump_format && manifest_.simulation.mesh) {
    throw InputError(fmt::format("'{}' holds dumps of the format {}, and '{}' has the format {}. Name a new archive.",
                                 folder_.string(), manifest_.dump_format, source, wanted.dump_format));
  }
  for (const auto& [is_lacking, what, option] :
       {std::tuple(known.lacks_spin, "spin", "--spin"),
        std::tuple(known.lacks_gamma, "adiabatic index", "--adiabatic-index")}) {
    if (is_lacking) {
      reporter_.note(fmt::format(
          "The dumps do not record their {}. Without {}, each config that renders the archive must give it.", what,
          option));
    }
  }
  take_settings(wanted);
  parts_ = mesh_parts(manifest_.layout);
  values_.layout = manifest_.layout;
}

std::string ArchiveWriter::last_dump_name() const {
  try {
    return archive().records({true, manifest_.group_count()})[0].name;
  } catch (const InputError&) {
    return "";
  }
}

void ArchiveWriter::count_bad_cells(int state, double time_tg) {
  const Tiling& tiling = parts_[0].tiling;
  const GroupBuffer& buffer = buffers_[0];
  std::vector<std::vector<int>> bad(tiling.tile_count());
  parallel_for(bad.size(), host_.threads(), [&](std::size_t tile) {
    const float* values = buffer.values + buffer.plane(tile, state, 0);
    std::array<float, kMostTileCells> zeros{};  // NaN in the cells that have a value that is not finite
    for (int channel = 0; channel < kChannels; ++channel) {
      for (int cell = 0; cell < buffer.cells; ++cell) {
        zeros[cell] += 0 * values[channel * buffer.cells + cell];
      }
    }
    const auto is_bad = [&](int cell) { return !(std::min(values[cell], values[buffer.cells + cell]) > zeros[cell]); };
    int found = 0;  // counted first, since that vectorizes
    for (int cell = 0; cell < buffer.cells; ++cell) {
      found += is_bad(cell) ? 1 : 0;
    }
    for (int cell = 0; cell < buffer.cells && found > 0; ++cell) {
      if (is_bad(cell) && tiling.place_of(tiling.cell_at(static_cast<int>(tile), cell)).second == cell) {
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

void ArchiveWriter::add_state(const OpenDump& dump, StateRecord record) {
  const Stopwatch stopwatch;
  values_.read(dump, host_.threads());
  reading_seconds_ += stopwatch.seconds();
  const double time_tg = dump.header.time_tg;
  const auto state = static_cast<int>(times_tg_.size());
  ensure(times_tg_.empty() || time_tg > times_tg_.back(), "a state was given out of order");
  ensure(state < buffers_[0].states, "a group was given too many states");
  std::vector<std::string> stored;
  for (std::size_t field = 0; field < values_.fields.size(); ++field) {
    if (!values_.fields[field].empty()) {
      stored.push_back(values_.layout.fields[field].dataset);
    }
  }
  record.skeleton = dump.reader->skeleton(stored, manifest_.dropped);
  record.skeleton.image = noted_skeleton(std::move(record.skeleton.image), dump.header, manifest_.simulation);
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

EncodedFile ArchiveWriter::encode_last_state() const {
  EncodedFile file;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    EncodedPart encoded =
        encode_anchor(buffers_[part], buffers_[part].states - 1, parts_[part].tiling.tile_count(), host_.threads());
    file.add_part({.frequencies = std::move(encoded.frequencies)}, std::move(encoded.units));
  }
  return file;
}

EncodedFile ArchiveWriter::encode_inner_states() {
  const auto records = std::span(records_).first(records_.size() - 1);
  EncodedFile file{{plan_prediction(times_tg_)}};
  const FileHeader& header = file.header;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    PartGroup group{manifest_, parts_[part], buffers_[part], times_tg_, header.steps, {true}, host_.threads()};
    for (const StateRecord& record : records) {
      group.is_present.push_back(record.fields[parts_[part].channels[0].field].has_value());
    }
    PartCoding coding = choose_coding(group);
    DeviceCoding device_coding(host_);
    device_coding.assign(manifest_.settings, group.part, coding, header.steps);
    EncodedPart encoded = encode_codes(group, coding, device_coding);
    file.add_part({std::move(coding), std::move(encoded.frequencies)}, std::move(encoded.units));
  }
  return file;
}

FileEntry ArchiveWriter::add_file(const std::string& name, const FileMaker& make) {
  if (unpublished_files_.empty()) {
    publish_text(folder_ / kAppendingMarkName, "", Durability::kAtomic);
  }
  // Only a file of our own making may be discarded.
  if (!fs::exists(folder_ / name)) {
    unpublished_files_.push_back(folder_ / name);
  }
  FileEntry entry;
  write_without_loss(folder_ / name, [&](const fs::path& path) { entry = make(path); }, reporter_);
  return entry;
}

void ArchiveWriter::add_gop(const FileMaker& group, const FileMaker& anchor, std::span<const double> times_tg) {
  const int number = manifest_.next_number();
  if (!group && number > 0) {
    clear_name(folder_ / group_file_name(number - 1), reporter_);
  }
  // The anchor comes last, so that its file shows the GOP to be whole.
  const FileEntry group_entry = group ? add_file(group_file_name(number - 1), group) : FileEntry();
  manifest_.append(group_entry, add_file(anchor_file_name(number), anchor), times_tg);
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
  if (times_tg_.empty()) {
    return;
  }
  // The first anchor comes from the archive and not from memory, so that a resumed run does what an undisturbed one
  // does.
  const Archive written = archive();
  TileDecoder decoder(written, host_);
  for (int part = 0; part < std::ssize(parts_); ++part) {
    decoder.decode_into(buffers_[part], part, {manifest_.anchor_states.back(), manifest_.anchor_states.back()});
  }
  first_anchor_fingerprint_ = fingerprint_of(written.open({true, manifest_.group_count()})->header());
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
  EncodedFile last = encode_last_state();
  const FileMaker write_group = [&](const fs::path& path) {
    EncodedFile inner = encode_inner_states();
    inner.anchors = {first_anchor_fingerprint_, fingerprint_of(last.header)};
    return write_unit_file(path, std::move(inner), serialize(std::span(records_).first(records_.size() - 1)));
  };
  const FileMaker write_anchor = [&](const fs::path& path) {
    return write_unit_file(path, std::move(last), serialize(std::span(records_).last(1)));
  };
  add_gop(states > 2 ? write_group : nullptr, write_anchor, std::span(times_tg_).last(records_.size()));
  records_.clear();
}

void ArchiveWriter::append(std::span<const DumpEntry> dumps) {
  begin_group(dumps.size());
  for (const DumpEntry& dump : dumps) {
    with_open_dump(dump, manifest_.simulation, [&](const OpenDump& opened) {
      const Stopwatch stopwatch;
      StateRecord record{dump.path.filename().string(), dump.checksum_of_files()};
      reading_seconds_ += stopwatch.seconds();
      add_state(opened, std::move(record));
    });
    if (dump.has_changed()) {
      throw InputError(
          fmt::format("'{}' has been rewritten since the folder was listed, as by a restart. Run the command again "
                      "once the dumps are of one history.",
                      dump.path.string()));
    }
  }
  end_group();
}

void ArchiveWriter::join(const Archive& other) {
  const Manifest& theirs = other.manifest();
  if (theirs.settings != manifest_.settings || theirs.layout != manifest_.layout ||
      serialize(other.open({true, 0})->header()) !=
          serialize(archive().open({true, manifest_.group_count()})->header())) {
    throw InputError(
        fmt::format("'{}' does not continue '{}': its dumps or settings differ. Remove it, and run the shards again.",
                    other.folder().string(), folder_.string()));
  }
  const auto link = [&](FileId file) -> FileMaker {
    return [&other, file](const fs::path& path) {
      fs::remove(path);
      fs::create_hard_link(other.path_of(file), path);
      return other.entry_of(file);
    };
  };
  for (int group = 0; group < theirs.group_count(); ++group) {
    const StateRange states = theirs.states_of(group);
    add_gop(theirs.groups[group].bytes > 0 ? link({false, group}) : nullptr, link({true, group + 1}),
            std::span(theirs.times_tg).subspan(states.first + 1, states.count() - 1));
  }
  flush_folder(folder_);
}

void ArchiveWriter::publish() {
  const std::string text = manifest_text(manifest_);
  if (must_record_settings_) {
    publish_text(folder_ / kFirstManifestName, text, Durability::kDurable);
  }
  // From here on the manifest may list them, even if publishing it fails.
  unpublished_files_.clear();
  published_anchors_ = manifest_.anchors.size();
  publish_text(folder_ / kManifestName, text, Durability::kDurable);
  if (std::exchange(must_record_settings_, false)) {
    fs::remove(folder_ / kInferredMarkName);
  }
  fs::remove(folder_ / kAppendingMarkName);
}

void ArchiveWriter::discard_unpublished() noexcept {
  // Backwards, so that if this is cut short, what is left still continues the archive.
  for (std::error_code ignored; !unpublished_files_.empty(); unpublished_files_.pop_back()) {
    fs::remove(unpublished_files_.back(), ignored);
  }
  manifest_.keep_first(published_anchors_);
}

void ArchiveWriter::release_memory() {
  storage_.clear();
  values_.fields.clear();
}

}  // namespace slowlight
