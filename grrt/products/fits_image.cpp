#include "grrt/products/fits_image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "grrt/config/dates.hpp"

namespace slowlight {
namespace {

// FITS Standard 4.0: cards of 80 characters, then big-endian values, each padded to whole blocks.
constexpr std::size_t kFitsBlockBytes = 2880;

class FitsHeader {
 public:
  void add(std::string_view key, int value) { add_card(key, fmt::format("{:>20}", value)); }
  void add(std::string_view key, double value) { add_card(key, fmt::format("{:>20.12E}", value)); }
  void add(std::string_view key, std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
      escaped.append(letter == '\'' ? 2 : 1, letter);
    }
    add_card(key, fmt::format("'{:<8}'", escaped));
  }

  /// Cards hold only printable ASCII.
  void add_history(std::string_view text) {
    constexpr std::size_t kColumns = 72;
    for (const std::string_view line : split(text, '\n')) {
      for (std::size_t first = 0; first < line.size(); first += kColumns) {
        std::string part(line.substr(first, kColumns));
        std::ranges::replace_if(part, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
        cards_ += fmt::format("HISTORY {:<{}}", part, kColumns);
      }
    }
  }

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

/// `date` is the first frame's, and the others follow at the hole's pace.
void add_date(FitsHeader& header, const RenderConfig& config, double time_tg) {
  const FramesConfig& frames = config.frames;
  const double first_tg = frames.times_tg.empty() ? frames.start_tg.value_or(time_tg) : frames.times_tg.front();
  const double date =
      modified_julian_date(config.date).value_or(0) + (time_tg - first_tg) * config.black_hole.time_s() / 86400;
  header.add("TIMESYS", "UTC");
  if (const std::optional<std::string> text = iso_date(date)) {
    header.add("DATE-OBS", *text);
  }
  header.add("MJD-OBS", date);
  header.add("MJD", date);
}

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
  header.add("OBJECT", config.object);
  add_date(header, config, image.time_tg);
  header.add("FREQ", image.frequency_hz);  // these three, and MJD, are what ehtim reads
  header.add("OBSRA", hole.right_ascension_deg);
  header.add("OBSDEC", hole.declination_deg);
  header.add("TIME_M", image.time_tg);
  header.add("ORIGIN", "slowlight " SLOWLIGHT_VERSION);
  header.add_history(config_of_image(config, image));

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
