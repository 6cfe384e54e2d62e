#include "grrt/output/fits_image.hpp"

#include <fmt/format.h>

#include <bit>

namespace slowlight {
namespace {

// FITS Standard 4.0: cards of 80 characters, then big-endian values, each padded to whole blocks.
constexpr std::size_t kFitsBlockBytes = 2880;

class FitsHeader {
 public:
  void add(std::string_view key, int value) { add_card(key, fmt::format("{:>20}", value)); }
  void add(std::string_view key, double value) { add_card(key, fmt::format("{:>20.12E}", value)); }
  void add(std::string_view key, const char* text) { add_card(key, fmt::format("'{:<8}'", text)); }

  void add_axis(int axis, const char* type, const char* unit, double pixel, double value, double step) {
    add(fmt::format("CTYPE{}", axis), type);
    add(fmt::format("CUNIT{}", axis), unit);
    add(fmt::format("CRPIX{}", axis), pixel);
    add(fmt::format("CRVAL{}", axis), value);
    add(fmt::format("CDELT{}", axis), step);
  }

  Bytes bytes() const {
    Bytes result(cards_.begin(), cards_.end());
    result.insert(result.end(), {'E', 'N', 'D'});
    result.resize((result.size() + kFitsBlockBytes - 1) / kFitsBlockBytes * kFitsBlockBytes, ' ');
    return result;
  }

 private:
  void add_card(std::string_view key, const std::string& value) { cards_ += fmt::format("{:<8}= {:<70}", key, value); }

  std::string cards_ = fmt::format("SIMPLE  = {:>20}{:50}", "T", "");
};

}  // namespace

Bytes fits_file(const RenderConfig& config, const StoredImage& image) {
  const BlackHole& hole = config.black_hole;
  const double pixel_deg = image.fov_uas / image.width / 3600e6;
  FitsHeader header;
  header.add("BITPIX", -32);
  header.add("NAXIS", 4);
  header.add("NAXIS1", image.width);
  header.add("NAXIS2", image.height);
  header.add("NAXIS3", 1);
  header.add("NAXIS4", 4);
  header.add("BUNIT", "Jy/pixel");
  header.add_axis(1, "RA---SIN", "deg", 0.5 * (image.width + 1) - config.camera.offset_x, hole.right_ascension_deg,
                  -pixel_deg);
  header.add_axis(2, "DEC--SIN", "deg", 0.5 * (image.height + 1) - config.camera.offset_y, hole.declination_deg,
                  pixel_deg);
  header.add_axis(3, "FREQ", "Hz", 1, image.frequency_hz, 1);
  header.add_axis(4, "STOKES", "", 1, 1, 1);
  header.add("RADESYS", "ICRS");
  header.add("POLCCONV", "IAU");
  header.add("FREQ", image.frequency_hz);
  header.add("MJD", image.time_tg * hole.time_s() / 86400);  // ehtim's key for a frame's time
  header.add("TIME_M", image.time_tg);
  header.add("ORIGIN", "slowlight " SLOWLIGHT_VERSION);

  Bytes bytes = header.bytes();
  std::size_t next = bytes.size();
  bytes.resize(next +
               (4 * sizeof(float) * image.pixel_count() + kFitsBlockBytes - 1) / kFitsBlockBytes * kFitsBlockBytes);
  for (int stokes = 0; stokes < 4; ++stokes) {
    for (int y = 0; y < image.height; ++y) {
      for (std::size_t x = 0; x < static_cast<std::size_t>(image.width); ++x) {
        const auto bits = std::bit_cast<std::uint32_t>(
            static_cast<float>(image.stokes(x * image.height + y, stokes) * image.flux_scale));
        for (const int shift : {24, 16, 8, 0}) {
          bytes[next++] = static_cast<std::uint8_t>(bits >> shift);
        }
      }
    }
  }
  return bytes;
}

}  // namespace slowlight
