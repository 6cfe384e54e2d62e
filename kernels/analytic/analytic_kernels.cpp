#include "kernels/analytic/paint_rays.hpp"
#include "kernels/platform/backend.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(PaintRays);

}  // namespace slowlight
