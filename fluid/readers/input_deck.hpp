#pragma once

#include <map>
#include <optional>
#include <string>

namespace slowlight {

/// The parameters that KHARMA and AthenaK embed in a dump, keyed "block/name". Faults are FileFaults.
class InputDeck {
 public:
  explicit InputDeck(std::string_view text);

  void set(const std::string& key, std::string value) { values_[key] = std::move(value); }
  bool has(const std::string& key) const { return values_.contains(key); }
  const auto& entries() const { return values_; }
  std::string word(const std::string& key, const std::string& fallback) const;
  double number(const std::string& key, std::optional<double> fallback = std::nullopt) const;
  bool flag(const std::string& key) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace slowlight
