#pragma once

#include "fluid/readers/dump_reader.hpp"

namespace slowlight {

struct OpenDump {
  std::unique_ptr<DumpReader> reader;
  DumpHeader header;
};

/// Whatever its case. Null if there is no such format.
const DumpFormat* dump_format_named(std::string_view name);
bool has_dump_extension(const std::filesystem::path& path);
/// Such as "KHARMA (.phdf) or iharm (.h5)".
std::string list_dump_formats();

/// Tries the formats of the file's extension first, then the others. Throws a FileFault, which may be NotADump.
OpenDump open_dump(const std::filesystem::path& path);
/// Adds what a dump does not say exactly: the header's time, and the spin and adiabatic index of `known`.
Bytes noted_skeleton(Bytes skeleton, const DumpHeader& header, const Simulation& known);
/// These three throw a FileFault. The last takes the notes into account.
std::span<const std::uint8_t> without_notes(std::span<const std::uint8_t> skeleton);
void add_noted_time(std::span<const std::uint8_t> skeleton, CycleTimes& times);
DumpHeader read_skeleton_header(std::span<const std::uint8_t> skeleton);

/// Adds the file and the remedy.
std::string explain_bad_dump(const std::filesystem::path& path, const FileFault& cause);

}  // namespace slowlight
