#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace slowlight {

/// The most values that a config's lists may have together. It leaves room beside a full list of frames.
inline constexpr std::size_t kMostListedValues = 1'010'000;

/// Parsed YAML, in a tenth of the memory that yaml-cpp's own nodes take. An alias shares its anchor's node.
class YamlTree {
 public:
  struct Node {
    enum class Kind : std::uint8_t { kNull, kScalar, kList, kMap };

    Kind kind;
    int line;  ///< from 1
    std::string text = {};
    std::vector<const Node*> children = {};  ///< in a map, each key and then its value
  };

  /// Throws a YAML::Exception for bad syntax, and an InputError that names `source` for lists that are too long.
  YamlTree(const std::string& text, const std::string& source);
  YamlTree(const YamlTree&) = delete;
  YamlTree& operator=(const YamlTree&) = delete;

  /// The first two that are not empty.
  const std::vector<const Node*>& documents() const { return documents_; }

 private:
  std::deque<Node> nodes_;
  std::vector<const Node*> documents_;
};

}  // namespace slowlight
