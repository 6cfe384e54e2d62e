#pragma once

#include <functional>

#include "codec/encode/tile_quantizer.hpp"

namespace slowlight {

using TileInspector = std::function<void(int tile, const TileQuantizer&)>;
/// Quantizes one row in `row_stride` of every tile with the present step codes, and shows each tile to the inspector.
using StepTrial = std::function<void(int row_stride, const TileInspector&)>;

/// Sets the step code of each tile and channel of the fluid, as coarse as these allow:
///  - the bound in every cell;
///  - in each tile, half the error that keeping every fifth state would make there, down to a tenth of the bound,
///    and less for rho and u;
///  - over the whole grid, `cadence_share` of that error in each of the paper's twelve quantities.
/// The last trial is of all rows, with the codes that are chosen.
void choose_steps(const PartGroup& group, const PartCoding& coding, const DeviceCoding& device_coding,
                  const StepTrial& run_trial);

}  // namespace slowlight
