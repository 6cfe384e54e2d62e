#include "kernels/platform/staging.hpp"

#include <cstring>

#include "base/host_memory.hpp"

namespace slowlight {

StagingMemory::~StagingMemory() {
  copied_.reset();
  release();
}

void StagingMemory::release() noexcept {
  if (data_ != nullptr && !is_pinned(capacity_)) {
    unmap_pages(data_, capacity_);
  } else if constexpr (kBuiltWithCuda) {
    if (data_ != nullptr) {
      cuda::release_pinned(data_);
    }
  }
  data_ = nullptr;
  capacity_ = 0;
}

std::uint8_t* StagingMemory::reserve(std::size_t bytes) {
  copied_->wait();
  if (bytes > capacity_) {
    release();
    if (!is_pinned(bytes)) {
      data_ = static_cast<std::uint8_t*>(map_pages(bytes));
    } else if constexpr (kBuiltWithCuda) {
      data_ = static_cast<std::uint8_t*>(cuda::allocate_pinned(bytes));
    }
    capacity_ = bytes;
  }
  return data_;
}

void StagingMemory::queue_copy(void* target, const void* source, std::size_t bytes, StreamHandle stream) {
  if (bytes == 0) {
    return;
  }
  if (!is_for_gpu_) {
    std::memcpy(target, source, bytes);
  } else if constexpr (kBuiltWithCuda) {
    cuda::queue_copy(target, source, bytes, stream);
    copied_->record(stream);
  }
}

void StagingMemory::queue_upload(void* target, std::size_t bytes, StreamHandle stream) {
  queue_copy(target, data_, bytes, stream);
}

void StagingMemory::queue_download(const void* source, std::size_t bytes) {
  queue_copy(reserve(bytes), source, bytes, nullptr);
}

}  // namespace slowlight
