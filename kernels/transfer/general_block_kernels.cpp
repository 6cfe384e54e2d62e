#include "kernels/platform/backend.hpp"
#include "kernels/transfer/transfer_rays.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(TransferRays<TransferKind::kGeneral, GridKind::kBlocks>);

}  // namespace slowlight
