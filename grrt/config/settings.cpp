#include "grrt/config/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/ranges.hpp"
#include "base/text.hpp"
#include "grrt/config/yaml_tree.hpp"

namespace slowlight {
namespace {

using YamlNode = YamlTree::Node;

constexpr std::size_t kMostConfigBytes = std::size_t{32} << 20;
constexpr std::size_t kMostKeys = 1000;
constexpr std::size_t kMostFaults = 1000;
constexpr std::ptrdiff_t kDeepestNesting = 4;
constexpr std::string_view kExpectedForm =
    "Write each setting as `key: value`, with a space after the colon, and indent with spaces.";

struct Flattener {
  std::map<std::string, Setting>& settings;
  std::vector<std::string>& faults;
  std::string source;  ///< a file, or empty for the command line
  std::filesystem::path directory;
  std::map<std::string, int> first_lines = {};
  std::size_t word_count = 0, word_bytes = 0;

  std::string origin(int line) const { return source.empty() ? "--set" : fmt::format("{}:{}", source, line); }

  /// Aliases can make much of a short text.
  std::string counted_word(std::string word, int line) {
    word_bytes += word.size();
    if (++word_count > kMostListedValues || word_bytes > kMostConfigBytes) {
      throw InputError(fmt::format("{}: the config's values pass the limit of 1000000, or of {}. Shorten its lists.",
                                   origin(line), format_bytes(kMostConfigBytes)));
    }
    return word;
  }

  static std::string word_of(const YamlNode& item) {
    const auto is_scalar = [](const YamlNode* node) { return node->kind == YamlNode::Kind::kScalar; };
    const bool is_pair = item.kind == YamlNode::Kind::kList && item.children.size() == 2 &&
                         std::ranges::all_of(item.children, is_scalar);
    return is_scalar(&item) ? item.text
           : is_pair        ? fmt::format("[{}, {}]", item.children[0]->text, item.children[1]->text)
                            : "(not a plain value)";
  }

  // NOLINTNEXTLINE(misc-no-recursion): bounded by kDeepestNesting
  void add(const std::string& key, const YamlNode& node, int line) {
    if (first_lines.size() > kMostKeys || std::ranges::count(key, '.') > kDeepestNesting) {
      throw InputError(fmt::format("{}: a config may have {} keys, nested {} deep. Is this the right file?",
                                   origin(line), kMostKeys, kDeepestNesting));
    }
    if (const auto [first, is_new] = first_lines.try_emplace(key, line); !is_new) {
      faults.push_back(
          fmt::format("{}: `{}` was already given on line {}. Keep one of them.", origin(line), key, first->second));
    } else if (node.kind == YamlNode::Kind::kMap) {
      for (std::size_t child = 0; child + 1 < node.children.size(); child += 2) {
        const YamlNode& name = *node.children[child];
        add(counted_word((key.empty() ? "" : key + ".") + name.text, name.line), *node.children[child + 1], name.line);
      }
    } else {
      Setting& setting = settings[key] = {key, {}, origin(line), directory};
      if (node.kind == YamlNode::Kind::kScalar) {
        setting.words.push_back(counted_word(node.text, line));
      }
      for (const YamlNode* item : node.children) {
        setting.words.push_back(counted_word(word_of(*item), line));
      }
    }
  }

