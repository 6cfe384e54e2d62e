// Reads and writes the values of AthenaK's binary dumps. Each variable is a field.

#include <fcntl.h>

#include <algorithm>
#include <ranges>

#include "base/open_writers.hpp"
#include "base/parallel_for.hpp"
#include "fluid/readers/athenak_dump.hpp"
#include "fluid/readers/dump_reader.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

/// The part of some bytes of a field from its first wanted page to its last.
std::pair<std::size_t, std::size_t> wanted_part(const std::vector<bool>& pages, std::size_t begin, std::size_t end) {
  std::size_t first = begin / kPageBytes;
  std::size_t after = (end - 1) / kPageBytes + 1;
  while (first < after && !pages[first]) {
    ++first;
  }
  while (first < after && !pages[after - 1]) {
    --after;
  }
  return first < after ? std::pair(std::max(begin, first * kPageBytes), std::min(end, after * kPageBytes))
                       : std::pair(begin, begin);
}

class AthenakReader : public DumpReader {
 public:
  /// Null for a file of another format.
  explicit AthenakReader(std::shared_ptr<const AthenakDump> dump, fs::path path = {},
                         std::optional<int> first_block = {})
      : dump_(std::move(dump)), path_(std::move(path)), first_block_(first_block) {}

  std::optional<DumpHeader> header() const override {
    if (!dump_) {
      return std::nullopt;
    }
    DumpHeader header = dump_->header();
    for (const AthenakFile& file : std::views::join(dump_->series)) {
      if (file.path().filename() != path_.filename() || !fs::equivalent(file.path(), path_)) {
        header.other_files.push_back(file.path());
      }
    }
    return header;
  }

  ReadResult read(std::span<const FieldLayout> fields, std::span<Bytes> values, const Pages& pages,
                  int threads) const override {
    std::size_t bytes = 0;
    std::size_t found = 0;
    for (const std::vector<AthenakFile>& files : dump_->series) {
      std::vector<Target> targets;
      for (std::size_t field = 0; field < fields.size(); ++field) {
        const std::vector<std::string>& variables = files[0].variables();
        const auto variable = std::ranges::find(variables, fields[field].dataset);
        if (!values[field].empty() && variable != variables.end()) {
          targets.push_back({static_cast<std::size_t>(variable - variables.begin()), values[field],
                             pages.empty() ? nullptr : &pages[field]});
        }
      }
      found += targets.size();
      bytes += read_series(files, targets, threads);
    }
    if (found + std::ranges::count_if(values, &Bytes::empty) != values.size()) {
      throw FileFault("it lacks one of the variables");
    }
    return {bytes, pages.empty()};
  }

  Skeleton skeleton(const std::vector<std::string>& stored,
                    const std::vector<std::string>& /*dropped*/) const override {
    std::size_t variables = 0;
    std::ranges::for_each(dump_->series, [&](const auto& files) { variables += files[0].variables().size(); });
    return {dump_->skeleton(), stored.size() == variables};
  }

  std::unique_ptr<DumpReader> from_block(int first) const override {
    return std::make_unique<AthenakReader>(dump_, path_, first);
  }
  bool reads_pages(const FieldLayout& /*field*/) const override { return true; }

 private:
  struct Target {
    std::size_t variable;
    std::span<std::uint8_t> bytes;
    const std::vector<bool>* pages;  ///< null if all are wanted
  };

  std::size_t read_series(const std::vector<AthenakFile>& files, const std::vector<Target>& targets,
                          int threads) const {
    std::atomic<std::size_t> bytes = 0;
    const std::size_t first = first_block_.value_or(0);
    std::size_t blocks = 0;
    std::size_t array_bytes = 0;
    for (const AthenakFile& file : files) {
      const std::size_t before = std::exchange(blocks, blocks + file.block_count());
      array_bytes = file.block_count() > 0 ? file.array_bytes() : array_bytes;
      const std::size_t begin = std::max(before, first);
      const std::size_t end =
          targets.empty() || array_bytes == 0 ? 0 : std::min(blocks, first + targets[0].bytes.size() / array_bytes);
      if (begin >= end) {
        continue;
      }
      const OpenFile source(file.path(), O_RDONLY);
      parallel_for(end - begin, threads, [&](std::size_t index) {
        const std::size_t place = (begin + index - first) * array_bytes;
        for (const Target& target : targets) {
          if (target.bytes.size() != targets[0].bytes.size()) {
            throw FileFault("its variables differ in size");
          }
          const auto [from, to] = target.pages != nullptr ? wanted_part(*target.pages, place, place + array_bytes)
                                                          : std::pair(place, place + array_bytes);
          source.read(file.offset_of(begin + index - before, target.variable) + from - place,
                      target.bytes.subspan(from, to - from));
          bytes += to - from;
        }
      });
    }
    if (!first_block_ && !targets.empty() && targets[0].bytes.size() != blocks * array_bytes) {
      throw FileFault("its variables have an unexpected size");
    }
    return bytes;
  }

