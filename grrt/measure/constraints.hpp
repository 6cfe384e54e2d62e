#pragma once

#include "grrt/measure/measure_report.hpp"

namespace slowlight {

/// An observed range of one quantity.
struct Constraint {
  std::string name, quantity;
  double frequency_hz;
  double least, most;           ///< either may be infinite; an angle's range runs upwards from `least`, and wraps
  bool is_lower_bound = false;  ///< of the model's value, which therefore can be too high, but never right
  bool is_confirmed = true;
};

struct Constraints {
  double blur_uas = 20;
  double least_share = 0;  ///< of the frames, that a model must reach; it needs one in any case
  std::vector<Constraint> ranges;
};

/// `name` is a path, or that of a file that is built in. All faults are reported together.
Constraints read_constraints(const std::string& name);

struct Score {
  enum class Outcome : std::uint8_t { kPasses, kFails, kNotMeasured, kNotExcluded };

  Outcome outcome = Outcome::kNotMeasured;
  double mean = kUnknown, spread = kUnknown;
  double share = kUnknown;  ///< of the frames or windows that are inside the range
};

struct Verdict {
  std::vector<Score> scores;      ///< for each range
  double joint_share = kUnknown;  ///< of the frames that are inside all ranges that were measured in frames
  Score::Outcome outcome = Score::Outcome::kNotMeasured;
};

Verdict judge(Summaries summaries, const Constraints& constraints);

}  // namespace slowlight
