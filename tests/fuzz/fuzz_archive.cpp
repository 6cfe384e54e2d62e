// Feeds libFuzzer's input to the decoder as one piece of a golden archive. The first byte picks the archive and the
// piece: the manifest, or a file's header, units or records before compression. This build ignores checksums.

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "codec/decode/restore.hpp"

namespace slowlight {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPreambleBytes = 16;
constexpr std::size_t kAnyLength = std::size_t{1} << 30;

/// The manifest, then three pieces for each file.
struct Pieces {
  std::vector<std::string> file_names;
  std::vector<Bytes> pieces;
};

Pieces take_apart(const fs::path& folder) {
  const Archive archive(folder);
  const std::string manifest = read_text(folder / kManifestName, kAnyLength);
  Pieces result{{}, {Bytes(manifest.begin(), manifest.end())}};
  for (const FileId id : archive.files()) {
    const std::unique_ptr<UnitFile> file = archive.open(id);
    const std::string text = read_text(archive.path_of(id), kAnyLength);
    const std::size_t units = kPreambleBytes + ByteReader(bytes_of(text).subspan(12)).value<std::uint32_t>();
    result.file_names.push_back(archive.path_of(id).filename());
    result.pieces.push_back(serialize(file->header()));
    result.pieces.emplace_back(text.begin() + static_cast<std::ptrdiff_t>(units),
                               text.end() - static_cast<std::ptrdiff_t>(file->header().records_bytes));
    // The skeletons are HDF5's business, and would take nearly all the mutations.
    ByteWriter writer;
    for (StateRecord& record : archive.records(id)) {
      record.skeleton.image.resize(8);
      write_record(record, writer);
    }
    result.pieces.push_back(writer.bytes());
  }
  return result;
}

void put_together(const Pieces& parts, const fs::path& folder) {
  publish_file(folder / kManifestName, parts.pieces[0], Durability::kAtomic);
  for (std::size_t file = 0; file < parts.file_names.size(); ++file) {
    Bytes header = parts.pieces[3 * file + 1];
    const Bytes records = zstd_compress(parts.pieces[3 * file + 3], 1);
    if (const std::uint64_t size = records.size(); header.size() >= 2 * sizeof(size)) {
      std::memcpy(&header[header.size() - 2 * sizeof(size)], &size, sizeof(size));
    }
    const OpenFile output(folder / parts.file_names[file], O_WRONLY | O_CREAT | O_TRUNC);
    output.append(SealedHeader(header).bytes);
    output.append(parts.pieces[3 * file + 2]);
    output.append(records);
  }
}

std::vector<Pieces> golden;
fs::path scratch;

/// Decodes the file that was changed, or the group if it was the manifest.
void decode(const fs::path& folder, std::size_t piece, Backend backend) {
  Device device(backend, 1);
  const Archive archive(folder);
  const std::vector<FileId> files = archive.files();
  restore_states(archive, archive.states_in(files[std::min(piece == 0 ? 1 : (piece - 1) / 3, files.size() - 1)]),
                 device);
}

}  // namespace
}  // namespace slowlight

using namespace slowlight;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these

/// Also writes the unchanged pieces to the corpus, which is the first argument.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  scratch = fs::temp_directory_path() / ("slowlight-fuzz-" + std::to_string(getpid()));
  make_folder(scratch);
  for (const char* name : {"adaptive.ddc", "paper.ddc"}) {
    golden.push_back(take_apart(fs::path(SLOWLIGHT_TEST_DATA) / "golden" / name));
    for (std::size_t piece = 0; *argc > 1 && fs::is_directory((*argv)[1]) && piece < golden.back().pieces.size();
         ++piece) {
      Bytes seed = golden.back().pieces[piece];
      seed.insert(seed.begin(), static_cast<std::uint8_t>(4 * piece + golden.size() - 1));
      publish_file(fs::path((*argv)[1]) / (name + std::to_string(piece)), seed, Durability::kAtomic);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) {
    return 0;
  }
  Pieces parts = golden[data[0] % 2];
  const std::size_t piece = data[0] / 4 % parts.pieces.size();
  parts.pieces[piece].assign(data + 1, data + size);
  put_together(parts, scratch);
  try {
    decode(scratch, piece, data[0] / 2 % 2 == 0 ? Backend::kCpu : Backend::kCpuOneLane);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
