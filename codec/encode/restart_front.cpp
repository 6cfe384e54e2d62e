#include "codec/encode/restart_front.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/decode/restore.hpp"

namespace slowlight {
namespace {

/// Each restart leaves one place where dates run backwards. Many more come from a copy in no order.
constexpr std::size_t kMostRestarts = 4;
/// A step between histories is this many times the change that the flow makes in the same time.
constexpr double kJumpRatio = 4;
/// Or this many times the change over a span that includes it.
constexpr double kDetourRatio = 1.5;
/// Another history differs in most cells, and a dump that was edited or mended in few.
constexpr double kMedian = 0.5;

struct TimedSample {
  double time_tg;
  StateSample sample;
};

/// Whether the step from dump `index` to the next is, in some primitive, far larger than one between two other states
/// around it.
bool is_jump(std::span<const DumpEntry> dumps, std::size_t index, const Archive& archive) {
  const Manifest& manifest = archive.manifest();
  std::vector<TimedSample> states;
  if (index == 0 && !manifest.times_tg.empty()) {
    Device host;
    const int last = manifest.anchor_states.back();
    states.push_back({manifest.times_tg.back(), StateSample(restore_states(archive, {last, last}, host)[0].values)});
  }
  for (std::size_t at = index > 0 ? index - 1 : 0; at < std::min(index + 3, dumps.size()); ++at) {
    states.push_back({dumps[at].time_tg, StateSample(dumps[at], manifest.simulation)});
  }
  const std::size_t newer = states[0].time_tg < dumps[index].time_tg ? 1 : 0;
  const auto step = states[newer].sample.distances_to(states[newer + 1].sample, kMedian);
  const double interval_tg = dumps[index + 1].time_tg - dumps[index].time_tg;
  for (std::size_t a = 0; a < states.size(); ++a) {
    for (std::size_t b = a + 1; b < states.size(); ++b) {
      const double stretch = std::max(1.0, interval_tg / (states[b].time_tg - states[a].time_tg));
      const double ratio = a <= newer && b > newer ? kDetourRatio : kJumpRatio * stretch;
      const auto is_usual = [&](double size, double flow) { return size <= ratio * flow + StateSample::kRounding; };
      if (!std::ranges::equal(step, states[a].sample.distances_to(states[b].sample, kMedian), is_usual)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::optional<std::size_t> RestartFront::find(std::span<const DumpEntry> dumps, const Archive& archive) {
  std::vector<std::size_t> backwards;
  for (std::size_t index = 0; index + 1 < dumps.size(); ++index) {
    if (dumps[index].stamp.modified_ns > dumps[index + 1].stamp.modified_ns) {
      backwards.push_back(index);
    }
  }
  for (const std::size_t index : backwards.size() <= kMostRestarts ? backwards : std::vector<std::size_t>()) {
    const FileStamp& newer = dumps[index].stamp;
    const FileStamp& older = dumps[index + 1].stamp;
    const Pair pair{{{newer.inode, newer.modified_ns}, {older.inode, older.modified_ns}}};
    if (!is_jump_.contains(pair)) {
      is_jump_.emplace(pair, is_jump(dumps, index, archive));
    }
    if (is_jump_.at(pair)) {
      return index;
    }
  }
  return std::nullopt;
}

std::string RestartFront::explain(const DumpEntry& newer, const DumpEntry& older) {
  return fmt::format(
      "'{}' is older than '{}' before it, and its fluid does not continue that one's, as when a restart has rewritten "
      "some dumps and not yet the rest. Let it go on, or move the old ones away. If they are of one history, `touch` "
      "the dumps from that one on.",
      older.path.string(), newer.path.string());
}

}  // namespace slowlight
