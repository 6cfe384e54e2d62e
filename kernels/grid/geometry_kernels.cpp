#include "kernels/grid/mark_block_footprint.hpp"
#include "kernels/grid/mark_footprint.hpp"
#include "kernels/platform/backend.hpp"
#include "kernels/spacetime/find_slow_legs.hpp"
#include "kernels/spacetime/trace_rays.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(TraceRays);
SLOWLIGHT_COMPILE_KERNEL(FindSlowLegs);
SLOWLIGHT_COMPILE_KERNEL(MarkFootprint);
SLOWLIGHT_COMPILE_KERNEL(MarkBlockFootprint);

}  // namespace slowlight
