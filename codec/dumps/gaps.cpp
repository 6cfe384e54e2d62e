#include "codec/dumps/gaps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "codec/io/text.hpp"

namespace slowlight {
namespace {

/// One missing state doubles an interval, and jitter stays well below that.
constexpr double kGapRatio = 1.7;
/// The intervals on each side whose median is the usual spacing.
constexpr std::size_t kNeighbours = 7;
/// So many like intervals in a row are a cadence of their own.
constexpr std::size_t kShortestCadence = 4;

/// The lower median, since long intervals may be gaps themselves.
double spacing_around(std::span<const double> intervals, std::size_t index) {
  std::vector<double> others;
  for (std::size_t at = index - std::min(index, kNeighbours); at < std::min(index + kNeighbours + 1, intervals.size());
       ++at) {
    if (at != index) {
      others.push_back(intervals[at]);
    }
  }
  std::ranges::sort(others);
  return others.empty() ? intervals[index] : others[(others.size() - 1) / 2];
}

bool is_in_a_cadence(std::span<const double> intervals, std::size_t index) {
  const auto is_as_long = [&](double other) { return kGapRatio * other >= intervals[index]; };
  for (std::size_t first = index - std::min(index, kShortestCadence - 1); first <= index; ++first) {
    if (first + kShortestCadence <= intervals.size() &&
        std::ranges::all_of(intervals.subspan(first, kShortestCadence), is_as_long)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Gap> find_gaps(std::span<const double> times_tg) {
  std::vector<double> intervals;
  for (std::size_t state = 1; state < times_tg.size(); ++state) {
    intervals.push_back(times_tg[state] - times_tg[state - 1]);
  }
  // A run's final dump may follow the one before it by a single step.
  if (intervals.size() > 1 && kGapRatio * intervals.back() < intervals[intervals.size() - 2]) {
    intervals.pop_back();
  }
  std::vector<Gap> gaps;
  for (std::size_t index = 0; index < intervals.size(); ++index) {
    if (intervals[index] > kGapRatio * spacing_around(intervals, index) && !is_in_a_cadence(intervals, index)) {
      gaps.push_back({times_tg[index], times_tg[index + 1]});
    }
  }
  return gaps;
}

void warn_of_gaps(std::span<const Gap> gaps, Reporter& reporter) {
  constexpr std::size_t kMostNamed = 8;
  std::vector<std::string> spans;
  for (const Gap& gap : gaps.first(std::min(gaps.size(), kMostNamed))) {
    spans.push_back(fmt::format("from t = {:.2f} to {:.2f} M", gap.from_tg, gap.to_tg));
  }
  if (!gaps.empty()) {
    reporter.warn(fmt::format("the states have {} well above their spacing: {}{}. Are dumps missing?",
                              counted(gaps.size(), "gap"), fmt::join(spans, ", "),
                              gaps.size() > kMostNamed ? ", and more" : ""));
  }
}

}  // namespace slowlight
