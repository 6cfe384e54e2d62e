#include "codec/kernels/decode_kernels.hpp"
#include "kernels/platform/backend.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(DecodeDistances);
SLOWLIGHT_COMPILE_KERNEL(ApplyDistances);
SLOWLIGHT_COMPILE_KERNEL(DecodeCodes);
SLOWLIGHT_COMPILE_KERNEL(ApplyCodes);

}  // namespace slowlight
