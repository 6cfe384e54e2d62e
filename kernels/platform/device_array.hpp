#pragma once

#include <span>
#include <vector>

#include "base/errors.hpp"
#include "kernels/platform/device.hpp"

namespace slowlight {

/// Owns an array on a device. Only kernels may dereference `data()`.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(Device& device, std::size_t size = 0) : device_(&device) { resize(size); }
  DeviceArray(Device& device, std::span<const T> values) : device_(&device) { assign(values); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { clear(); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t allocated_bytes() const { return capacity_ * sizeof(T); }

  /// The contents are undefined afterwards. Memory is kept when the array shrinks.
  void resize(std::size_t size) {
    if (size > capacity_) {
      clear();
      data_ = static_cast<T*>(device_->allocate(size * sizeof(T)));
      capacity_ = size;
    }
    size_ = size;
  }

  void clear() noexcept {
    if (data_ != nullptr) {
      device_->release(data_, capacity_ * sizeof(T));
    }
    data_ = nullptr;
    size_ = capacity_ = 0;
  }

  void assign(std::span<const T> values) {
    resize(values.size());
    upload(values);
  }

  void upload(std::span<const T> values, std::size_t first = 0) {
    ensure(first + values.size() <= size_, "upload past the end of a device array");
    device_->upload(data_ + first, values.data(), values.size_bytes());
  }

  void download(std::span<T> values, std::size_t first = 0) const {
    ensure(first + values.size() <= size_, "download past the end of a device array");
    device_->download(values.data(), data_ + first, values.size_bytes());
  }

  std::vector<T> to_host() const {
    std::vector<T> values(size_);
    download(values);
    return values;
  }

  void fill_bytes(std::uint8_t byte, std::size_t first, std::size_t count) {
    ensure(first + count <= size_, "fill past the end of a device array");
    device_->fill(data_ + first, byte, count * sizeof(T));
  }

 private:
  Device* device_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace slowlight
