#include "grrt/config/ipole/ipole_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace slowlight {
namespace {

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

std::string_view without_comment(std::string_view text) { return text.substr(0, text.find('#')); }

/// Of a number in Fortran's form, such as 160.d0. ipole stops reading before it.
std::optional<double> fortran_exponent(std::string_view text) {
  const auto number = leading_number(without_comment(text));
  const bool has_mark = number && (number->rest.starts_with('d') || number->rest.starts_with('D'));
  const auto exponent = has_mark ? leading_number(number->rest.substr(1)) : std::nullopt;
  return exponent && exponent->rest.empty() ? std::optional(exponent->value) : std::nullopt;
}

}  // namespace

IpoleOptions::IpoleOptions(const std::filesystem::path& path, std::span<const std::string> arguments) : path_(path) {
  read_file(path);
  read_arguments(arguments);
}

void IpoleOptions::read_file(const std::filesystem::path& path) {
  const std::string text = read_text(path, std::size_t{1} << 20);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  for (const std::string_view line :
       split(std::string_view(text).substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0), '\n')) {
    std::istringstream words{std::string(line)};
    Option option;
    if (!(words >> option.name) || option.name.starts_with('#')) {
      continue;
    }
    words >> option.text;
    if (const std::size_t equals = option.name.find('='); equals != std::string::npos) {
      option.text = equals + 1 < option.name.size() ? option.name.substr(equals + 1) : option.text;
      option.name.resize(equals);
      option.follows_equals = true;
    } else if (option.text.starts_with('=')) {
      option.text.erase(0, 1);
      if (option.text.empty()) {
        words >> option.text;
      }
      option.follows_equals = true;
    }
    set(option);
  }
}

void IpoleOptions::read_arguments(std::span<const std::string> arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::string& argument = arguments[index];
    const bool has_value = index + 1 < arguments.size() && !arguments[index + 1].starts_with("--");
    if (argument == "-unpol" || argument == "-quench") {
      set({argument == "-unpol" ? "only_unpolarized" : "quench_output", "1"});
    } else if (argument == "-par" && has_value) {
      read_file(arguments[++index]);
    } else if (!argument.starts_with("--") || argument.size() == 2) {
      throw InputError(
          fmt::format("cannot read `{:.100}`, which is no option of ipole's. Write it as --key=value.", argument));
    } else if (const std::size_t equals = argument.find('='); equals != std::string::npos) {
      set({argument.substr(2, equals - 2), argument.substr(equals + 1)});
    } else {
      set({argument.substr(2), has_value ? arguments[++index] : "1"});
    }
  }
}

void IpoleOptions::set(const Option& option) {
  const std::string& name = option.name;
  if (fortran_exponent(option.text).value_or(0) != 0) {
    warn(fmt::format("`{:.60} {:.60}` is read without its exponent, as in ipole. Write `e` for `d`.", name,
                     option.text));
  }
  const std::vector<std::string> meanings = name == "fov"            ? std::vector<std::string>{"fovx", "fovy"}
                                            : name == "fovx_dsource" ? std::vector<std::string>{"fovx"}
                                            : name == "fovy_dsource" ? std::vector<std::string>{"fovy"}
                                                                     : std::vector{name};
  for (const std::string& meaning : meanings) {
    if (option.follows_equals && options_.contains(meaning)) {
      warn(fmt::format("`{:.60} = {:.60}` was not carried over: ipole ignores a line with `=`.", name, option.text));
    } else {
      options_[meaning] = option;
    }
  }
}

bool IpoleOptions::has_any(std::initializer_list<const char*> names) const {
  return std::ranges::any_of(names, [&](const char* name) { return options_.contains(name); });
}

std::vector<std::string> IpoleOptions::remaining() const {
  std::vector<std::string> names;
  for (const auto& [name, option] : options_) {
    if (!option.is_taken) {
      names.push_back(name);
    }
  }
  return names;
}

