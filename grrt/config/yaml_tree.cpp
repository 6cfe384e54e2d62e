#include "grrt/config/yaml_tree.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace slowlight {
namespace {

using YamlNode = YamlTree::Node;

/// The last key before a place in the text.
std::string_view key_before(std::string_view text, std::size_t place) {
  const std::size_t colon = text.rfind(':', place);
  text = text.substr(0, colon == std::string_view::npos ? 0 : colon);
  return trimmed(text.substr(text.find_last_of("\n{,") + 1));
}

/// yaml-cpp may scan a whole list before it hands over the first value, at 200 bytes each. So the punctuation is
/// counted first.
void require_short_lists(std::string_view text, const std::string& source) {
  constexpr std::string_view kSpaces(" \t\r\n\0", 5);  // the last for UTF-16
  std::size_t values = 0;
  std::size_t marks = 0;
  std::size_t quotes = 0;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const char letter = text[place];
    const bool is_dash =
        letter == '-' && place + 1 < text.size() && kSpaces.find(text[place + 1]) != std::string_view::npos;
    values += letter == ',' || is_dash ? 1 : 0;
    marks += std::string_view("[]{}:?&*!").find(letter) != std::string_view::npos ? 1 : 0;
    quotes += letter == '"' || letter == '\'' ? 1 : 0;
    if (std::max({values, marks, quotes / 2}) > kMostListedValues) {
      throw InputError(fmt::format(
          "{}:{}: at `{:.100}`, the config's lists pass the limit of 1000000 values, which is also that of frames. "
          "Shorten them, or split the run.",
          source, 1 + std::ranges::count(text.substr(0, place), '\n'), key_before(text, place)));
    }
  }
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::deque<YamlNode>& nodes) : nodes_(nodes) {}

  const YamlNode* root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(YamlNode::Kind::kNull, mark, anchor); }
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t anchor) override { attach(anchors_.at(anchor)); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add(YamlNode::Kind::kScalar, mark, anchor).text = value;
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(&add(YamlNode::Kind::kList, mark, anchor));
  }
  void OnSequenceEnd() override { open_.pop_back(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(&add(YamlNode::Kind::kMap, mark, anchor));
  }
  void OnMapEnd() override { open_.pop_back(); }

 private:
  YamlNode& add(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    nodes_.push_back({kind, mark.line + 1});
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = &nodes_.back();
    }
    attach(&nodes_.back());
    return nodes_.back();
  }

  void attach(const YamlNode* node) {
    if (open_.empty()) {
      root_ = node;
    } else {
      open_.back()->children.push_back(node);
    }
  }

  std::deque<YamlNode>& nodes_;
  std::vector<YamlNode*> open_;
  std::map<YAML::anchor_t, const YamlNode*> anchors_;
  const YamlNode* root_ = nullptr;
};

}  // namespace

YamlTree::YamlTree(const std::string& text, const std::string& source) {
  constexpr int kMostDocuments = 100;  // after a stray comma, yaml-cpp finds empty ones without end
  require_short_lists(text, source);
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (int count = 0; documents_.size() < 2; ++count) {
    TreeBuilder builder(nodes_);
    if (!parser.HandleNextDocument(builder)) {
      break;
    }
    if (count == kMostDocuments) {
      YAML::Mark mark;
      mark.line = builder.root()->line - 1;
      throw YAML::ParserException(mark, "stray punctuation");
    }
    if (builder.root()->kind != YamlNode::Kind::kNull) {
      documents_.push_back(builder.root());
    }
  }
}

}  // namespace slowlight
