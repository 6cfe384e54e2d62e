#include "kernels/geometry/find_slow_legs.hpp"
#include "kernels/geometry/mark_footprint.hpp"
#include "kernels/geometry/trace_rays.hpp"
#include "kernels/platform/backend.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(TraceRays);
SLOWLIGHT_COMPILE_KERNEL(FindSlowLegs);
SLOWLIGHT_COMPILE_KERNEL(MarkFootprint);

}  // namespace slowlight
