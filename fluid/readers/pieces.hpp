#pragma once

// A skeleton of several pieces: a label, and then each piece after its length as a little-endian u64.

#include "base/files.hpp"

namespace slowlight {

using Piece = std::span<const std::uint8_t>;

Bytes join_pieces(std::string_view label, std::span<const Piece> pieces);
/// Nothing if it has another label. Throws a FileFault if it is cut short, or has fewer than `least` pieces.
std::optional<std::vector<Piece>> split_pieces(std::string_view label, Piece joined, std::size_t least);

inline std::string_view text_of(Piece piece) { return {reinterpret_cast<const char*>(piece.data()), piece.size()}; }

}  // namespace slowlight
