#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace slowlight {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

struct LeadingNumber {
  double value;
  std::string_view rest;  ///< trimmed
};

/// The finite number with which the text begins.
std::optional<LeadingNumber> leading_number(std::string_view text);

/// The letters, digits, points and signs of the text, with `_` for runs of anything else but spaces.
std::string file_name_from(std::string_view text);

/// Such as "1 frame" and "2 frames".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace slowlight
