#include "grrt/measure/ring.hpp"

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "base/ranges.hpp"

namespace slowlight {
namespace {

using Place = std::complex<double>;  ///< west and north, in scaled uas
using Profile = std::vector<double>;

constexpr double kLongestRadius = 50;
constexpr int kGridPoints = 160;

/// Catmull and Rom's cubic.
double cubic_at(const SkyPlane& grid, Place place) {
  const auto weights = [](double t) {
    return std::array{t * ((2 - t) * t - 1) / 2, (t * t * (3 * t - 5) + 2) / 2, t * ((4 - 3 * t) * t + 1) / 2,
                      t * t * (t - 1) / 2};
  };
  const double x = std::clamp<double>(grid.west.index_of(place.real()), 1, kGridPoints - 2.001);
  const double y = std::clamp<double>(grid.north.index_of(place.imag()), 1, kGridPoints - 2.001);
  const std::array across = weights(x - std::floor(x));
  const std::array up = weights(y - std::floor(y));
  double sum = 0;
  for (int step = 0; step < 4; ++step) {
    const float* line = grid.column(static_cast<int>(x) - 1 + step) + static_cast<int>(y) - 1;
    sum += across[step] * (up[0] * line[0] + up[1] * line[1] + up[2] * line[2] + up[3] * line[3]);
  }
  return sum;
}

template <class Sample>
std::vector<Profile> ray_profiles(Place centre, int rays, int points, const Sample& sample) {
  std::vector profiles(rays, Profile(points));
  for (int ray = 0; ray < rays; ++ray) {
    const Place step = std::polar(kLongestRadius / (points - 1), std::numbers::pi * (0.5 + 2.0 * ray / rays));
    for (int point = 0; point < points; ++point) {
      profiles[ray][point] = sample(centre + 1.0 * point * step);
    }
  }
  return profiles;
}

double spacing_of(const Profile& profile) { return kLongestRadius / static_cast<double>(profile.size() - 1); }

struct Peak {
  double radius, value;
};

/// By a parabola through the three highest points.
Peak peak_of(const Profile& profile) {
  const auto top = std::max_element(profile.rbegin(), profile.rend()).base() - 1;
  const auto index = static_cast<double>(top - profile.begin());
  if (top == profile.begin() || top + 1 == profile.end()) {
    return {index * spacing_of(profile), *top};
  }
  const double slope = (top[1] - top[-1]) / 2;
  const double shift = slope / (2 * top[0] - top[1] - top[-1]);
  return {(index + shift) * spacing_of(profile), *top + slope * shift / 2};
}

/// The radii on either side of the peak at which it has fallen to half, or else the ends.
std::pair<double, double> half_maximum(const Profile& profile) {
  const Peak peak = peak_of(profile);
  std::pair<double, double> ends{0, kLongestRadius};
  for (std::size_t point = 1; point < profile.size(); ++point) {
    const double before = profile[point - 1] - peak.value / 2;
    const double after = profile[point] - peak.value / 2;
    if ((before < 0) != (after < 0)) {
      const double radius = (static_cast<double>(point) - after / (after - before)) * spacing_of(profile);
      if (radius >= peak.radius) {
        return {ends.first, radius};
      }
      ends.first = radius;
    }
  }
  return ends;
}

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

std::vector<double> peak_radii(const std::vector<Profile>& profiles) {
  return transformed(profiles, [](const Profile& profile) { return peak_of(profile).radius; });
}

/// Nelder and Mead's (1965) simplex.
template <class Cost>
Place least_near(Place start, const Cost& cost) {
  using Corner = std::pair<double, Place>;
  const auto corner = [&](Place place) { return Corner(cost(place), place); };
  std::array corners{corner(start), corner(start + Place(4, 0)), corner(start + Place(0, 4))};
  auto& [best, second, worst] = corners;
  for (int step = 0; step < 100; ++step) {
    std::ranges::stable_sort(corners, {}, &Corner::first);
    if (std::abs(second.second - best.second) + std::abs(worst.second - best.second) < 0.01) {
      break;
    }
    const Place middle = (best.second + second.second) / 2.0;
    const Place away = middle - worst.second;
    const Corner reflected = corner(middle + away);
    if (reflected.first < second.first) {
      worst = reflected.first < best.first
                  ? std::ranges::min(reflected, corner(middle + 2.0 * away), {}, &Corner::first)
                  : reflected;
    } else if (const Corner nearer = corner(middle + (reflected.first < worst.first ? 0.5 : -0.5) * away);
               nearer.first < std::min(reflected.first, worst.first)) {
      worst = nearer;
    } else {
      second = corner(middle);
      worst = corner((best.second + worst.second) / 2.0);
    }
  }
  return std::ranges::min(corners, {}, &Corner::first).second;
}

/// Where the rays' peaks are most nearly on a circle. Faint light is left out of the search.
std::optional<Place> find_centre(SkyPlane grid) {
  const float faint = 0.05F * std::ranges::max(grid.values);
  std::ranges::replace_if(grid.values, [&](float value) { return value < faint; }, 0.F);
  const auto scatter = [&](Place centre) {
    const std::vector<double> radii =
        peak_radii(ray_profiles(centre, 24, 50, [&](Place at) { return grid.at(at.real(), at.imag()); }));
    const double mean = mean_of(radii);
    const double variance = mean_of(transformed(radii, [&](double radius) { return square(radius - mean); }));
    return mean >= 7.5 && mean <= 40 ? std::sqrt(variance) / mean : HUGE_VAL;
  };
  constexpr SkyAxis kTried{-15.5, 32.0 / 9, 10};
  std::pair<double, Place> best{HUGE_VAL, 0};
  for (int trial = 0; trial < square(kTried.count); ++trial) {
    const Place centre(kTried.at(trial / kTried.count), kTried.at(trial % kTried.count));
    if (const double value = scatter(centre); value < best.first) {
      best = {value, centre};
    }
  }
  return std::isfinite(best.first) ? std::optional(least_near(best.second, scatter)) : std::nullopt;
}

void add_asymmetry(const std::vector<Profile>& profiles, std::pair<double, double> radii, Ring& ring) {
  const std::vector<Place> turns = transformed(std::views::iota(0, static_cast<int>(profiles.size())), [&](int ray) {
    return std::polar(1.0, 2 * std::numbers::pi * ray / static_cast<double>(profiles.size()));
  });
  std::vector<double> sizes;
  Place direction;
  const double spacing = spacing_of(profiles[0]);
  for (auto point = std::lround(radii.first / spacing); point <= std::lround(radii.second / spacing); ++point) {
    Place moment;
    double sum = 0;
    for (std::size_t ray = 0; ray < profiles.size(); ++ray) {
      moment += profiles[ray][point] * turns[ray];
      sum += profiles[ray][point];
    }
    sizes.push_back(std::abs(moment) / sum);
    direction += std::polar(1.0, std::arg(moment));
  }
  ring.asymmetry = mean_of(sizes);
  ring.orientation_rad = std::arg(direction);
}

}  // namespace

double Ring::deblurred_diameter(double blur_uas) const {
  return (diameter + std::sqrt(square(diameter) + square(blur_uas) / std::numbers::ln2)) / 2;
}

double sky_scale(const SourceScale& source) {
  const double uas_per_rg = source.hole().uas_per_rg();
  return uas_per_rg > 0 && (uas_per_rg < 2.5 || uas_per_rg > 6) ? uas_per_rg / 4 : 1;
}

Ring fit_ring(const SkyPlane& intensity, double scale) {
  SkyPlane grid{SkyAxis::centred(1, kGridPoints), SkyAxis::centred(1, kGridPoints)};
  for (int x = 0; x < kGridPoints; ++x) {
    for (int y = 0; y < kGridPoints; ++y) {
      grid.column(x)[y] = intensity.at(scale * grid.west.at(x), scale * grid.north.at(y));
    }
  }
  const std::optional<Place> centre = find_centre(grid);
  if (!centre) {
    return {};
  }
  const std::vector<Profile> profiles = ray_profiles(*centre, 360, 100, [&](Place at) { return cubic_at(grid, at); });
  Profile mean(profiles[0].size());
  for (const Profile& profile : profiles) {
    std::ranges::transform(mean, profile, mean.begin(), std::plus());
  }
  // Beside a blob, the mean profile rises too, but half of the rays are dark, or have their peak at the start.
  const std::vector<Peak> peaks = transformed(profiles, peak_of);
  const double faint = 0.01 * std::ranges::max(peaks, {}, &Peak::value).value;
  const auto rising =
      std::ranges::count_if(peaks, [&](const Peak& peak) { return peak.radius > 3 && peak.value > faint; });
  if (!(mean[0] < 0.95 * peak_of(mean).value) || 10 * rising < 9 * std::ssize(peaks)) {
    return {};
  }
  const double background = mean_of(std::span(mean).last(mean.size() / 10));
  std::ranges::for_each(mean, [&](double& value) { value -= background; });
  const auto [inner, outer] = half_maximum(mean);
  std::vector<double> widths;
  for (const Profile& profile : profiles) {
    // A ray that is dark throughout has no width to speak of.
    if (const auto [from, to] = half_maximum(profile); to - from < 2 * (outer - inner)) {
      widths.push_back(to - from);
    }
  }
  Ring ring{-scale * centre->real(), scale * centre->imag(), 2 * scale * mean_of(peak_radii(profiles)),
            scale * mean_of(widths)};
  add_asymmetry(profiles, {inner, outer}, ring);
  return ring;
}

}  // namespace slowlight
