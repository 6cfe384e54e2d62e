#pragma once

// One file in AthenaK's binary format: a text header with the input deck, and then a record for each block.
// No length in it is trusted. Every fault is a FileFault.

#include "fluid/readers/input_deck.hpp"
#include "fluid/readers/pieces.hpp"
#include "kernels/grid/tiling.hpp"

namespace slowlight {

inline constexpr std::string_view kAthenakSignature = "Athena binary output version=";

/// What a record says before its values.
struct BlockHead {
  std::array<std::int32_t, 6> range;  ///< the first and last stored index along each axis
  Index3 location;
  int level;
  std::array<double, 6> bounds;

  /// Zero along an axis whose range is impossible.
  Index3 stored_size() const;
};

class AthenakFile {
 public:
  /// Reads the header, and the first block's head if there is one.
  explicit AthenakFile(const std::filesystem::path& path);
  /// From the two pieces of a skeleton.
  AthenakFile(Piece text, Piece heads);

  /// Reads the heads of the other blocks. Throws if the file ends within a record.
  void read_heads();

  const std::filesystem::path& path() const { return path_; }
  const std::string& text() const { return text_; }
  const Bytes& heads() const { return heads_; }
  std::string_view deck_text() const { return std::string_view(text_).substr(deck_begin_); }
  const std::vector<std::string>& variables() const { return variables_; }
  double time_tg() const { return time_tg_; }
  int time_digits() const { return time_digits_; }
  std::int64_t cycle() const { return cycle_; }
  int coarsening() const { return coarsening_; }
  std::size_t value_bytes() const { return value_bytes_; }

  std::size_t block_count() const { return heads_.size() / head_bytes(); }
  BlockHead head(std::size_t block) const;
  Piece raw_head(std::size_t block) const { return Piece(heads_).subspan(block * head_bytes(), head_bytes()); }
  /// Of one variable in one block.
  std::size_t array_bytes() const { return volume(head(0).stored_size()) * value_bytes_; }
  std::size_t offset_of(std::size_t block, std::size_t variable) const {
    return text_.size() + block * record_bytes() + head_bytes() + variable * array_bytes();
  }
  /// The header of a file that has only these of the variables.
  std::string text_with(const std::vector<std::string>& variables) const;

 private:
  /// Parses the lines before the deck, and returns the length of all the text.
  std::size_t parse_preheader(std::string_view start);
  std::size_t head_bytes() const { return 40 + 6 * location_bytes_; }
  std::size_t record_bytes() const { return head_bytes() + variables_.size() * array_bytes(); }

  std::filesystem::path path_;
  std::string text_;
  Bytes heads_;
  std::size_t deck_begin_ = 0;
  std::vector<std::string> variables_;
  double time_tg_ = 0;
  int time_digits_ = 0;
  std::int64_t cycle_ = 0;
  int coarsening_ = 1;
  std::size_t location_bytes_ = 8, value_bytes_ = 4;
};

}  // namespace slowlight
