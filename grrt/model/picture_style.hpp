#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace slowlight {

/// In the order of `kPanelNames`.
enum class Panel : std::uint8_t { kIntensity, kQ, kU, kCircular, kLinear };
inline constexpr std::array<std::string_view, 5> kPanelNames{"I", "Q", "U", "V", "P"};

struct PictureStyle {
  enum class Scale : std::uint8_t { kLinear, kRoot, kLog };

  Scale scale = Scale::kRoot;
  double decades = 3;     ///< of a logarithmic scale
  double saturation = 1;  ///< the share of the movie's peak that has the last colour
  std::string colours = "afmhot";
  double blur_uas = 0;
  bool ticks = true, compass = false;
  double tick_cut = 0.1;  ///< the share of the picture's brightest part below which there are no ticks
  std::string time_unit = "M";
  std::vector<Panel> panels{Panel::kIntensity};

  bool shows_only_sharp_intensity() const { return blur_uas == 0 && panels == std::vector{Panel::kIntensity}; }
};

/// Colours at even steps, as 0xRRGGBB.
struct ColourMap {
  std::string_view name;
  std::array<std::uint32_t, 17> colours;
};

/// Sampled from matplotlib's. Inferno, magma and viridis are by Smith, van der Walt and Firing, and in the public
/// domain.
inline constexpr std::array<ColourMap, 5> kColourMaps{{
    {"afmhot",
     {0x000000, 0x200000, 0x400000, 0x600000, 0x800000, 0x9F2000, 0xBF4000, 0xDF6000, 0xFF8000, 0xFF9F20, 0xFFBF40,
      0xFFDF60, 0xFFFF80, 0xFFFF9F, 0xFFFFBF, 0xFFFFDF, 0xFFFFFF}},
    {"inferno",
     {0x000004, 0x0B0724, 0x210C4A, 0x3D0965, 0x57106E, 0x71196E, 0x8A226A, 0xA32C61, 0xBC3754, 0xD24644, 0xE45A31,
      0xF1731D, 0xF98E09, 0xFCAC11, 0xF9CB35, 0xF2EA69, 0xFCFFA4}},
    {"magma",
     {0x000004, 0x0A0822, 0x1D1147, 0x36106B, 0x51127C, 0x6A1C81, 0x832681, 0x9C2E7F, 0xB73779, 0xD0416F, 0xE75263,
      0xF56B5C, 0xFC8961, 0xFEA772, 0xFEC488, 0xFDE2A3, 0xFCFDBF}},
    {"viridis",
     {0x440154, 0x48186A, 0x472D7B, 0x424086, 0x3B528B, 0x33638D, 0x2C728E, 0x26828E, 0x21918C, 0x1FA088, 0x28AE80,
      0x3FBC73, 0x5EC962, 0x84D44B, 0xADDC30, 0xD8E219, 0xFDE725}},
    {"gray",
     {0x000000, 0x101010, 0x202020, 0x303030, 0x404040, 0x505050, 0x606060, 0x707070, 0x808080, 0x8F8F8F, 0x9F9F9F,
      0xAFAFAF, 0xBFBFBF, 0xCFCFCF, 0xDFDFDF, 0xEFEFEF, 0xFFFFFF}},
}};

}  // namespace slowlight
