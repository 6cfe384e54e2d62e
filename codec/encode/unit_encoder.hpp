#pragma once

#include "codec/encode/part_group.hpp"
#include "codec/encode/part_streams.hpp"

namespace slowlight {

/// Packs one state of the buffer exactly.
EncodedPart encode_anchor(const GroupBuffer& buffer, int state, int tiles, int threads);

/// Chooses the steps of the group's inner states, and packs their codes.
EncodedPart encode_codes(const PartGroup& group, const PartCoding& coding, const DeviceCoding& device_coding);

}  // namespace slowlight
