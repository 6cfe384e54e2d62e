#pragma once

#include <optional>
#include <string>

#include "kernels/grid/tiling.hpp"

namespace slowlight {

/// The paper's quantizer for one field.
struct PaperQuantizer {
  int bits = 8;
  double percentile = 99.9;

  int largest_code() const { return (1 << (bits - 1)) - 1; }
  bool operator==(const PaperQuantizer&) const = default;
};

/// The fields that have a quantizer of their own.
inline constexpr std::array<const char*, 5> kPaperFields{"rho", "u", "uvec", "B", "other"};

struct CodecSettings {
  std::string profile = "adaptive";
  int gop = 25;  ///< intervals from one anchor to the next

  // For `adaptive`:
  double bound = 0.003;
  /// Errors are held to this share of those of keeping every fifth state. Zero leaves only the bound.
  double cadence_share = 0.45;

  // For the others:
  std::array<PaperQuantizer, kPaperFields.size()> quantizers{};
  Index3 u_tile{};  ///< the cells that share a scale of u; zero means a whole block

  bool is_adaptive() const { return profile == "adaptive"; }
  bool operator==(const CodecSettings&) const = default;
};

inline constexpr int kLongestGop = 1000;
inline constexpr int kLeastBits = 4, kMostBits = 16;

/// Takes adaptive, paper, and q4 to q16.
std::optional<CodecSettings> settings_of_profile(const std::string& name);
std::optional<std::string> find_fault(const CodecSettings& settings);
/// Such as "adaptive, GOP of 25, bound 0.3%".
std::string describe(const CodecSettings& settings);

}  // namespace slowlight
