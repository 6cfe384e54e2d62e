#include "fluid/readers/dump_formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "fluid/readers/pieces.hpp"

namespace slowlight {

// NOLINTBEGIN(readability-redundant-declaration): each is defined in its own file
DumpFormat kharma_format();
DumpFormat iharm_format();
DumpFormat athenak_format();
DumpFormat converted_athenak_format();
DumpFormat athenapp_format();
DumpFormat koral_format();
DumpFormat hamr_format();
// NOLINTEND(readability-redundant-declaration)

namespace {

const std::vector<DumpFormat>& dump_formats() {
  // Those in HDF5 come last, since they refuse a file that is not HDF5.
  static const std::vector<DumpFormat> formats{
      athenak_format(),  kharma_format(), iharm_format(), converted_athenak_format(),
      athenapp_format(), koral_format(),  hamr_format()};
  return formats;
}

bool has_extension_of(const DumpFormat& format, const std::filesystem::path& path) {
  return std::ranges::count(format.extensions, path.extension().string()) > 0;
}

DumpHeader checked_header(DumpHeader header, const DumpFormat& format) {
  if (const auto fault = find_fault(header.simulation)) {
    throw FileFault(*fault);
  }
  if (!std::isfinite(header.time_tg)) {
    throw FileFault("its time is not a number");
  }
  header.format = format.name;
  return header;
}

constexpr std::string_view kNotedLabel = "slowlight notes\n";

/// What the encoder knew beyond the dump itself. A parameter that it did not know is NaN.
struct Notes {
  double time_tg, spin, gamma;
  std::int64_t cycle;  ///< negative if it has no clock
};

std::optional<Notes> notes_in(Piece skeleton) {
  const auto pieces = split_pieces(kNotedLabel, skeleton, 2);
  if (!pieces || pieces->front().size() != sizeof(Notes)) {
    return std::nullopt;
  }
  Notes notes{};
  std::memcpy(&notes, pieces->front().data(), sizeof(notes));
  return notes;
}

[[noreturn]] void refuse_unknown_format() { throw NotADump(fmt::format("it is not a {} dump", list_dump_formats())); }

}  // namespace

FileFault unfinished_dump(const std::string& sign, const char* remedy) {
  return FileFault(sign + ", so it is still being written, or its job was killed in mid-write", remedy);
}

const DumpFormat* dump_format_named(std::string_view name) {
  const auto found = std::ranges::find(dump_formats(), lower_case(name),
                                       [](const DumpFormat& format) { return lower_case(format.name); });
  return found != dump_formats().end() ? &*found : nullptr;
}

bool has_dump_extension(const std::filesystem::path& path) {
  return std::ranges::any_of(dump_formats(), [&](const DumpFormat& format) { return has_extension_of(format, path); });
}

std::string list_dump_formats() {
  std::vector<std::string> names;
  for (const DumpFormat& format : dump_formats()) {
    if (format.name.find(' ') == std::string::npos) {  // not another format of the same code
      names.push_back(fmt::format("{} ({})", format.name, format.extensions[0]));
    }
  }
  std::ranges::rotate(names, names.begin() + 1);  // the commonest first
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

OpenDump open_dump(const std::filesystem::path& path) {
  bool must_be_dump = false;
  for (const bool by_extension : {true, false}) {
    for (const DumpFormat& format : dump_formats()) {
      if (has_extension_of(format, path) != by_extension) {
        continue;
      }
      std::unique_ptr<DumpReader> reader = format.open(path);
      if (std::optional<DumpHeader> header = reader->header()) {
        return {std::move(reader), checked_header(std::move(*header), format)};
      }
      must_be_dump = must_be_dump || (by_extension && !format.shares_extensions);
    }
  }
  if (must_be_dump) {
    throw unfinished_dump("it opens, but has no header");
  }
  refuse_unknown_format();
}

Bytes noted_skeleton(Bytes skeleton, const DumpHeader& header, const Simulation& known) {
  if (!header.clock && !header.simulation.lacks_spin && !header.simulation.lacks_gamma) {
    return skeleton;
  }
  const GivenParameters given = known_parameters(known);
  const auto notes = std::bit_cast<std::array<std::uint8_t, sizeof(Notes)>>(
      Notes{header.time_tg, given.spin.value_or(std::nan("")), given.gamma.value_or(std::nan("")),
            header.clock ? header.clock->cycle : -1});
  return join_pieces(kNotedLabel, std::array<Piece, 2>{notes, skeleton});
}

std::span<const std::uint8_t> without_notes(std::span<const std::uint8_t> skeleton) {
  const auto pieces = split_pieces(kNotedLabel, skeleton, 2);
  return pieces ? (*pieces)[1] : skeleton;
}

void add_noted_time(std::span<const std::uint8_t> skeleton, CycleTimes& times) {
  if (const std::optional<Notes> notes = notes_in(skeleton); notes && notes->cycle >= 0) {
    times.emplace(notes->cycle, notes->time_tg);
  }
}

DumpHeader read_skeleton_header(std::span<const std::uint8_t> skeleton) {
  for (const DumpFormat& format : dump_formats()) {
    std::optional<DumpHeader> header = format.skeleton_header(without_notes(skeleton));
    if (!header) {
      continue;
    }
    if (const std::optional<Notes> notes = notes_in(skeleton)) {
      Simulation& simulation = header->simulation;
      const auto if_lacking = [](bool lacks, double value) {
        return lacks && !std::isnan(value) ? std::optional(value) : std::nullopt;
      };
      header->time_tg = notes->time_tg;
      GivenParameters{if_lacking(simulation.lacks_spin, notes->spin), if_lacking(simulation.lacks_gamma, notes->gamma)}
          .apply_to(simulation, {});
    }
    return checked_header(std::move(*header), format);
  }
  refuse_unknown_format();
}

std::string explain_bad_dump(const std::filesystem::path& path, const FileFault& cause) {
  const std::string problem = fmt::format("cannot read the dump '{}'", path.string());
  if (cause.remedy != nullptr) {
    return fmt::format("{}: {}. {}", problem, cause.what(), cause.remedy);
  }
  if (std::string_view(cause.what()).find("truncated") != std::string_view::npos) {
    return fmt::format(
        "{}: it is truncated, as when a job is killed or a copy is cut short; {}. Copy it again, or move it out of the "
        "folder.",
        problem, cause.what());
  }
  return fmt::format("{}: {}. slowlight takes complete {} dumps; replace the file or move it away.", problem,
                     cause.what(), list_dump_formats());
}

}  // namespace slowlight
