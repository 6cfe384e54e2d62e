#include "kernels/grid/gather_cells.hpp"
#include "kernels/plasma/derive_cells.hpp"
#include "kernels/plasma/measure_accretion.hpp"
#include "kernels/platform/backend.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(GatherCells);
SLOWLIGHT_COMPILE_KERNEL(PlaceEntropy);
SLOWLIGHT_COMPILE_KERNEL(DeriveCells);

SLOWLIGHT_COMPILE_KERNEL(MeasureAccretion);

}  // namespace slowlight
