#include "grrt/products/canvas.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace slowlight {
namespace {

// Strokes on a grid 4 wide, with the baseline at 1 and capitals up to 9. Each pair of digits is a point (x, y), and a
// space lifts the pen. 'u' is the sign for micro.
const std::map<char, std::string_view>& glyphs() {
  static const std::map<char, std::string_view> strokes{{'0', "110307193947433111"},
                                                        {'1', "072921 0141"},
                                                        {'2', "08193948460141"},
                                                        {'3', "08193948463515 354442311102"},
                                                        {'4', "31390343"},
                                                        {'5', "490906364542311102"},
                                                        {'6', "39190702113142453606"},
                                                        {'7', "094911"},
                                                        {'8', "15060819394846351504021131424435"},
                                                        {'9', "11314348391908051444"},
                                                        {'.', "2121"},
                                                        {'-', "0545"},
                                                        {'+', "0545 2327"},
                                                        {'=', "0444 0646"},
                                                        {'%', "0149 0808 4242"},
                                                        {'G', "48391907031131424525"},
                                                        {'H', "0109 4149 0545"},
                                                        {'J', "3932211102"},
                                                        {'K', "0109 490441"},
                                                        {'M', "0109244941"},
                                                        {'a', "16364541 44140302113142"},
                                                        {'e', "044445361605021141"},
                                                        {'s', "461605143443423101"},
                                                        {'t', "18122131 0636"},
                                                        {'u', "0600 0211213246 4641"},
                                                        {'y', "0622 462010"},
                                                        {'z', "06460141"}};
  return strokes;
}

}  // namespace

Canvas::Canvas(int width, int height) : width_(width), height_(height), pixels_(std::size_t{3} * width * height) {}

void Canvas::paint(int x, int y, Colour colour, float opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) {
    return;
  }
  std::uint8_t* pixel = &pixels_[3 * (static_cast<std::size_t>(y) * width_ + x)];
  for (const float level : {colour.red, colour.green, colour.blue}) {
    *pixel = static_cast<std::uint8_t>(std::rint(static_cast<float>(*pixel) * (1 - opacity) + 255 * level * opacity));
    ++pixel;
  }
}

void Canvas::line(Point from, Point to, float thickness, Colour colour) {
  const Point run{to.x - from.x, to.y - from.y};
  const float length2 = std::max(run.x * run.x + run.y * run.y, 1e-6F);
  const auto first = [&](float a, float b) { return static_cast<int>(std::floor(std::min(a, b) - thickness - 1)); };
  const auto last = [&](float a, float b) { return static_cast<int>(std::ceil(std::max(a, b) + thickness)); };
  for (int y = first(from.y, to.y); y <= last(from.y, to.y); ++y) {
    for (int x = first(from.x, to.x); x <= last(from.x, to.x); ++x) {
      const Point offset{static_cast<float>(x) + 0.5F - from.x, static_cast<float>(y) + 0.5F - from.y};
      const float along = std::clamp((offset.x * run.x + offset.y * run.y) / length2, 0.F, 1.F);
      const Point gap{offset.x - along * run.x, offset.y - along * run.y};
      const float cover = (thickness + 1) / 2 - std::sqrt(gap.x * gap.x + gap.y * gap.y);
      if (cover > 0) {
        paint(x, y, colour, std::min(cover, 1.F));
      }
    }
  }
}

void Canvas::text(std::string_view text, Point anchor, float height, Align align, Colour colour) {
  constexpr float kAdvance = 6.2F;
  const float unit = height / 8;
  const float width = (static_cast<float>(text.size()) * kAdvance - (kAdvance - 4)) * unit;
  float left = anchor.x - width * static_cast<float>(align) / 2;
  for (const char letter : text) {
    const auto glyph = glyphs().find(letter);
    for (const std::string_view stroke : split(glyph == glyphs().end() ? "" : glyph->second, ' ')) {
      const auto point = [&](std::size_t at) {
        const float row = stroke[at + 1] == '0' ? -1.5F : static_cast<float>(stroke[at + 1] - '1');
        return Point{left + static_cast<float>(stroke[at] - '0') * unit, anchor.y - row * unit};
      };
      for (std::size_t at = 0; at + 3 < stroke.size(); at += 2) {
        line(point(at), point(at + 2), unit * (letter == '.' ? 1.6F : 1.F), colour);
      }
    }
    left += kAdvance * unit;
  }
}

Bytes Canvas::png() const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  Bytes bytes(size);
  ensure(png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) != 0, "libpng failed");
  bytes.resize(size);
  return bytes;
}

}  // namespace slowlight
