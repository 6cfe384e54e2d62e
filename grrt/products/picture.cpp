#include "grrt/products/picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grrt/products/canvas.hpp"
#include "grrt/products/sky_plane.hpp"

namespace slowlight {
namespace {

constexpr Colour kWhite{1, 1, 1};

bool has_sign(Panel panel) { return panel != Panel::kIntensity && panel != Panel::kLinear; }

float panel_value(const StoredImage& image, std::size_t pixel, Panel panel) {
  return panel == Panel::kLinear ? std::hypot(image.stokes(pixel, 1), image.stokes(pixel, 2))
                                 : image.stokes(pixel, static_cast<int>(panel));
}

/// `level` runs from 0 to 1.
Colour colour_in(const ColourMap& map, float level) {
  const float place = level * static_cast<float>(map.colours.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), map.colours.size() - 2);
  const auto part = [&](int shift) {
    const auto at = [&](std::size_t index) { return static_cast<float>(map.colours[index] >> shift & 255) / 255; };
    return std::lerp(at(below), at(below + 1), place - static_cast<float>(below));
  };
  return {part(16), part(8), part(0)};
}

/// Small images are enlarged by a whole factor, so that the lettering fits.
int zoom_for(int width, int height) { return (511 + std::max(width, height)) / std::max(width, height); }

/// Draws one panel.
class Painter {
 public:
  Painter(const StoredImage& image, const PictureSetting& setting, std::size_t number, Canvas& canvas)
      : image_(image),
        setting_(setting),
        style_(setting.style),
        panel_(style_.panels[number]),
        colours_(named<ColourMap>(kColourMaps, style_.colours)),
        full_value_(style_.saturation * setting.peaks[static_cast<std::size_t>(panel_)]),
        zoom_(zoom_for(image.width, image.height)),
        width_(static_cast<float>(image.width * zoom_)),
        height_(static_cast<float>(image.height * zoom_)),
        left_(static_cast<float>(number) * width_),
        unit_(std::max(std::min(width_, 2 * height_), 256.F) / 512),
        canvas_(canvas) {}

  void paint(double flux_jy) {
    paint_values();
    const bool has_linear = std::ranges::count(style_.panels, Panel::kLinear) > 0;
    if (style_.ticks && panel_ == (has_linear ? Panel::kLinear : style_.panels[0])) {
      draw_ticks();
    }
    if (left_ == 0) {
      draw_labels(flux_jy);
      draw_scale_bar();
    }
    if (style_.compass && panel_ == style_.panels.back()) {
      draw_compass();
    }
    if (style_.panels != std::vector{Panel::kIntensity}) {
      constexpr std::array kTitles{"Intensity", "Stokes Q", "Stokes U", "Circular polarization", "Linear polarization"};
      letter(kTitles[static_cast<std::size_t>(panel_)], {width_ / 2, 27 * unit_}, Align::kCentre);
    }
    draw_colour_bar();
  }

 private:
  void letter(const std::string& text, Point at, Align align, float height = 13) {
    canvas_.text(text, {left_ + at.x, at.y}, height * unit_, align, kWhite);
  }

  void stroke(Point from, Point to, float thickness, Colour colour = kWhite) {
    canvas_.line({left_ + from.x, from.y}, {left_ + to.x, to.y}, thickness * unit_, colour);
  }

  /// A quantity with a sign is orange above zero and blue below, so that the sky stays dark.
  Colour colour_of(float share) const {
    using enum PictureStyle::Scale;
    const float size = std::min(std::abs(share), 1.F);
    const float level = !(size > 0)               ? 0
                        : style_.scale == kLinear ? size
                        : style_.scale == kRoot
                            ? std::sqrt(size)
                            : std::max(1 + std::log10(size) / static_cast<float>(style_.decades), 0.F);
    if (!has_sign(panel_)) {
      return colour_in(colours_, level);
    }
    const float strong = std::min(1.4F * level, 1.F);
    const float weak = 0.55F * level * level * level;
    return {share > 0 ? strong : weak, 0.5F * level + 0.35F * level * level, share > 0 ? weak : strong};
  }

