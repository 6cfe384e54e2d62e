#include "kernels/platform/backend.hpp"
#include "kernels/transfer/paint_rays.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(PaintRays);

}  // namespace slowlight
