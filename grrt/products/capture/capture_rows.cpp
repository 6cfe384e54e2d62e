#include "grrt/products/capture/capture_rows.hpp"

#include <numeric>

#include "base/parallel_for.hpp"

namespace slowlight {

SampleSorter::SampleSorter(const Frame& frame, std::span<const Pixel> pixels, const PlasmaUnits& units, double gamma)
    : frame_(frame),
      pixels_(pixels),
      units_(units),
      gamma_(gamma),
      starts_(pixels.size() + 1),
      order_(frame.samples.size()) {
  for (const CapturedSample& sample : frame.samples) {
    ++starts_[sample.ray + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<std::size_t> next = starts_;
  for (std::uint32_t index = 0; index < order_.size(); ++index) {
    order_[next[frame.samples[index].ray]++] = index;
  }
}

CaptureRows SampleSorter::rows(std::size_t first_ray, std::size_t ray_count, int threads) const {
  CaptureRows rows;
  for (std::size_t ray = first_ray; ray < first_ray + ray_count; ++ray) {
    if (starts_[ray + 1] > starts_[ray]) {
      rows.ray_starts.push_back(starts_[ray + 1] - starts_[first_ray]);
    }
  }
  const auto columns = [&](auto& table, auto... names) {
    (table[names].resize(rows.row_count()), ...);
    return std::array{table[names].data()...};
  };
  const auto integers = columns(rows.integers, "frame", "x", "y", "kind");
  const auto reals = columns(rows.reals, "energy", "time", "span", "radius", "theta", "phi", "n_e", "theta_e",
                             "B_across", "B_along", "sigma", "beta", "blueshift", "path_rate", "chi");
  const auto density = static_cast<float>(units_.electrons_per_cm3);
  const auto field = static_cast<float>(units_.field_gauss);
  parallel_for(rows.ray_count(), threads, [&](std::size_t ray) {
    for (std::size_t row = rows.ray_starts[ray]; row < rows.ray_starts[ray + 1]; ++row) {
      const CapturedSample& s = frame_.samples[order_[starts_[first_ray] + row]];
      const LocalPlasma<float>& p = s.plasma;
      const float beta = static_cast<float>(2 * (gamma_ - 1)) * p.internal_energy /
                         max(square(p.field_across) + square(p.field_along), 1e-30F);
      const std::array whole{frame_.index, pixels_[s.ray].x, pixels_[s.ray].y, static_cast<int>(s.kind)};
      const std::array values{s.energy,
                              s.time_tg,
                              s.span_tg,
                              s.radius,
                              s.theta,
                              s.phi,
                              p.density * density,
                              p.electron_temperature,
                              p.field_across * std::abs(field),
                              p.field_along * field,
                              p.magnetization,
                              beta,
                              p.blueshift,
                              p.path_rate,
                              0.5F * fast_atan2(p.orientation.imag, p.orientation.real)};
      for (std::size_t column = 0; column < whole.size(); ++column) {
        integers[column][row] = whole[column];
      }
      for (std::size_t column = 0; column < values.size(); ++column) {
        reals[column][row] = values[column];
      }
    }
  });
  return rows;
}

}  // namespace slowlight
