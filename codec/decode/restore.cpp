#include "codec/decode/restore.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/parallel_for.hpp"
#include "base/ranges.hpp"
#include "codec/decode/tile_decoder.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

StateRange chosen_states(const Archive& archive, const DecodeRequest& request) {
  constexpr double kSlackTg = 1e-3;  // times are printed with three decimals
  const Manifest& manifest = archive.manifest();
  const std::vector<double>& times = manifest.times_tg;
  StateRange states{
      static_cast<int>(std::ranges::lower_bound(times, request.from_tg.value_or(times.front()) - kSlackTg) -
                       times.begin()),
      static_cast<int>(std::ranges::upper_bound(times, request.to_tg.value_or(times.back()) + kSlackTg) -
                       times.begin()) -
          1};
  if (request.nearest_tg) {
    std::vector<int> candidates(times.size());
    std::iota(candidates.begin(), candidates.end(), 0);
    const double time = *request.nearest_tg;
    const int nearest = std::ranges::min(request.anchors_only ? manifest.anchor_states : candidates, {},
                                         [&](int state) { return std::abs(times[state] - time); });
    states = time >= times.front() - 1 && time <= times.back() + 1 ? StateRange{nearest, nearest} : StateRange{0, -1};
  }
  const auto is_chosen = [&](int state) { return state >= states.first && state <= states.last; };
  if (states.count() < 1 || (request.anchors_only && std::ranges::none_of(manifest.anchor_states, is_chosen))) {
    throw InputError(
        fmt::format("'{}' has no {} at those times; it covers t = {:.3f} to {:.3f} M. Widen --from and --to, or use "
                    "--at for the nearest.",
                    archive.folder().string(), request.anchors_only ? "anchor" : "state", times.front(), times.back()));
  }
  return states;
}

/// Whether a file is the dump of another of the archive's states.
bool holds_other_state(const fs::path& path, const Archive& archive, int state) {
  try {
    return fs::exists(path) && archive.state_at(open_dump(path).header.time_tg).value_or(state) != state;
  } catch (const FileFault&) {
    return false;
  }
}

/// Runs reuse names such as `final`. A state whose name another has taken gets its number as well.
fs::path unique_path(const Archive& archive, const RestoredState& restored, const fs::path& folder,
                     std::set<fs::path>& taken) {
  const fs::path name = restored.record.name;
  if (!holds_other_state(folder / name, archive, restored.state) && taken.insert(name).second) {
    return folder / name;
  }
  return folder / fmt::format("{}-{}{}", name.stem().string(), restored.state, name.extension().string());
}

/// Whether the file has the very values that would be written, as after a `decode` that was cut short.
bool is_already_written(const fs::path& path, const DumpFormat& format, const DumpValues& values, int threads) {
  std::vector<Bytes> found = transformed(values.fields, [](const Bytes& field) { return Bytes(field.size()); });
  try {
    // The header is not read, since `--fields` can leave a file that has too little for one.
    format.open(path)->read(values.layout.fields, found, {}, threads);
  } catch (const FileFault&) {
    return false;
  }
  return found == values.fields;
}

void write_dump(const fs::path& path, const DumpFormat& format, const DumpContents& contents) {
  try {
    publish_with(path, Durability::kAtomic, [&](const OpenFile& partial) { format.write(partial, contents); });
  } catch (const FileFault& cause) {
    throw InputError(fmt::format("cannot write '{}': {}. {}", path.string(), cause.what(),
                                 cause.remedy != nullptr ? cause.remedy : "Check that the disk has room."));
  }
}

}  // namespace

