#include "kernels/plasma/blend_cells.hpp"
#include "kernels/plasma/derive_cells.hpp"
#include "kernels/plasma/measure_accretion.hpp"
#include "kernels/platform/backend.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(PlaceEntropy);
SLOWLIGHT_COMPILE_KERNEL(DeriveCells);
SLOWLIGHT_COMPILE_KERNEL(BlendCells);

SLOWLIGHT_COMPILE_KERNEL(MeasureAccretion);
SLOWLIGHT_COMPILE_KERNEL(MeasureBlockAccretion);

}  // namespace slowlight
