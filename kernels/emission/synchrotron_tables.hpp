#pragma once

// The tables behind the non-thermal kernels.

#include <functional>
#include <vector>

namespace slowlight {

/// For TabulatedSynchrotron. `number(gamma)` is dn / dgamma, at any scale.
std::vector<float> synchrotron_table(const std::function<double(double)>& number, double gamma_min, double gamma_max);

/// For KappaSynchrotron. Zero is a variable kappa.
std::vector<float> kappa_table(double kappa);

}  // namespace slowlight
