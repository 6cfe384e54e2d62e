#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace slowlight {

/// The options of one run of ipole, read as it reads them. What is asked for is taken out, so that what remains was
/// not carried over.
class IpoleOptions {
 public:
  IpoleOptions(const std::filesystem::path& path, std::span<const std::string> arguments);

  const std::filesystem::path& path() const { return path_; }
  bool has_any(std::initializer_list<const char*> names) const;
  std::vector<std::string> remaining() const;

  std::string word(const std::string& name, const std::string& fallback);
  /// A value that is no number gives the fallback, and one out of range the nearest, each with a warning.
  double number(const std::string& name, double fallback, double least = -1e300, double most = 1e300);
  int integer(const std::string& name, int fallback);
  /// For an option without a default. Nothing, and a warning, if it is absent or no number.
  std::optional<double> essential(const std::string& name, std::string_view setting);
  /// Warns, unless the option is `wanted`, which it may also be by its default.
  void expect(const std::string& name, double fallback, double wanted, std::string_view reason);
  void ignore(std::initializer_list<const char*> names);

  /// Says that the option, as it was given, was not carried over.
  void drop(const std::string& name, std::string_view reason);
  void warn(std::string message);
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Option {
    std::string name, text;  ///< as they were written
    bool follows_equals = false, is_taken = false;
  };

  void read_file(const std::filesystem::path& path);
  void read_arguments(std::span<const std::string> arguments);
  void set(const Option& option);
  /// Null if there is no such option, or if ipole would pass over it.
  const Option* take(const std::string& name);
  std::optional<double> number_in(const Option& option) const;

  std::filesystem::path path_;
  std::map<std::string, Option> options_;
  std::vector<std::string> warnings_;
};

}  // namespace slowlight
