#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace slowlight {

/// Comes before a comparison encodes dumps into `archive`. It removes an earlier archive there unless that one's dumps
/// are these, and notes their digests for the next time.
void discard_if_stale(const std::filesystem::path& archive, std::span<const std::uint64_t> dump_digests);

}  // namespace slowlight
