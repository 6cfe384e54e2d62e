#include "grrt/measure/constraints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/ranges.hpp"
#include "grrt/config/keys.hpp"

namespace slowlight {

/// The files of data/constraints, which the build embeds.
extern const std::string_view kM87Constraints, kSgraConstraints;

namespace {

std::optional<std::string> built_in_text(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return std::nullopt;
  }
  if (name != "m87_2017" && name != "sgra_2017") {
    throw InputError(
        fmt::format("there are no constraints named `{:.100}`. Choose m87_2017 or sgra_2017, or give a file, such as "
                    "`./ranges.yaml`.",
                    name));
  }
  return std::string(name == "m87_2017" ? kM87Constraints : kSgraConstraints);
}

Constraint read_range(Settings& settings, const std::string& name, double usual_hz) {
  const Values values(settings);
  const auto find = [&](const char* key) { return settings.find(fmt::format("ranges.{}.{}", name, key)); };
  const Quantity number{{{"", 1}, {"%", 0.01}}, -1e300, 1e300, "0.037` or `3.7%"};
  const std::array ends{find("min"), find("max")};
  Constraint range{name,
                   values.word(find("quantity")).value_or(name),
                   values.number(find("frequency"), frequency_quantity("230 GHz")).value_or(usual_hz),
                   values.number(ends[0], number).value_or(-HUGE_VAL),
                   values.number(ends[1], number).value_or(HUGE_VAL),
                   values.flag(find("lower_bound")).value_or(false),
                   values.flag(find("confirmed")).value_or(true)};
  values.word(find("source"));
  const Setting* end =
      ends[1] != nullptr
          ? ends[1]
          : settings.require(fmt::format("ranges.{}.{}", name, ends[0] != nullptr ? "min" : "max"), "0.5");
  if (end == nullptr) {
    return range;
  }
  const bool is_of_frames = std::ranges::count(Measures::heading(), range.quantity) > 0;
  const bool is_angle = is_of_frames && Measures::period_of(range.quantity) > 0;
  if (!is_of_frames && std::ranges::count(MovieMeasures::names(), range.quantity) == 0) {
    settings.add_fault(
        *end, fmt::format(
                  "limits `{:.100}`, which is not measured. Give as `quantity` a name that `slowlight measure` prints.",
                  range.quantity));
  } else if (is_angle && (ends[0] == nullptr || ends[1] == nullptr)) {
    settings.add_fault(*end, "is one end of a range of angles, which wrap. Give both `min` and `max`.");
  } else if (range.is_lower_bound && ends[0] != nullptr) {
    settings.add_fault(*ends[0], "cannot be tested by a `lower_bound`. Give only `max`.");
  } else if (!is_angle && range.least > range.most) {
    settings.add_fault(*end, "is below `min`. Swap them.");
  }
  return range;
}

bool is_inside(double value, const Constraint& range, double period) {
  if (period == 0) {
    return value >= range.least && value <= range.most;
  }
  const auto past_least = [&](double angle) {
    return angle - range.least - period * std::floor((angle - range.least) / period);
  };
  return past_least(value) <= (range.most - range.least >= period ? period : past_least(range.most));
}

/// Null if the run has no frequency near the range's, or for a rotation measure no pair.
const MovieSummary* summary_for(const Constraint& range, Summaries summaries) {
  const auto distance = [&](const MovieSummary& summary) {
    return std::abs(std::log(summary.header().frequency_hz / range.frequency_hz));
  };
  const MovieSummary& nearest = *std::ranges::min_element(summaries, {}, distance);
  if (range.quantity == "RM_rad_m2") {
    const MovieSummary* partner = partner_of(nearest, summaries);
    return partner != nullptr && distance(nearest) < 0.1 && distance(*partner) < 0.2 ? &nearest : nullptr;
  }
  return distance(nearest) < 0.03 ? &nearest : nullptr;
}

/// An image that was searched and has no ring, or no null, has been measured. It is outside every range of those.
bool counts_absence(const std::string& quantity) { return quantity.starts_with("ring_") || quantity == "null_Glambda"; }

}  // namespace

Constraints read_constraints(const std::string& name) {
  Settings settings(name, built_in_text(name), {});
  const Values values(settings);
  Constraints constraints;
  assign(constraints.blur_uas, values.number(settings.find("blur"), blur_quantity()));
  assign(constraints.least_share, values.number(settings.find("least_share"), {{{"", 1}, {"%", 0.01}}, 0, 1, "1%"}));
  const double usual_hz = values.number(settings.find("frequency"), frequency_quantity("230 GHz")).value_or(230e9);
  for (const std::string& range : settings.sections_in("ranges")) {
    constraints.ranges.push_back(read_range(settings, range, usual_hz));
  }
  if (constraints.ranges.empty()) {
    settings.find("ranges");
  }
  settings.finish();
  if (constraints.ranges.empty()) {
    throw InputError(
        fmt::format("'{}' has no ranges. Write them like `ranges: {{m_net: {{min: 1%, max: 3.7%}}}}`.", name));
  }
  return constraints;
}

Verdict judge(Summaries summaries, const Constraints& constraints) {
  using enum Score::Outcome;
  const auto is_enough = [&](double share) { return share > 0 && share >= constraints.least_share; };
  Verdict verdict;
  std::vector<double> inside_all;
  for (const Constraint& range : constraints.ranges) {
    Score& score = verdict.scores.emplace_back();
    const MovieSummary* summary = summary_for(range, summaries);
    if (summary == nullptr) {
      continue;
    }
    const bool is_of_frames = std::ranges::count(Measures::heading(), range.quantity) > 0;
    const std::vector<double> values =
        is_of_frames ? summary->series(range.quantity).values : MovieMeasures(*summary).values_of(range.quantity);
    const Scatter scatter = is_of_frames ? summary->scatter(range.quantity) : Scatter(values);
    if (std::isnan(scatter.mean) && !counts_absence(range.quantity)) {
      continue;
    }
    const double period = is_of_frames ? Measures::period_of(range.quantity) : 0;
    const std::vector<double> inside =
        transformed(values, [&](double value) { return is_inside(value, range, period) ? 1.0 : 0.0; });
    const double share = Scatter(inside).mean;
    score = {!is_enough(share)      ? kFails
             : range.is_lower_bound ? kNotExcluded
                                    : kPasses,
             scatter.mean, scatter.spread, share};
    if (is_of_frames) {
      inside_all.resize(inside.size(), 1);
      std::ranges::transform(inside_all, inside, inside_all.begin(), std::multiplies());
    }
  }
  verdict.joint_share = Scatter(inside_all).mean;
  const auto count = [&](Score::Outcome outcome) {
    return std::ranges::count(verdict.scores, outcome, &Score::outcome);
  };
  verdict.outcome = count(kFails) > 0 || (!inside_all.empty() && !is_enough(verdict.joint_share)) ? kFails
                    : count(kPasses) == std::ssize(verdict.scores)                                ? kPasses
                    : count(kNotMeasured) == std::ssize(verdict.scores)                           ? kNotMeasured
                                                                                                  : kNotExcluded;
  return verdict;
}

}  // namespace slowlight