const IpoleOptions::Option* IpoleOptions::take(const std::string& name) {
  const auto found = options_.find(name);
  if (found == options_.end()) {
    return nullptr;
  }
  Option& option = found->second;
  option.is_taken = true;
  if (option.follows_equals) {
    drop(name, "ipole ignores a line with `=`");
  }
  return option.follows_equals ? nullptr : &option;
}

/// ipole reads as much as makes a number. Digits after that are a slip, which it would take for another number.
std::optional<double> IpoleOptions::number_in(const Option& option) const {
  const auto number = leading_number(without_comment(option.text));
  if (number && number->rest.starts_with(',') && has_digit(number->rest)) {
    throw InputError(fmt::format("for '{}', `{}` is `{:.100}`, which is not a number. Write it with a decimal point.",
                                 path_.string(), option.name, option.text));
  }
  return number && (!has_digit(number->rest) || fortran_exponent(option.text)) ? std::optional(number->value)
                                                                               : std::nullopt;
}

std::string IpoleOptions::word(const std::string& name, const std::string& fallback) {
  const Option* option = take(name);
  return option != nullptr && !option->text.empty() ? option->text : fallback;
}

double IpoleOptions::number(const std::string& name, double fallback, double least, double most) {
  const Option* option = take(name);
  const std::optional<double> given = option != nullptr ? number_in(*option) : std::nullopt;
  const double value = std::clamp(given.value_or(fallback), least, most);
  if (option != nullptr && !given) {
    drop(name, fmt::format("it is not a number, so the default of {:g} stands; pass --{}=VALUE", value, option->name));
  } else if (given && value != *given) {
    drop(name, fmt::format("the nearest that is possible here is {:g}", value));
  }
  return value;
}

int IpoleOptions::integer(const std::string& name, int fallback) {
  const double value = number(name, fallback, -1e9, 1e9);
  const Option* option = take(name);
  if (option == nullptr || !number_in(*option)) {
    return fallback;
  }
  const auto digits = leading_number(std::string_view(option->text).substr(0, option->text.find_first_of(".eE")));
  const double whole = std::clamp(digits ? digits->value : fallback, -1e9, 1e9);
  if (whole != value) {
    drop(name, fmt::format("ipole reads only its first digits, which give {:g}", whole));
  }
  return static_cast<int>(whole);
}

std::optional<double> IpoleOptions::essential(const std::string& name, std::string_view setting) {
  const std::string remedy = fmt::format("pass --{}=VALUE, or add `{}` to the config", name, setting);
  const auto found = options_.find(name);
  if (found == options_.end()) {
    warn(fmt::format("`{}` is missing, and has no default: {}.", name, remedy));
    return std::nullopt;
  }
  found->second.is_taken = true;  // even after `=`, since without it ipole has no image to match
  const std::optional<double> value = number_in(found->second);
  if (!value) {
    drop(name, "it is not a number; " + remedy);
  }
  return value;
}

void IpoleOptions::expect(const std::string& name, double fallback, double wanted, std::string_view reason) {
  const double value = number(name, fallback);
  if (std::abs(value - wanted) <= 1e-6 * std::abs(wanted)) {
    return;
  }
  if (value == fallback) {
    warn(fmt::format("`{} {:g}`, which is ipole's default, was not carried over: {}.", name, value, reason));
  } else {
    drop(name, reason);
  }
}

void IpoleOptions::ignore(std::initializer_list<const char*> names) {
  std::ranges::for_each(names, [&](const char* name) { take(name); });
}

void IpoleOptions::drop(const std::string& name, std::string_view reason) {
  if (const auto found = options_.find(name); found != options_.end()) {
    Option& option = found->second;
    option.is_taken = true;
    warn(fmt::format("`{:.60} {:.60}` was not carried over: {}.", option.name, option.text, reason));
  }
}

void IpoleOptions::warn(std::string message) {
  // It goes into a comment of the config, which a line break would end.
  std::ranges::replace_if(message, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  if (std::ranges::count(warnings_, message) == 0) {
    warnings_.push_back(std::move(message));
  }
}

}  // namespace slowlight