  void paint_values() {
    std::size_t pixel = 0;
    for (int x = 0; x < image_.width; ++x) {
      for (int y = 0; y < image_.height; ++y) {
        const Colour colour = colour_of(static_cast<float>(panel_value(image_, pixel++, panel_) / full_value_));
        for (int dot = 0; dot < zoom_ * zoom_; ++dot) {
          canvas_.paint(static_cast<int>(left_) + x * zoom_ + dot % zoom_,
                        (image_.height - 1 - y) * zoom_ + dot / zoom_, colour);
        }
      }
    }
  }

  bool is_under_a_label(Point point) const {
    const bool is_right = point.x > width_ - 160 * unit_;
    return point.y < (is_right ? 56.F : 36.F) * unit_ ||
           ((is_right || point.x < 160 * unit_) && point.y > height_ - 46 * unit_);
  }

  /// Along the electric vector of each box of pixels, with a length that grows with its polarized intensity.
  void draw_ticks() {
    struct Tick {
      Point centre;
      double intensity, angle, strength;
    };
    const int box = std::max(std::max(image_.width, image_.height) / 28, 1);
    std::vector<Tick> ticks;
    for (int x = image_.width % box / 2; x + box <= image_.width; x += box) {
      for (int y = image_.height % box / 2; y + box <= image_.height; y += box) {
        std::array<double, 3> sums{};
        for (int dot = 0; dot < box * box; ++dot) {
          for (int stokes = 0; stokes < 3; ++stokes) {
            sums[stokes] +=
                image_.stokes(static_cast<std::size_t>(x + dot / box) * image_.height + y + dot % box, stokes);
          }
        }
        const auto middle = [&](int first) { return static_cast<float>((2 * first + box) * zoom_) / 2; };
        ticks.push_back({{middle(x), height_ - middle(y)},
                         sums[0],
                         std::atan2(sums[2], sums[1]) / 2,
                         std::hypot(sums[1], sums[2])});
      }
    }
    if (ticks.empty()) {
      return;
    }
    const double faintest = style_.tick_cut * std::ranges::max(ticks, {}, &Tick::intensity).intensity;
    const double strongest = std::ranges::max(ticks, {}, &Tick::strength).strength;
    const Colour colour = style_.colours == "viridis" ? kWhite : Colour{0.35F, 0.85F, 1};
    for (const auto& [centre, intensity, angle, strength] : ticks) {
      if (intensity > faintest && strength > style_.tick_cut * strongest && !is_under_a_label(centre)) {
        // The angle runs from north, which is up, through east, which is left.
        const double reach = 0.55 * box * zoom_ * std::sqrt(strength / strongest);
        const Point arm{static_cast<float>(reach * std::sin(angle)), static_cast<float>(reach * std::cos(angle))};
        stroke({centre.x - arm.x, centre.y - arm.y}, {centre.x + arm.x, centre.y + arm.y}, 1.5F, colour);
      }
    }
  }

  /// In other units than M, it counts from the first frame.
  std::string time_label() const {
    const std::string& unit = style_.time_unit;
    if (image_.is_average || unit == "M") {
      return image_.is_average ? "Average" : fmt::format("t = {:.2f} M", image_.time_tg);
    }
    const double seconds = (image_.time_tg - setting_.first_time_tg) * image_.scale.hole().time_s();
    return fmt::format("t = {:.{}f} {}", seconds / named<TimeUnit>(kTimeUnits, unit).seconds,
                       unit == "d" || unit == "min" ? 1 : 2, unit);
  }

  void draw_labels(double flux_jy) {
    letter(time_label(), {14 * unit_, 27 * unit_}, Align::kLeft);
    letter(describe_frequency(image_.frequency_hz), {width_ - 14 * unit_, 27 * unit_}, Align::kRight);
    letter(fmt::format("{:#.3g} Jy", flux_jy), {width_ - 14 * unit_, 48 * unit_}, Align::kRight);
    if (style_.blur_uas > 0) {
      letter(fmt::format("{:g} µas blur", style_.blur_uas), {14 * unit_, 48 * unit_}, Align::kLeft);
    }
  }

