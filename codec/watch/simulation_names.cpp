#include "codec/watch/simulation_names.hpp"

namespace slowlight {
namespace {

std::string pattern_of(const std::filesystem::path& dump) { return DumpName(dump).pattern; }

/// As KHARMA, Athena++, iharm and AthenaK name their dumps.
bool is_usual(const std::string& pattern) {
  return pattern.ends_with(".out#.#") || pattern == "dump_#" || pattern.ends_with("mhd_w_bcc.#") ||
         pattern.ends_with(".mhd_w.#");
}

}  // namespace

bool SimulationNames::learn(const DumpScanner::Listing& listing) {
  constexpr int kSeveral = 3;
  constexpr int kMany = 10;
  std::map<std::string, int> counts;
  std::string newest;
  for (const DumpEntry& dump : listing.earlier) {
    const std::string pattern = pattern_of(dump.path);
    ++counts[pattern];
    if (dump.time_tg == listing.earlier_until_tg && newest.empty() &&
        (is_usual(pattern) || counts[pattern] >= kSeveral)) {
      newest = pattern;
    }
  }
  std::map<std::string, int> waiting_counts;
  for (const DumpEntry& dump : listing.series.dumps) {
    const std::string pattern = pattern_of(dump.path);
    ++waiting_counts[pattern];
    if (++counts[pattern] >= kSeveral || is_usual(pattern)) {
      newest = pattern;
    }
  }
  const std::size_t known = patterns_.size();
  for (const auto& [pattern, count] : counts) {
    const bool is_most =
        waiting_counts[pattern] >= kSeveral && 2 * waiting_counts[pattern] > std::ssize(listing.series.dumps);
    if (pattern == newest || is_most || count >= kMany) {
      patterns_.insert(pattern);
    }
  }
  return patterns_.size() > known;
}

bool SimulationNames::has(const std::filesystem::path& dump) const { return patterns_.contains(pattern_of(dump)); }

}  // namespace slowlight
