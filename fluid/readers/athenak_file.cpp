#include "fluid/readers/athenak_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "base/text.hpp"
#include "fluid/grid/block_mesh.hpp"

namespace slowlight {
namespace {

constexpr std::size_t kMostPreheaderBytes = 1 << 15;
constexpr double kMostDeckBytes = 1 << 24;
constexpr double kMostVariables = 1024;

class Lines {
 public:
  explicit Lines(std::string_view text) : text_(text) {}

  std::size_t position() const { return position_; }
  std::string_view next() {
    const std::size_t end = text_.find('\n', position_);
    if (end == std::string_view::npos) {
      throw FileFault(text_.size() < kMostPreheaderBytes ? "the truncated file ends within its header"
                                                         : "its header has no end");
    }
    const std::size_t begin = std::exchange(position_, end + 1);
    return trimmed(text_.substr(begin, end - begin));
  }
  void add_next_to(std::map<std::string_view, std::string_view>& items) {
    const std::string_view line = next();
    const std::size_t equals = std::min(line.find('='), line.size());
    items[line.substr(0, equals)] = trimmed(line.substr(std::min(equals + 1, line.size())));
  }

 private:
  std::string_view text_;
  std::size_t position_ = 0;
};

int significant_digits(std::string_view number) {
  const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
  const std::string_view digits = mantissa.substr(std::min(mantissa.find_first_of("123456789"), mantissa.size()));
  return static_cast<int>(std::ranges::count_if(digits, [](char letter) { return letter != '.'; }));
}

}  // namespace

Index3 BlockHead::stored_size() const {
  Index3 size{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t count = std::int64_t{range[2 * axis + 1]} - range[2 * axis] + 1;
    size[axis] = range[2 * axis] >= 0 && count > 0 && count <= 1 << 16 ? static_cast<int>(count) : 0;
  }
  return size;
}

std::size_t AthenakFile::parse_preheader(std::string_view start) {
  Lines lines(start);
  if (const std::string_view first = lines.next(); first != std::string(kAthenakSignature) + "1.1") {
    throw FileFault("it is not in version 1.1 of AthenaK's binary format",
                    "Write it again with an AthenaK of 2023 or later.");
  }
  std::map<std::string_view, std::string_view> items;
  const auto number = [&](std::string_view key, double least, double most, bool is_whole = true) {
    const auto parsed = leading_number(items[key]);
    if (!parsed || !parsed->rest.empty() || parsed->value < least || parsed->value > most ||
        (is_whole && parsed->value != std::floor(parsed->value))) {
      throw FileFault(fmt::format("its header lacks a possible `{}`", key));
    }
    return parsed->value;
  };
  lines.add_next_to(items);
  for (auto left = static_cast<int>(number("size of preheader", 1, 100)); left > 0; --left) {
    lines.add_next_to(items);
  }
  const std::string_view names = lines.next();
  for (const std::string_view name : split(names.substr(names.find(':') + 1), ' ')) {
    if (!name.empty()) {
      variables_.emplace_back(name);
    }
  }
  const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (!names.starts_with("variables:") || !std::ranges::all_of(names, is_printable) ||
      variables_.size() != static_cast<std::size_t>(number("number of variables", 1, kMostVariables)) ||
      std::set(variables_.begin(), variables_.end()).size() != variables_.size()) {
    throw FileFault("its header does not name each of its variables once");
  }
  lines.add_next_to(items);
  time_tg_ = number("time", -1e300, 1e300, false);
  time_digits_ = significant_digits(items["time"]);
  cycle_ = static_cast<std::int64_t>(number("cycle", 0, 1e15));
  coarsening_ = items.contains("coarsening factor") ? static_cast<int>(number("coarsening factor", 1, 1 << 16)) : 1;
  location_bytes_ = static_cast<std::size_t>(number("size of location", 4, 8));
  value_bytes_ = static_cast<std::size_t>(number("size of variable", 4, 8));
  if (location_bytes_ % 4 != 0 || value_bytes_ % 4 != 0) {
    throw FileFault("its numbers have neither 4 bytes nor 8");
  }
  deck_begin_ = lines.position();
  return deck_begin_ + static_cast<std::size_t>(number("header offset", 0, kMostDeckBytes));
}

AthenakFile::AthenakFile(const std::filesystem::path& path) : path_(path) {
  const OpenFile file(path, O_RDONLY);
  const std::size_t size = file.size();
  Bytes bytes(std::min(size, kMostPreheaderBytes));
  file.read(0, bytes);
  const std::size_t length = parse_preheader(text_of(bytes));
  if (length > size || (length < size && size - length < head_bytes())) {
    throw FileFault("the truncated file ends before the values of its first block");
  }
  bytes.resize(length);
  file.read(0, bytes);
  text_ = text_of(bytes);
  heads_.resize(length < size ? head_bytes() : 0);
  file.read(length, heads_);
}

AthenakFile::AthenakFile(Piece text, Piece heads) : text_(text_of(text)), heads_(heads.begin(), heads.end()) {
  if (parse_preheader(std::string_view(text_).substr(0, kMostPreheaderBytes)) != text_.size() ||
      heads_.size() % head_bytes() != 0) {
    throw FileFault("its header is not as long as it says");
  }
}

void AthenakFile::read_heads() {
  if (path_.empty() || heads_.empty()) {
    return;
  }
  const OpenFile file(path_, O_RDONLY);
  const std::size_t body = file.size() - std::min(file.size(), text_.size());
  const std::size_t record = record_bytes();
  if (body % record != 0 || body == 0) {
    throw FileFault(fmt::format("the truncated file ends {} bytes into a block of {}", body % record, record));
  }
  if (body / record > kMostBlocks) {
    throw FileFault(fmt::format("its {} blocks are beyond the limit of 2^20", body / record));
  }
  heads_.resize(body / record * head_bytes());
  for (std::size_t block = 1; block < block_count(); ++block) {
    file.read(text_.size() + block * record, std::span(heads_).subspan(block * head_bytes(), head_bytes()));
  }
}

BlockHead AthenakFile::head(std::size_t block) const {
  constexpr std::size_t kWholeBytes = offsetof(BlockHead, bounds);
  const Piece bytes = raw_head(block);
  BlockHead result{};
  std::memcpy(&result, bytes.data(), location_bytes_ == sizeof(double) ? sizeof(result) : kWholeBytes);
  if (location_bytes_ == sizeof(float)) {
    std::array<float, 6> bounds{};
    std::memcpy(bounds.data(), &bytes[kWholeBytes], sizeof(bounds));
    std::ranges::copy(bounds, result.bounds.begin());
  }
  return result;
}

std::string AthenakFile::text_with(const std::vector<std::string>& variables) const {
  if (variables == variables_) {
    return text_;
  }
  std::string text;
  for (Lines lines(text_); lines.position() < deck_begin_;) {
    const std::size_t begin = lines.position();
    const std::string_view line = lines.next();
    text += line.starts_with("number of variables=") ? fmt::format("  number of variables={}\n", variables.size())
            : line.starts_with("variables:")         ? fmt::format("  variables:  {}  \n", fmt::join(variables, "  "))
                                                     : text_.substr(begin, lines.position() - begin);
  }
  return text + std::string(deck_text());
}

}  // namespace slowlight