  void add_file(const std::string& text) {
    const auto reject = [&](int line, std::string_view problem) {
      std::string_view shown = text;
      for (int passed = 1; passed < line && shown.find('\n') != std::string_view::npos; ++passed) {
        shown.remove_prefix(shown.find('\n') + 1);
      }
      return InputError(fmt::format("{}: {}, at or just before `{:.100}`. {}", origin(line), problem,
                                    trimmed(shown.substr(0, shown.find('\n'))), kExpectedForm));
    };
    try {
      const YamlTree tree(text, source);
      const std::vector<const YamlNode*>& documents = tree.documents();
      if (documents.size() > 1) {
        throw reject(documents[1]->line, "a config is one YAML document, but a second begins");
      }
      if (documents.empty() || documents[0]->kind != YamlNode::Kind::kMap) {
        throw reject(documents.empty() ? 1 : documents[0]->line, "this is not a list of settings");
      }
      add("", *documents[0], 0);
    } catch (const YAML::Exception& error) {
      throw reject(error.mark.line + 1, "this is not valid YAML (" + error.msg + ")");
    }
  }
};

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a.substr(0, 100)) {
    std::size_t diagonal = row[0]++;
    for (std::size_t n = 1; n <= b.size(); ++n) {
      diagonal = std::exchange(row[n], std::min({row[n] + 1, row[n - 1] + 1, diagonal + (letter == b[n - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string_view last_part(std::string_view key) { return key.substr(key.rfind('.') + 1); }

}  // namespace

Settings::Settings(const std::filesystem::path& path, const std::optional<std::string>& yaml,
                   const std::vector<std::string>& overrides)
    : path_(path) {
  Flattener{settings_, faults_, path.string(), std::filesystem::absolute(path).parent_path()}.add_file(
      yaml ? *yaml : read_text(path, kMostConfigBytes));
  for (const std::string& text : overrides) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw InputError(fmt::format("`--set {}` has no value. Write it as --set key.path=value.", text));
    }
    const std::string key(trimmed(std::string_view(text).substr(0, equals)));
    const std::string value(trimmed(std::string_view(text).substr(equals + 1)));
    std::erase_if(settings_,
                  [&](const auto& entry) { return entry.first == key || entry.first.starts_with(key + "."); });
    try {
      // Only brackets and quotes are YAML here, so that a path with '#' or ': ' stays whole.
      const bool structured = !value.empty() && std::string_view("[{\"'").find(value[0]) != std::string_view::npos;
      Flattener flattener{settings_, faults_, "", std::filesystem::current_path()};
      if (structured) {
        flattener.add(key, *YamlTree(value, "--set " + key).documents().at(0), 0);
      } else if (!value.empty() && value != "null") {
        flattener.add(key, {YamlNode::Kind::kScalar, 0, value}, 0);
      } else {
        removed_keys_.push_back(key);
      }
    } catch (const YAML::Exception& error) {
      throw InputError(
          fmt::format("the value of `--set {:.200}` is not valid YAML ({}). Check its brackets.", text, error.msg));
    }
  }
}

void Settings::add_defaults(const std::string& yaml) {
  std::map<std::string, Setting> defaults;
  Flattener{defaults, faults_, "the preset", {}}.add_file(yaml);
  std::erase_if(defaults, [&](const auto& entry) {
    return std::ranges::count(removed_keys_, entry.first) > 0 || has_section(entry.first);
  });
  settings_.merge(defaults);
}

bool Settings::has_section(const std::string& key) const {
  const auto next = settings_.lower_bound(key + ".");
  return next != settings_.end() && next->first.starts_with(key + ".");
}

std::vector<std::string> Settings::words_of(const std::string& key) const {
  return has(key) ? settings_.at(key).words : std::vector<std::string>();
}

std::vector<std::string> Settings::sections_in(const std::string& key) const {
  std::map<std::string, double> lines;
  for (const auto& [name, setting] : settings_) {
    if (const std::size_t last = name.rfind('.'); name.starts_with(key + ".") && last > key.size()) {
      const auto line = leading_number(std::string_view(setting.origin).substr(setting.origin.rfind(':') + 1));
      lines.emplace(name.substr(key.size() + 1, last - key.size() - 1), line ? line->value : 0);
    }
  }
  std::vector<std::string> names = transformed(lines, [](const auto& entry) { return entry.first; });
  std::ranges::stable_sort(names, {}, [&](const std::string& name) { return lines.at(name); });
  return names;
}

std::size_t Settings::value_count() const {
  std::size_t count = 0;
  std::ranges::for_each(settings_, [&](const auto& entry) { count += entry.second.words.size(); });
  return count;
}

const Setting* Settings::find(const std::string& key) {
  known_keys_.insert(key);
  const auto found = settings_.find(key);
  if (found == settings_.end()) {
    return nullptr;
  }
  if (found->second.words.empty()) {
    add_fault(found->second, "has no value. Write it as `key: value`, or remove the line.");
    return nullptr;
  }
  return &found->second;
}

const Setting* Settings::require(const std::string& key, std::string_view example) {
  // A preset or a source that is not understood might have made the key needless.
  if (!settings_.contains(key) && !has_fault("preset") && !has_fault("source.model") &&
      faulty_keys_.insert(key).second) {
    faults_.push_back(
        fmt::format("{}: `{}` is missing. Add it, as in `{}: {}`.", path_.string(), key, last_part(key), example));
  }
  return find(key);
}

void Settings::add_fault(const Setting& setting, std::string_view problem) {
  // The members of a survey repeat each other's faults, and a long list may have one in every value.
  if (faulty_keys_.insert(setting.key).second || faults_.size() < kMostFaults) {
    std::string fault = fmt::format("{}: `{}` {}", setting.origin, setting.key, problem);
    if (std::ranges::find(faults_, fault) == faults_.end()) {
      faults_.push_back(std::move(fault));
    }
  }
}

std::string Settings::closest_known_key(const std::string& key) const {
  static const std::map<std::string_view, std::string> ipole_names{{"thetacam", "camera.inclination"},
                                                                   {"phicam", "camera.azimuth"},
                                                                   {"rotcam", "camera.position_angle"},
                                                                   {"rcam", "camera.radius"},
                                                                   {"nx", "camera.pixels"},
                                                                   {"ny", "camera.pixels"},
                                                                   {"freqcgs", "frequencies"},
                                                                   {"mbh", "black_hole.mass"},
                                                                   {"dsource", "black_hole.distance"},
                                                                   {"m_unit", "plasma.mass_unit"},
                                                                   {"trat_large", "plasma.r_high"},
                                                                   {"trat_small", "plasma.r_low"},
                                                                   {"rmax_geo", "plasma.r_max"},
                                                                   {"dump", "input"},
                                                                   {"outfile", "output"}};
  const std::string lower = lower_case(key);
  if (const auto found = ipole_names.find(last_part(lower)); found != ipole_names.end()) {
    return found->second;
  }
  return std::ranges::min(known_keys_, {}, [&](const std::string& known) {
    return std::min(2 * edit_distance(lower, known), 3 * edit_distance(last_part(lower), last_part(known)) + 1);
  });
}

void Settings::finish() {
  for (const auto& [key, problem] : idle_keys_) {
    if (!used_keys_.contains(key)) {
      add_fault(settings_.at(key), problem);
    }
  }
  const auto first_in_section = [&](const std::string& key) {
    const auto next = known_keys_.lower_bound(key + ".");
    return next != known_keys_.end() && next->starts_with(key + ".") ? *next : "";
  };
  for (const std::string& key : removed_keys_) {
    if (!known_keys_.contains(key) && first_in_section(key).empty()) {
      settings_[key] = {key, {}, "--set", {}};
    }
  }
  std::vector<std::string> faults;
  for (const auto& [key, setting] : settings_) {
    if (known_keys_.contains(key) || (key.starts_with("source.") && has_fault("source.model"))) {
      continue;
    }
    if (const std::string member = first_in_section(key); !member.empty()) {
      faults.push_back(fmt::format("{}: `{}` is a section, with keys such as `{}`, but has `{:.100}`. {}",
                                   setting.origin, key, last_part(member),
                                   fmt::format("{}", fmt::join(setting.words, ", ")), kExpectedForm));
    } else if (key.find_first_of(":=") != std::string::npos) {
      faults.push_back(fmt::format("{}: cannot read `{:.100}`. {}", setting.origin, last_part(key), kExpectedForm));
    } else if (setting.words.empty() && leading_number(last_part(key))) {
      faults.push_back(
          fmt::format("{}: stray `{:.100}` after a comma. Write numbers with a decimal point and no commas.",
                      setting.origin, last_part(key)));
    } else {
      faults.push_back(
          fmt::format("{}: unknown key `{:.100}`. Did you mean `{}`?", setting.origin, key, closest_known_key(key)));
    }
  }
  faults.insert(faults.end(), faults_.begin(), faults_.end());
  if (faults.size() == 1) {
    throw InputError(faults[0]);
  }
  if (!faults.empty()) {
    const std::size_t count = faults.size();
    faults.resize(std::min<std::size_t>(count, 30));
    throw InputError(fmt::format("the config has {}{} problems:\n  {}", faults_.size() < kMostFaults ? "" : "at least ",
                                 count, fmt::join(faults, "\n  ")));
  }
}

}  // namespace slowlight
