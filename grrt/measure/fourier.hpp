#pragma once

#include <complex>
#include <span>
#include <vector>

namespace slowlight {

/// Replaces each run of `length` values by its discrete Fourier transform, with exp(-2 pi i j k / length).
void fourier_transform(std::span<std::complex<double>> values, std::size_t length);

}  // namespace slowlight
