#include "codec/watch/simulation_names.hpp"

#include <cctype>

namespace slowlight {
namespace {

/// The name with `#` for each number, and for KHARMA's `final` and `now`. All that one job writes share it.
std::string pattern_of(const std::filesystem::path& dump) {
  std::string pattern;
  for (const unsigned char letter : dump.stem().string()) {
    if (std::isdigit(letter) == 0 || !pattern.ends_with('#')) {
      pattern += std::isdigit(letter) != 0 ? '#' : static_cast<char>(letter);
    }
  }
  for (const std::string_view word : {"final", "now"}) {
    if (pattern.ends_with(word)) {
      pattern.replace(pattern.size() - word.size(), word.size(), "#");
    }
  }
  return pattern;
}

/// As KHARMA and iharm name their dumps.
bool is_usual(const std::string& pattern) { return pattern.ends_with(".out#.#") || pattern == "dump_#"; }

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
  for (const DumpEntry& dump : listing.series.dumps) {
    const std::string pattern = pattern_of(dump.path);
    if (++counts[pattern] >= kSeveral || is_usual(pattern)) {
      newest = pattern;
    }
  }
  const std::size_t known = patterns_.size();
  for (const auto& [pattern, count] : counts) {
    if (pattern == newest || count >= kMany) {
      patterns_.insert(pattern);
    }
  }
  return patterns_.size() > known;
}

bool SimulationNames::has(const std::filesystem::path& dump) const { return patterns_.contains(pattern_of(dump)); }

}  // namespace slowlight
