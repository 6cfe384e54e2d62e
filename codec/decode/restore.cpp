#include "codec/decode/restore.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/parallel_for.hpp"
#include "base/ranges.hpp"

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
bool holds_other_state(const fs::path& path, const Archive& archive, const RestoredState& restored) {
  try {
    if (!fs::exists(path)) {
      return false;
    }
    const DumpHeader header = open_dump(path).header;
    // The archive may have restored a time that the file has rounded.
    CycleTimes own;
    add_noted_time(restored.record.skeleton.image, own);
    return !(header.clock && settled_time(*header.clock, own)) &&
           archive.state_at(header.time_tg).value_or(restored.state) != restored.state;
  } catch (const FileFault&) {
    return false;
  }
}

/// Those of a state's dump. Runs reuse names such as `final`, and a state whose name another has taken gets its number
/// as well.
std::vector<fs::path> unique_paths(const Archive& archive, const DumpFormat& format, const RestoredState& restored,
                                   const fs::path& folder, std::set<fs::path>& taken) {
  const auto paths_for = [&](const std::string& name) {
    try {
      return transformed(format.files ? format.files(without_notes(restored.record.skeleton.image), name)
                                      : std::vector<fs::path>{name},
                         [&](const fs::path& path) { return folder / path; });
    } catch (const FileFault& cause) {
      return archive.blaming(archive.file_of(restored.state),
                             [&]() -> std::vector<fs::path> { throw Damage(cause.what()); });
    }
  };
  const fs::path name = restored.record.name;
  const bool is_free = !holds_other_state(paths_for(name)[0], archive, restored) && taken.insert(name).second;
  return paths_for(is_free ? name.string()
                           : fmt::format("{}-{}{}", name.stem().string(), restored.state, name.extension().string()));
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

InputError refusal_to_replace(const fs::path& path) {
  return InputError(fmt::format(
      "'{}' exists, and may be the exact original. Decode into another folder, or pass --overwrite.", path.string()));
}

/// The first file comes last, so that it shows the dump to be whole. Returns the bytes of all.
std::size_t write_dump(const std::vector<fs::path>& paths, const DumpFormat& format, DumpContents contents,
                       bool overwrites) {
  for (contents.file = paths.size(); contents.file-- > 0;) {
    const fs::path& path = paths[contents.file];
    make_folder(path.parent_path());
    try {
      DumpContents bare = contents;
      bare.skeleton = without_notes(contents.skeleton);
      publish_with(path, Durability::kAtomic, [&](const OpenFile& partial) {
        format.write(partial, bare);
        if (!overwrites && fs::exists(path) && checksum_of_file(path) != checksum_of_file(partial.path())) {
          throw refusal_to_replace(path);
        }
      });
    } catch (const FileFault& cause) {
      throw InputError(fmt::format("cannot write '{}': {}. {}", path.string(), cause.what(),
                                   cause.remedy != nullptr ? cause.remedy : "Check that the disk has room."));
    }
  }
  return total_of(paths, [](const fs::path& path) { return fs::file_size(path); });
}

}  // namespace

StateCursor::StateCursor(const Archive& archive, Device& device, std::vector<bool> wanted)
    : archive_(archive),
      device_(device),
      host_(Backend::kCpu, device.threads()),
      wanted_(std::move(wanted)),
      restored_{.state = -1, .values = {archive.manifest().layout}} {
  restored_.values.fields.resize(restored_.values.layout.fields.size());
  for (int index = 0; index < std::ssize(archive.parts()); ++index) {
    if (std::ranges::any_of(archive.parts()[index].channels, [&](ChannelPlace at) { return is_wanted(at.field); })) {
      parts_.emplace_back(index, host_);
      // A decoder hands an anchor on only within one part. A GPU has little to gain from that, and less memory.
      if (decoders_.empty() || !device.is_cuda()) {
        decoders_.emplace_back(archive, device);
      }
    }
  }
}

