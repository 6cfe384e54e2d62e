#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace slowlight {

/// The value of one key: a word, or a list of words.
struct Setting {
  std::string key;
  std::vector<std::string> words;
  std::string origin;               ///< "file:line" or "--set"
  std::filesystem::path directory;  ///< against which its paths are resolved
};

/// A YAML file and its overrides as dotted keys. It collects faults, so that the user sees them all at once.
class Settings {
 public:
  /// The file is read unless its `yaml` is given.
  Settings(const std::filesystem::path& path, const std::optional<std::string>& yaml,
           const std::vector<std::string>& overrides);

  /// Gives the keys of `yaml` that are absent and were not removed.
  void add_defaults(const std::string& yaml);
  bool has(const std::string& key) const { return settings_.contains(key); }
  bool has_section(const std::string& key) const;
  /// The values of a key, as they stand. It does not become known by this.
  std::vector<std::string> words_of(const std::string& key) const;
  /// The names of the sections within a section, in the order of the file.
  std::vector<std::string> sections_in(const std::string& key) const;
  /// Of all keys.
  std::size_t value_count() const;
  /// Replaces the values of a key that is there.
  void choose(const std::string& key, const std::string& word) { settings_.at(key).words = {word}; }

  /// Null if the key is absent. Asking for a key is what makes it known.
  const Setting* find(const std::string& key);
  /// As `find`, but absence is a fault.
  const Setting* require(const std::string& key, std::string_view example);
  void add_fault(const Setting& setting, std::string_view problem);
  /// The members of a survey may use different keys. It is a fault only if none has used it.
  void add_fault_unless_used(const Setting& setting, std::string problem) {
    idle_keys_[setting.key] = std::move(problem);
  }
  void mark_as_used(const std::string& key) { used_keys_.insert(key); }
  /// Checks that depend on such a key are left out, since they would blame the wrong one.
  bool has_fault(const std::string& key) const { return faulty_keys_.contains(key); }
  /// Throws an InputError if any key is unknown or any fault was found.
  void finish();

 private:
  std::string closest_known_key(const std::string& key) const;

  std::filesystem::path path_;
  std::map<std::string, Setting> settings_;
  std::set<std::string> known_keys_, faulty_keys_, used_keys_;
  std::map<std::string, std::string> idle_keys_;
  std::vector<std::string> removed_keys_;
  std::vector<std::string> faults_;
};

}  // namespace slowlight
