#pragma once

#include <map>

#include "grrt/compare/differences.hpp"
#include "grrt/run/sweep.hpp"

namespace slowlight {

/// Renders a sample of the stored frames' pixels again at the next finer quality. Returns each job's errors, for each
/// frequency, as shares of the norm of I.
std::map<const Job*, std::vector<StokesErrors>> check_errors(const Sweep& sweep, FluidSource& source, Device& device,
                                                             Reporter& reporter);

}  // namespace slowlight
