#include "codec/format/codec_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace slowlight {

std::optional<CodecSettings> settings_of_profile(const std::string& name) {
  CodecSettings settings{.profile = name};
  if (name == "paper") {
    settings.quantizers = {{{8, 99.9}, {8, 99.9}, {5, 99.5}, {16, 99.5}, {8, 99.9}}};
    settings.u_tile = {32, 16, 8};
  }
  for (int bits = kLeastBits; bits <= kMostBits; ++bits) {
    if (name == fmt::format("q{}", bits)) {
      settings.quantizers.fill({bits, 99.9});
      return settings;
    }
  }
  return name == "paper" || name == "adaptive" ? std::optional(settings) : std::nullopt;
}

std::optional<std::string> find_fault(const CodecSettings& settings) {
  if (!settings_of_profile(settings.profile)) {
    return fmt::format("the profile '{}' is not one of adaptive, paper, and q4 to q16", settings.profile);
  }
  if (settings.gop < 1 || settings.gop > kLongestGop) {
    return fmt::format("a GOP of {} is not between 1 and {}", settings.gop, kLongestGop);
  }
  if (!(settings.bound >= 2e-5 && settings.bound <= 0.2)) {
    return fmt::format(
        "a bound of {:g}% is not between 0.002%, below which single precision cannot keep it, and 20%; "
        "a GOP of 1 stores every state exactly",
        100 * settings.bound);
  }
  if (!(settings.cadence_share >= 0 && settings.cadence_share <= 100)) {
    return fmt::format("a cadence share of {:g} is not between 0 and 100", settings.cadence_share);
  }
  for (const PaperQuantizer& quantizer : settings.quantizers) {
    if (quantizer.bits < kLeastBits || quantizer.bits > kMostBits) {
      return fmt::format("{} bits are not between 4 and 16", quantizer.bits);
    }
    if (!(quantizer.percentile >= 50 && quantizer.percentile <= 100)) {
      return fmt::format("a percentile of {:g} is not between 50 and 100", quantizer.percentile);
    }
  }
  if (settings.u_tile != Index3{} &&
      (std::ranges::min(settings.u_tile) < 1 || std::ranges::max(settings.u_tile) > 1 << 16)) {
    return fmt::format("a tile of {} cells is empty or too large", fmt::join(settings.u_tile, " x "));
  }
  return std::nullopt;
}

std::string describe(const CodecSettings& settings) {
  std::string text = fmt::format("{}, GOP of {}", settings.profile, settings.gop);
  if (settings.is_adaptive()) {
    return text + fmt::format(", bound {:g}%, cadence share {:g}", 100 * settings.bound, settings.cadence_share);
  }
  for (std::size_t field = 0; field < kPaperFields.size(); ++field) {
    text += fmt::format(", {} {} bits at {:g}%", kPaperFields[field], settings.quantizers[field].bits,
                        settings.quantizers[field].percentile);
  }
  return settings.u_tile == Index3{} ? text : text + fmt::format(", u tiles of {}", fmt::join(settings.u_tile, " x "));
}

}  // namespace slowlight