std::vector<RestoredState> restore_states(const Archive& archive, StateRange states, Device& device,
                                          const std::vector<bool>& wanted) {
  const DumpLayout& layout = archive.manifest().layout;
  const FileId file = archive.file_of(states.first);
  std::vector<StateRecord> records = archive.records(file);
  const auto is_wanted = [&](int field) { return wanted.empty() || wanted[field]; };
  std::vector<RestoredState> restored(states.count());
  parallel_for(restored.size(), device.threads(), [&](std::size_t index) {
    const int state = states.first + static_cast<int>(index);
    restored[index] = {state, std::move(records[state - archive.states_in(file).first]), {layout}};
    for (int field = 0; field < std::ssize(layout.fields); ++field) {
      restored[index].values.fields.emplace_back(
          restored[index].record.fields[field] && is_wanted(field) ? layout.bytes_of(layout.fields[field]) : 0);
    }
  });

  TileDecoder decoder(archive, device);
  std::vector<float> downloaded;
  for (int index = 0; index < std::ssize(archive.parts()); ++index) {
    const MeshPart& part = archive.parts()[index];
    if (std::ranges::none_of(part.channels, is_wanted, &ChannelPlace::field)) {
      continue;
    }

    decoder.decode_all(index, states, [&](const DecodedTiles& decoded) {
      const float* values = decoded.values;
      if (device.is_cuda()) {
        downloaded.resize((decoded.count - 1) * decoded.tile_stride + restored.size() * decoded.state_stride);
        device.download(downloaded.data(), values, downloaded.size() * sizeof(float));
        values = downloaded.data();
      }
      parallel_for(restored.size(), device.threads(), [&](std::size_t state) {
        for (std::size_t slot = 0; slot < decoded.count; ++slot) {
          restored[state].values.scatter(part, static_cast<int>(decoded.first_slot + slot),
                                         values + slot * decoded.tile_stride + state * decoded.state_stride);
        }
      });
    });
  }
  parallel_for(restored.size(), device.threads(),
               [&](std::size_t index) { apply_corrections(restored[index].record, restored[index].values); });
  return restored;
}

RestoredState restore_last_state(const Archive& archive, Device& device) {
  const int last = archive.manifest().anchor_states.back();
  return std::move(restore_states(archive, {last, last}, device)[0]);
}

const RestoredState& StateCursor::at(int state) {
  if (restored_.empty() || state < restored_.front().state || state > restored_.back().state) {
    restored_.clear();
    restored_ = restore_states(archive_, {state, archive_.states_in(archive_.file_of(state)).last}, device_, wanted_);
  }
  return restored_[state - restored_.front().state];
}

DecodeSummary decode_archive(const Archive& archive, const fs::path& folder, const DecodeRequest& request,
                             Device& device, Reporter& reporter) {
  const DumpLayout& layout = archive.manifest().layout;
  const DumpFormat& format = *dump_format_named(archive.manifest().dump_format);
  const StateRange chosen = chosen_states(archive, request);
  require_fields(layout, request.datasets);
  std::vector<bool> wanted;
  std::vector<std::string> unwanted;
  for (const std::string& name : layout.datasets()) {
    wanted.push_back(request.datasets.empty() || std::ranges::count(request.datasets, name) > 0);
    if (!wanted.back()) {
      unwanted.push_back(name);
    }
  }
  make_folder(folder);
  DecodeSummary summary;
  std::set<fs::path> names;
  std::set<std::string> faults;
  for (const FileId file : archive.files()) {
    const StateRange states{std::max(archive.states_in(file).first, chosen.first),
                            std::min(archive.states_in(file).last, chosen.last)};
    if (states.count() < 1 || (request.anchors_only && !file.is_anchor)) {
      continue;
    }
    std::vector<RestoredState> restored;
    try {
      restored = restore_states(archive, states, device, wanted);
    } catch (const InputError& fault) {
      faults.insert(fault.what());
    }
    for (const RestoredState& state : restored) {
      const fs::path path = unique_path(archive, state, folder, names);
      if (fs::exists(path) && !request.overwrite) {
        if (is_already_written(path, format, state.values, device.threads())) {
          ++summary.present;
          continue;
        }
        throw InputError(
            fmt::format("'{}' exists, and may be the exact original. Decode into another folder, or pass --overwrite.",
                        path.string()));
      }
      write_dump(path, format, {state.record.skeleton.image, layout.fields, state.values.fields, unwanted});
      ++summary.dumps;
      summary.bytes += fs::file_size(path);
    }
    reporter.progress("Decoding", static_cast<double>(states.last - chosen.first + 1) / chosen.count(),
                      fmt::format("{} dumps", summary.dumps));
  }
  reporter.progress("Decoding", 1, "");
  if (!faults.empty()) {
    throw InputError(fmt::format("{}\nThe {} sound states were written to '{}'.", fmt::join(faults, "\n"),
                                 summary.dumps + summary.present, folder.string()));
  }
  if (summary.dumps == 0) {
    throw InputError(
        fmt::format("'{}' already holds all of those dumps. To write them again, pass --overwrite.", folder.string()));
  }
  return summary;
}

}  // namespace slowlight
