#include "fluid/readers/pieces.hpp"

#include <bit>
#include <cstring>

#include "base/errors.hpp"

namespace slowlight {

Bytes join_pieces(std::string_view label, std::span<const Piece> pieces) {
  Bytes joined(label.begin(), label.end());
  for (const Piece piece : pieces) {
    const auto length = std::bit_cast<std::array<std::uint8_t, 8>>(std::uint64_t{piece.size()});
    joined.insert(joined.end(), length.begin(), length.end());
    joined.insert(joined.end(), piece.begin(), piece.end());
  }
  return joined;
}

std::optional<std::vector<Piece>> split_pieces(std::string_view label, Piece joined, std::size_t least) {
  if (!text_of(joined).starts_with(label)) {
    return std::nullopt;
  }
  std::vector<Piece> pieces;
  for (Piece rest = joined.subspan(label.size()); !rest.empty() || pieces.size() < least;) {
    std::uint64_t length = 0;
    if (rest.size() >= sizeof(length)) {
      std::memcpy(&length, rest.data(), sizeof(length));
    }
    if (rest.size() < sizeof(length) || length > rest.size() - sizeof(length)) {
      throw FileFault("its skeleton is cut short");
    }
    pieces.push_back(rest.subspan(sizeof(length), length));
    rest = rest.subspan(sizeof(length) + length);
  }
  return pieces;
}

}  // namespace slowlight