void StateCursor::load(StateRange states, std::optional<StateRange> next) {
  loaded_ = {0, -1};
  const FileId file = archive_.file_of(states.first);
  records_ = archive_.records(file);
  records_.erase(records_.begin(), records_.begin() + (states.first - archive_.states_in(file).first));
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    LoadedPart& part = parts_[index];
    const MeshPart& mesh = archive_.parts()[part.index];
    part.buffer = {.states = states.count(), .channels = mesh.channel_count(), .cells = mesh.tiling.tile_cells()};
    part.values.resize(mesh.tiling.tile_count() * part.buffer.tile_stride());
    part.buffer.values = part.values.data();

    std::vector<TileRequest> requests{{{states, all_tiles(mesh.tiling)}, part.index}};
    if (next && decoders_.size() == parts_.size()) {
      requests.push_back({{*next, requests[0].tiles}, part.index});
    }
    TileDecoder& decoder = decoders_[index % decoders_.size()];
    decoder.announce(requests);
    std::vector<float> downloaded;
    decoder.decode_all(part.index, states, [&](const DecodedTiles& decoded) {
      const float* values = decoded.values;
      if (device_.is_cuda()) {
        downloaded.resize((decoded.count - 1) * decoded.tile_stride + part.buffer.tile_stride());
        device_.download(downloaded.data(), values, downloaded.size() * sizeof(float));
        values = downloaded.data();
      }
      parallel_for(decoded.count, host_.threads(), [&](std::size_t slot) {
        std::copy_n(values + slot * decoded.tile_stride, part.buffer.tile_stride(),
                    part.buffer.values + part.buffer.plane(decoded.first_slot + slot, 0, 0));
      });
    });
  }
  loaded_ = states;
}

const RestoredState& StateCursor::at(int state) {
  if (state == restored_.state) {
    return restored_;
  }
  if (state < loaded_.first || state > loaded_.last) {
    const int last = archive_.states_in(archive_.file_of(state)).last;
    load({state, last}, last < archive_.manifest().anchor_states.back()
                            ? std::optional(archive_.states_in(archive_.file_of(last + 1)))
                            : std::nullopt);
  }
  restored_.state = state;
  restored_.record = records_[state - loaded_.first];
  DumpValues& values = restored_.values;
  for (int field = 0; field < std::ssize(values.fields); ++field) {
    values.fields[field].resize(
        restored_.record.fields[field] && is_wanted(field) ? values.layout.bytes_of(values.layout.fields[field]) : 0);
  }
  for (const LoadedPart& part : parts_) {
    const MeshPart& mesh = archive_.parts()[part.index];
    // Tiles that are neighbours in a row share cache lines of the dump, so one thread takes them all.
    const int columns = mesh.tiling.tiles_along(0);
    parallel_for(mesh.tiling.tile_count() / columns, host_.threads(), [&](std::size_t row) {
      for (int tile = static_cast<int>(row) * columns, end = tile + columns; tile < end; ++tile) {
        values.scatter(mesh, tile, part.buffer.values + part.buffer.plane(tile, state - loaded_.first, 0));
      }
    });
  }
  apply_corrections(restored_.record, values);
  return restored_;
}

std::vector<RestoredState> restore_states(const Archive& archive, StateRange states, Device& device) {
  StateCursor cursor(archive, device);
  cursor.load(states);
  return transformed(std::views::iota(states.first, states.last + 1), [&](int state) { return cursor.at(state); });
}

RestoredState restore_last_state(const Archive& archive, Device& device) {
  const int last = archive.manifest().anchor_states.back();
  return std::move(restore_states(archive, {last, last}, device)[0]);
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
  std::vector<StateRange> loads;
  for (const FileId file : archive.files()) {
    const StateRange states{std::max(archive.states_in(file).first, chosen.first),
                            std::min(archive.states_in(file).last, chosen.last)};
    if (states.count() > 0 && (file.is_anchor || !request.anchors_only)) {
      loads.push_back(states);
    }
  }
  StateCursor cursor(archive, device, wanted);
  for (std::size_t load = 0; load < loads.size(); ++load) {
    const StateRange states = loads[load];
    try {
      cursor.load(states, load + 1 < loads.size() ? std::optional(loads[load + 1]) : std::nullopt);
    } catch (const InputError& fault) {
      faults.insert(fault.what());
      continue;
    }
    for (int number = states.first; number <= states.last; ++number) {
      const RestoredState& state = cursor.at(number);
      const std::vector<fs::path> paths = unique_paths(archive, format, state, folder, names);
      if (fs::exists(paths[0]) && !request.overwrite) {
        if (is_already_written(paths[0], format, state.values, device.threads())) {
          ++summary.present;
          continue;
        }
        throw refusal_to_replace(paths[0]);
      }
      summary.bytes +=
          write_dump(paths, format, {state.record.skeleton.image, layout.fields, state.values.fields, unwanted},
                     request.overwrite);
      ++summary.dumps;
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
