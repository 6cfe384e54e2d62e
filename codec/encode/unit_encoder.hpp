#pragma once

#include "codec/encode/plane_writer.hpp"
#include "codec/kernels/group_view.hpp"

namespace slowlight {

struct EncodedPart {
  SymbolFrequencies frequencies;
  std::vector<Unit> units;
};

/// Packs one state of the buffer exactly.
EncodedPart encode_anchor(const GroupBuffer& buffer, int state, int tiles, int threads);

/// Packs the codes that the buffer's inner states hold.
EncodedPart encode_codes(const GroupBuffer& buffer, const std::vector<PredictionStep>& steps, int tiles, int threads);

}  // namespace slowlight
