#pragma once

#include "fluid/grid/simulation.hpp"

namespace slowlight {

/// A turbulent, magnetized disc with an empty funnel, on the paper's FMKS grid at any resolution. It solves no
/// equation. It is made to cost what a real flow does: its Faraday depth is large, and noise makes it as hard to
/// compress.
class SyntheticFlow {
 public:
  static constexpr double kCadenceTg = 0.1;
  static constexpr int kPeriodStates = 50;
  /// Makes it about as bright as M87* at 230 GHz.
  static constexpr double kMassUnitG = 2.5e26;

  SyntheticFlow(const Index3& cells, int threads);

  const Simulation& simulation() const { return simulation_; }
  /// As [channel][x3][x2][x1].
  std::vector<float> state(int index) const;

 private:
  Simulation simulation_;
  int threads_;
  std::vector<float> steady_;
};

}  // namespace slowlight
