#include <fcntl.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/hdf5/bulk_read.hpp"
#include "base/parallel_for.hpp"

namespace slowlight::hdf5 {
namespace {

/// The file offsets of equal, consecutive pieces of a dataset.
std::vector<haddr_t> piece_addresses(hid_t dataset, const Shape& shape, hid_t memory_type) {
  const Handle creation(H5Dget_create_plist(dataset), "read a dataset's layout");
  if (H5Pget_nfilters(creation) != 0 ||
      H5Tequal(Handle(H5Dget_type(dataset), "read a dataset's type"), memory_type) <= 0) {
    return {};
  }
  std::vector<haddr_t> addresses;
  if (H5Pget_layout(creation) == H5D_CONTIGUOUS) {
    addresses.push_back(H5Dget_offset(dataset));
  }
  std::ranges::transform(locate_chunks(dataset, consecutive_chunks(dataset, shape)), std::back_inserter(addresses),
                         &StoredChunk::address);
  return std::ranges::count(addresses, HADDR_UNDEF) == 0 ? addresses : std::vector<haddr_t>();
}

}  // namespace

std::optional<std::size_t> read_pages(const File& file, const BulkTarget& target, const std::vector<bool>& wanted,
                                      int threads) {
  const Handle dataset = file.dataset(target.dataset);
  const std::vector<haddr_t> addresses = piece_addresses(dataset, file.shape({target.dataset}), target.memory_type);
  if (addresses.empty() || has_user_block(dataset)) {
    return std::nullopt;
  }
  constexpr std::size_t kLongestRun = std::size_t{1} << 20;
  const std::size_t piece_bytes = target.bytes.size() / addresses.size();
  std::vector<std::pair<std::size_t, std::size_t>> runs;
  std::size_t bytes = 0;
  for (std::size_t begin = 0, end = 0; begin < target.bytes.size(); begin = end) {
    end = std::min((begin / kPageBytes + 1) * kPageBytes, (begin / piece_bytes + 1) * piece_bytes);
    if (!wanted[begin / kPageBytes]) {
      continue;
    }
    if (runs.empty() || runs.back().second != begin || begin % piece_bytes == 0 ||
        begin - runs.back().first >= kLongestRun) {
      runs.emplace_back(begin, begin);
    }
    runs.back().second = end;
    bytes += end - begin;
  }
  const OpenFile source(path_of(dataset), O_RDONLY);
  file.without_library([&] {
    parallel_for(runs.size(), threads, [&](std::size_t run) {
      const auto [begin, end] = runs[run];
      source.read(addresses[begin / piece_bytes] + begin % piece_bytes, target.bytes.subspan(begin, end - begin));
    });
  });
  return bytes;
}

}  // namespace slowlight::hdf5
