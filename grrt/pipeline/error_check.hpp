#pragma once

#include <map>

#include "grrt/pipeline/sweep.hpp"
#include "grrt/products/differences.hpp"

namespace slowlight {

/// The sweep that `check_errors` renders: each view's sample, and then the same at the finer quality.
Scene checking_scene(const Sweep& sweep);

/// Renders a large sample of some frames at their quality and the next finer one. Returns each job's errors, for each
/// frequency, as shares of the norm of I.
std::map<const Job*, std::vector<StokesErrors>> check_errors(const Sweep& sweep, FluidSource& source, Device& device,
                                                             Reporter& reporter);

}  // namespace slowlight
