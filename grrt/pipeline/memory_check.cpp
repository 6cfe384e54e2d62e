#include "grrt/pipeline/memory_check.hpp"

#include <utility>

#include "base/host_memory.hpp"

namespace slowlight {
namespace {

/// What earlier sweeps may leave behind: the source's buffers, and the growth of libraries and of the heap.
std::size_t leftover_bytes(const VariantSet& sources, const Device& device) {
  const LoadCost load = sources.load_cost(sources.catalog().tiling.tile_count());
  return load.device_bytes + (device.is_cuda() ? 0 : load.host_bytes + 4 * kMiB);
}

std::optional<MemoryShortage> shortage_of(Scene scene, Renderer& renderer) {
  const SubFrequencies expanded(scene);
  // A plan traces every ray, which is wasted if there is room for certain.
  if (ample_bytes(scene, renderer.source(), renderer.device()) <=
      allowed_bytes(renderer.memory(), renderer.device().free_bytes())) {
    return std::nullopt;
  }
  try {
    renderer.plan(std::move(scene));
  } catch (const MemoryShortage& shortage) {
    return shortage;
  }
  return std::nullopt;
}

}  // namespace

std::size_t MemoryCheck::shortfall(Scene scene, Renderer& renderer) {
  scene.leftover_bytes += leftover_bytes({renderer.source(), scene.variants}, renderer.device());
  const std::optional<MemoryShortage> shortage = shortage_of(std::move(scene), renderer);
  return shortage ? shortage->needed_bytes - shortage->allowed_bytes : 0;
}

void MemoryCheck::add(Scene scene, Renderer& renderer) {
  if (std::exchange(has_sweep_, true)) {
    scene.leftover_bytes += leftover_bytes({renderer.source(), scene.variants}, renderer.device());
  }
  remember(shortage_of(std::move(scene), renderer));
}

void MemoryCheck::add_host_work(std::size_t bytes, const Renderer& renderer) {
  const Device& device = renderer.device();
  if (bytes > 0 && !device.is_cuda()) {
    const std::size_t resident = resident_host_bytes();
    remember(find_shortage(resident + leftover_bytes({renderer.source(), {}}, device) + bytes, renderer.memory(),
                           resident + device.free_bytes(), device));
  }
}

void MemoryCheck::remember(const std::optional<MemoryShortage>& shortage) {
  if (shortage && (!worst_ || shortage->needed_bytes > worst_->needed_bytes)) {
    worst_ = shortage;
  }
}

void MemoryCheck::require_room() const {
  if (worst_) {
    throw MemoryShortage(*worst_);
  }
}

}  // namespace slowlight
