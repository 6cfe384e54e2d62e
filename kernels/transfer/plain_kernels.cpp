#include "kernels/platform/backend.hpp"
#include "kernels/transfer/transfer_rays.hpp"

namespace slowlight {

SLOWLIGHT_COMPILE_KERNEL(TransferRays<TransferKind::kPlain, GridKind::kUniform>);

}  // namespace slowlight