  std::shared_ptr<const AthenakDump> dump_;
  fs::path path_;
  std::optional<int> first_block_;
};

std::unique_ptr<DumpReader> open_athenak(const fs::path& path) {
  Bytes start;
  if (std::error_code ignored; fs::is_regular_file(path, ignored)) {
    const OpenFile file(path, O_RDONLY);
    start.resize(std::min(file.size(), kAthenakSignature.size()));
    file.read(0, start);
  }
  if (text_of(start) == kAthenakSignature) {
    return std::make_unique<AthenakReader>(std::make_shared<AthenakDump>(AthenakDump::open(path)), path);
  }
  // Many programs write files that end in .bin.
  if ((path.extension() == ".bin" || path.extension() == ".cbin") && !text_of(start).starts_with(kHdf5Signature)) {
    if (fs::is_symlink(path) && !fs::exists(path)) {
      throw FileFault("it is a link to a file that is missing");
    }
    throw NotADump(kAthenakSignature.starts_with(text_of(start)) ? "the truncated file ends within its first line"
                                                                 : "it does not begin as AthenaK's files do");
  }
  return std::make_unique<AthenakReader>(nullptr);
}

AthenakDump dump_of(Piece skeleton) {
  std::optional<AthenakDump> dump = AthenakDump::from_skeleton(skeleton);
  if (!dump) {
    throw FileFault("its skeleton is not of AthenaK");
  }
  return std::move(*dump);
}

void write_athenak(const OpenFile& target, const DumpContents& contents) {
  const AthenakDump dump = dump_of(contents.skeleton);
  const std::vector<AthenakFile>& files = dump.series[contents.file / dump.series[0].size()];
  const AthenakFile& file = files[contents.file % files.size()];
  std::size_t first = 0;
  std::for_each(files.data(), &file, [&](const AthenakFile& earlier) { first += earlier.block_count(); });
  std::vector<std::string> names;
  std::vector<Piece> arrays;
  for (const std::string& name : file.variables()) {
    const auto field = std::ranges::find(contents.fields, name, &FieldLayout::dataset);
    if (field != contents.fields.end() && !contents.values[field - contents.fields.begin()].empty()) {
      names.push_back(name);
      arrays.emplace_back(contents.values[field - contents.fields.begin()]);
    }
  }
  const std::string text = file.text_with(names);
  Bytes pending(text.begin(), text.end());
  for (std::size_t block = 0; block < file.block_count(); ++block) {
    const Piece head = file.raw_head(block);
    pending.insert(pending.end(), head.begin(), head.end());
    for (const std::size_t size = file.array_bytes(); const Piece array : arrays) {
      if (size == 0 || array.size() / size <= first + block) {
        throw FileFault("its skeleton does not fit its values");
      }
      const Piece values = array.subspan((first + block) * size, size);
      pending.insert(pending.end(), values.begin(), values.end());
    }
    if (constexpr std::size_t kWriteBytes = 1 << 20; pending.size() > kWriteBytes) {
      target.append(pending);
      pending.clear();
    }
  }
  target.append(pending);
}

}  // namespace

DumpFormat athenak_format() {
  return {.name = "AthenaK",
          .extensions = {".bin", ".cbin"},
          .open = open_athenak,
          .skeleton_header =
              [](Piece skeleton) {
                const std::optional<AthenakDump> dump = AthenakDump::from_skeleton(skeleton);
                return dump ? std::optional(dump->header()) : std::nullopt;
              },
          .write = write_athenak,
          .files = [](Piece skeleton, const std::string& name) { return dump_of(skeleton).relative_paths(name); }};
}

}  // namespace slowlight
