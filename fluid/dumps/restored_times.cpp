#include "fluid/dumps/restored_times.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/ranges.hpp"

namespace slowlight {
namespace {

/// With room for the errors of the arithmetic here, and of the run's own sum of its steps.
double slack_of(const StepClock& clock) { return clock.rounding_tg + 1e-10 * std::abs(clock.printed_tg); }

/// The times at cycle zero of the lines of one slope that pass all the clocks so far.
struct Offsets {
  double low = -std::numeric_limits<double>::infinity(), high = std::numeric_limits<double>::infinity();

  Offsets passing(const StepClock& clock, double slope) const {
    const double offset = clock.printed_tg - slope * static_cast<double>(clock.cycle);
    return {std::max(low, offset - slack_of(clock)), std::min(high, offset + slack_of(clock))};
  }
  double room() const { return high - low; }
  /// A run begins at zero, and stays on that line until a job's last step is shortened.
  double likeliest() const { return low <= 0 && high >= 0 ? 0 : (low + high) / 2; }
};

double room_at(std::span<const StepClock> clocks, double slope) {
  Offsets offsets;
  std::ranges::for_each(clocks, [&](const StepClock& clock) { offsets = offsets.passing(clock, slope); });
  return offsets.room();
}

/// The deck's step if it is about right. Otherwise it is the slope with the most room, which is concave in the slope.
double find_slope(std::span<const StepClock> clocks) {
  const auto cycles = static_cast<double>(clocks.back().cycle - clocks.front().cycle);
  const double span_tg = clocks.back().printed_tg - clocks.front().printed_tg;
  const double doubt_tg = 2 * (slack_of(clocks.front()) + slack_of(clocks.back()));
  const double step_tg = clocks.back().step_tg;
  // Each restart loses up to one step.
  if (cycles == 0 || (step_tg > 0 && std::abs(step_tg * cycles - span_tg) <= 0.02 * span_tg + doubt_tg)) {
    return step_tg;
  }
  double low = (span_tg - doubt_tg) / cycles;
  double high = (span_tg + doubt_tg) / cycles;
  for (int cut = 0; cut < 80; ++cut) {
    const double third = (high - low) / 3;
    if (room_at(clocks, low + third) < room_at(clocks, high - third)) {
      low += third;
    } else {
      high -= third;
    }
  }
  return low;
}

/// Nothing if the line from that earlier time misses the clock by more than a restart explains.
std::optional<double> continued_time(const CycleTimes::value_type& earlier, const StepClock& clock, double slope) {
  const double interval_tg = slope * static_cast<double>(clock.cycle - earlier.first);
  const double continued = earlier.second + interval_tg;
  // Dense dumps need the wider band to stay evenly spaced.
  const bool is_dense = interval_tg < 32 * clock.rounding_tg;
  const double reach = (is_dense ? 2 : 1) * slack_of(clock);
  const double nearest = std::clamp(continued, clock.printed_tg - reach, clock.printed_tg + reach);
  return std::abs(nearest - continued) <= (is_dense ? slope : 0) ? std::optional(nearest) : std::nullopt;
}

/// For clocks of one step, in the order of their cycles. Adds their times to `times` and to `known`.
void add_times_on_lines(std::span<const StepClock> clocks, CycleTimes& known, std::vector<double>& times) {
  constexpr std::size_t kMostFitted = 32;  // later dumps continue the line, and so do not move the earlier ones
  std::vector<StepClock> all(clocks.begin(), clocks.end());
  for (const auto& [cycle, time_tg] : clocks[0].step_tg > 0 ? CycleTimes() : known) {
    all.push_back({time_tg, cycle, clocks[0].rounding_tg, 0});
  }
  std::ranges::stable_sort(all, {}, &StepClock::cycle);
  const double slope = find_slope(all);
  std::size_t next = 0;
  const auto add = [&](double time_tg) { known.emplace(clocks[next++].cycle, times.emplace_back(time_tg)); };
  while (next < clocks.size()) {
    if (const auto after = known.upper_bound(clocks[next].cycle); after != known.begin()) {
      if (const std::optional<double> time_tg = continued_time(*std::prev(after), clocks[next], slope)) {
        add(*time_tg);
        continue;
      }
    }
    Offsets offsets = Offsets().passing(clocks[next], slope);
    std::size_t end = next + 1;
    for (; end < std::min(clocks.size(), next + kMostFitted) && offsets.passing(clocks[end], slope).room() >= 0;
         ++end) {
      offsets = offsets.passing(clocks[end], slope);
    }
    while (next < end) {
      add(offsets.likeliest() + slope * static_cast<double>(clocks[next].cycle));
    }
  }
}

std::vector<double> times_on_lines(std::span<const StepClock> clocks, CycleTimes known) {
  std::vector<double> times;
  while (times.size() < clocks.size()) {
    const auto rest = clocks.subspan(times.size());
    const auto end = std::ranges::find_if(rest, [&](const StepClock& each) { return each.step_tg != rest[0].step_tg; });
    add_times_on_lines({rest.begin(), end}, known, times);
  }
  return times;
}

}  // namespace

std::optional<double> settled_time(const StepClock& clock, const CycleTimes& settled) {
  const auto [first, end] = settled.equal_range(clock.cycle);
  const auto distance = [&](const auto& entry) { return std::abs(entry.second - clock.printed_tg); };
  const auto nearest = std::ranges::min_element(first, end, {}, distance);
  return clock.rounding_tg > 0 && nearest != end && distance(*nearest) <= 2 * slack_of(clock)
             ? std::optional(nearest->second)
             : std::nullopt;
}

std::vector<double> restored_times(std::span<const StepClock> clocks, const CycleTimes& settled) {
  std::vector<double> times = transformed(
      clocks, [&](const StepClock& clock) { return settled_time(clock, settled).value_or(clock.printed_tg); });
  std::vector<std::size_t> open(clocks.size());
  std::iota(open.begin(), open.end(), 0);
  std::erase_if(open, [&](std::size_t at) { return settled_time(clocks[at], settled).has_value(); });
  std::ranges::stable_sort(open, {}, [&](std::size_t at) { return clocks[at].cycle; });
  if (open.empty()) {
    return times;
  }
  const std::vector<StepClock> sorted = transformed(open, [&](std::size_t at) { return clocks[at]; });
  const std::vector<double> on_lines = times_on_lines(sorted, settled);
  for (std::size_t index = 0; index < open.size(); ++index) {
    const StepClock& clock = sorted[index];
    // A time that was printed well enough stays as the user knows it.
    if (clock.rounding_tg > 0 &&
        std::abs(on_lines[index] - clock.printed_tg) > 1e-4 * clock.rounding_tg + slack_of({clock.printed_tg})) {
      times[open[index]] = on_lines[index];
    }
    // Two lines must not overlap.
    if (index > 0 && clock.cycle > sorted[index - 1].cycle && clock.printed_tg >= sorted[index - 1].printed_tg &&
        times[open[index]] <= times[open[index - 1]]) {
      times[open[index]] = times[open[index - 1]] + clock.rounding_tg / 16;
    }
  }
  return times;
}

}  // namespace slowlight
