#include "grrt/pipeline/compare/encoded_archives.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "grrt/products/folder/product_names.hpp"

namespace slowlight {

void discard_if_stale(const std::filesystem::path& archive, std::span<const std::uint64_t> dump_digests) {
  std::string digests;
  for (const std::uint64_t digest : dump_digests) {
    digests += fmt::format("{:016x}\n", digest);
  }
  const std::filesystem::path note = dump_digests_path(archive);
  const std::string earlier = std::filesystem::exists(note) ? read_text(note, SIZE_MAX) : "";
  // An archive that is extended keeps an anchor where it ended, and so differs from a new one.
  if (earlier != digests) {
    std::filesystem::remove(note);
    std::filesystem::remove_all(archive);
  }
  make_folder(archive.parent_path());
  publish_text(note, digests, Durability::kAtomic);
}

}  // namespace slowlight