  void draw_compass() {
    const Point corner{width_ - 24 * unit_, height_ - 60 * unit_};
    const float arm = 34 * unit_;
    stroke(corner, {corner.x, corner.y - arm}, 1.5F);
    stroke(corner, {corner.x - arm, corner.y}, 1.5F);
    letter("N", {corner.x, corner.y - arm - 6 * unit_}, Align::kCentre, 11);
    letter("E", {corner.x - arm - 6 * unit_, corner.y + 5 * unit_}, Align::kRight, 11);
  }

  void draw_scale_bar() {
    const double most_uas = 0.3 * image_.fov_uas;
    const double decade = std::pow(10, std::floor(std::log10(most_uas)));
    const double length_uas = decade * (most_uas >= 5 * decade ? 5 : most_uas >= 2 * decade ? 2 : 1);
    const float y = height_ - 16 * unit_;
    stroke({14 * unit_, y}, {14 * unit_ + static_cast<float>(length_uas / image_.fov_uas) * width_, y}, 3);
    letter(fmt::format("{:g} µas", length_uas), {14 * unit_, y - 11 * unit_}, Align::kLeft);
  }

  /// In brightness temperature. It is linear in that, unless the scale is logarithmic.
  void draw_colour_bar() {
    const double kelvin = full_value_ * square(cgs::kLightSpeed / image_.frequency_hz) / (2 * cgs::kBoltzmann);
    const bool is_log = style_.scale == PictureStyle::Scale::kLog && !has_sign(panel_);
    const float right = width_ - 14 * unit_;
    const float left = right - (is_log ? 190.F : 140.F) * unit_;
    const auto share_at = [&](float along) {
      return is_log             ? std::pow(10.F, static_cast<float>(style_.decades) * (along - 1))
             : has_sign(panel_) ? 2 * along - 1
                                : along;
    };
    for (int x = static_cast<int>(left); x < static_cast<int>(right); ++x) {
      const Colour colour = colour_of(share_at(std::max(static_cast<float>(x) - left, 0.F) / (right - left)));
      for (int y = static_cast<int>(height_ - 20 * unit_); y < static_cast<int>(height_ - 12 * unit_); ++y) {
        canvas_.paint(static_cast<int>(left_) + x, y, colour);
      }
    }
    const float baseline = height_ - 27 * unit_;
    letter(is_log             ? fmt::format("{:.1e}", kelvin * share_at(0))
           : has_sign(panel_) ? "−"
                              : "0",
           {left, baseline}, Align::kLeft, 11);
    letter(fmt::format("{}{:.1e} K", has_sign(panel_) ? "+" : "", kelvin), {right, baseline}, Align::kRight, 11);
  }

  const StoredImage& image_;
  const PictureSetting& setting_;
  const PictureStyle& style_;
  Panel panel_;
  const ColourMap& colours_;
  double full_value_;  ///< that has the last colour
  int zoom_;
  float width_, height_, left_;
  float unit_;  ///< scales lettering and lines with the picture
  Canvas& canvas_;
};

}  // namespace

PanelPeaks peaks_of(StoredImage image, const PictureStyle& style) {
  image = blurred(std::move(image), style.blur_uas);
  PanelPeaks peaks{};
  for (const Panel panel : style.panels) {
    double& peak = peaks[static_cast<std::size_t>(panel)];
    for (std::size_t pixel = 0; pixel < image.pixel_count(); ++pixel) {
      peak = std::max<double>(peak, std::abs(panel_value(image, pixel, panel)));
    }
  }
  return peaks;
}

Bytes draw_picture(StoredImage image, const PictureSetting& setting) {
  const double flux_jy = image.flux_jy()[0];
  image = blurred(std::move(image), setting.style.blur_uas);
  const int zoom = zoom_for(image.width, image.height);
  Canvas canvas(image.width * zoom * static_cast<int>(setting.style.panels.size()), image.height * zoom);
  for (std::size_t number = 0; number < setting.style.panels.size(); ++number) {
    Painter(image, setting, number, canvas).paint(flux_jy);
  }
  return canvas.png();
}

std::size_t picture_bytes(int width, int height, const PictureStyle& style) {
  return static_cast<std::size_t>(width) * height *
         ((Image::kPolarizedValues + (style.blur_uas > 0 ? 4 : 0)) * sizeof(float) +
          7 * style.panels.size() * square(zoom_for(width, height)));
}

}  // namespace slowlight
