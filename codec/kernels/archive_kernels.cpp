#include "codec/kernels/decode_kernels.hpp"
#include "kernels/platform/backend.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(DecodeStreams);
SLOWLIGHT_COMPILE_KERNEL(ApplyDistances);
SLOWLIGHT_COMPILE_KERNEL(RelayAnchors);
SLOWLIGHT_COMPILE_KERNEL(ApplyCodes);

}  // namespace slowlight
