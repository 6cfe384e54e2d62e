#pragma once

// What a format of dumps must provide. The formats are listed in dump_formats.cpp. Every fault is a FileFault.

#include <memory>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "fluid/readers/dump_header.hpp"

namespace slowlight {

/// A sound file that holds no fluid that can be used, such as a grid, an image or a slice. A listing skips it.
class NotADump : public FileFault {
 public:
  explicit NotADump(const std::string& cause, const char* its_remedy = nullptr, const char* its_kind = kWithoutFluid)
      : FileFault(cause, its_remedy), kind(its_kind) {}

  bool lacks_field() const { return kind != nullptr && std::string_view(kind) == kWithoutField; }

  static constexpr const char* kWithoutFluid = "without fluid";
  static constexpr const char* kWithoutField = "without a magnetic field";  ///< whose file may yet come
  const char* kind;  ///< completes "Skipped 3 files"; null if they need no mention
};

/// The fault of a dump whose writer has not finished it, as `sign` shows.
FileFault unfinished_dump(const std::string& sign, const char* remedy = "Wait for it, or move it out of the folder.");

/// All of a dump but the values of its fields, in a form of its format's choosing. An archive keeps one for each state.
struct Skeleton {
  Bytes image;
  bool is_complete;  ///< false if the dump holds anything that neither this nor the fields do
};

/// For each field, which pages of `kPageBytes` are wanted. If there are no lists, all are.
using Pages = std::vector<std::vector<bool>>;

struct ReadResult {
  std::size_t bytes;  ///< as stored in the file
  bool is_whole;      ///< false if any page was left out
};

/// One open dump.
class DumpReader {
 public:
  virtual ~DumpReader() = default;

  /// Nothing if the file is of another format, so that the next one is tried.
  virtual std::optional<DumpHeader> header() const = 0;
  /// Fills `values[n]` with `fields[n]`, unless it is empty. Throws if the file lacks the field or has another size.
  virtual ReadResult read(std::span<const FieldLayout> fields, std::span<Bytes> values, const Pages& pages,
                          int threads) const = 0;
  /// Leaves out the values of the `stored` fields, and all of the `dropped` ones.
  virtual Skeleton skeleton(const std::vector<std::string>& stored, const std::vector<std::string>& dropped) const = 0;

  /// A reader of fields that begin at this block, and may end before or after the last.
  virtual std::unique_ptr<DumpReader> from_block(int /*first*/) const { return nullptr; }
  /// Whether `read` can skip the pages that are not wanted.
  virtual bool reads_pages(const FieldLayout& /*field*/) const { return false; }
  /// The bytes that a field takes in the file, if that is not its size in memory.
  virtual std::optional<std::size_t> stored_bytes(const FieldLayout& /*field*/) const { return std::nullopt; }
};

/// What `DumpFormat::write` makes a dump of.
struct DumpContents {
  std::span<const std::uint8_t> skeleton;
  std::span<const FieldLayout> fields;
  std::span<const Bytes> values;      ///< empty for the fields that the dump lacked, or that are unwanted
  std::vector<std::string> unwanted;  ///< the fields that the user has left out
  std::size_t file = 0;               ///< which of the dump's files to write
};

struct DumpFormat {
  std::string name;  ///< manifests have it in lower case
  std::vector<std::string> extensions;
  /// Whether other programs write files with these extensions. If not, such a file without a header is unfinished.
  bool shares_extensions = true;
  std::function<std::unique_ptr<DumpReader>(const std::filesystem::path&)> open;
  /// Nothing if the skeleton is of another format.
  std::function<std::optional<DumpHeader>(std::span<const std::uint8_t> skeleton)> skeleton_header;
  /// Fills a new and empty file.
  std::function<void(const OpenFile&, const DumpContents&)> write;
  /// Only if a dump can have several files: their paths within a folder, given the name of the first.
  std::function<std::vector<std::filesystem::path>(std::span<const std::uint8_t> skeleton, const std::string& name)>
      files = {};
};

}  // namespace slowlight
