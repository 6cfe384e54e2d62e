#pragma once

#include "grrt/pipeline/sweep.hpp"

namespace slowlight {

/// For the jobs whose `band_points` is `auto`, and whose mass units are known. It doubles the sub-frequencies until a
/// sample of pixels changes by less than the quality's limit.
void choose_band_points(const Sweep& sweep, Renderer& renderer, Reporter& reporter);

}  // namespace slowlight
