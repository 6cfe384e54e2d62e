#include "grrt/measure/fourier.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace slowlight {

/// As a convolution with a chirp (Bluestein 1970), since Eigen's own takes length^2 steps for a prime length.
void fourier_transform(std::span<std::complex<double>> values, std::size_t length) {
  using Values = std::vector<std::complex<double>>;
  const std::size_t padded = std::bit_ceil(2 * length);
  Values chirp(length);
  Values work(padded);
  for (std::size_t index = 0; index < length; ++index) {
    const auto half_turns = static_cast<double>(index * index % (2 * length)) / static_cast<double>(length);
    chirp[index] = std::polar(1.0, -std::numbers::pi * half_turns);
    work[index] = work[(padded - index) % padded] = std::conj(chirp[index]);
  }
  Eigen::FFT<double> fft;
  Values filter;
  Values spectrum;
  fft.fwd(filter, work);
  for (std::size_t first = 0; first < values.size(); first += length) {
    const auto run = values.subspan(first, length);
    std::fill(std::ranges::transform(run, chirp, work.begin(), std::multiplies()).out, work.end(), 0);
    fft.fwd(spectrum, work);
    std::ranges::transform(spectrum, filter, spectrum.begin(), std::multiplies());
    fft.inv(work, spectrum);
    std::ranges::transform(chirp, work, run.begin(), std::multiplies());
  }
}

}  // namespace slowlight
