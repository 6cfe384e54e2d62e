#pragma once

// A thin owning layer over HDF5's C interface. The library may not be thread-safe, so an open File keeps other
// threads from opening one.

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace slowlight::hdf5 {

/// Carries the library's own account of the cause. Callers add the file and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A sound dataset that this installation of HDF5 cannot unpack.
class MissingFilter : public Error {
 public:
  using Error::Error;
};

/// Throws if `status` reports a failure.
std::int64_t check(std::int64_t status, const std::string& action);
/// Reads all of a dataset, which messages call `name`.
void read_dataset(hid_t dataset, const std::string& name, hid_t type, void* target);

class Handle {
 public:
  Handle(hid_t id, const std::string& action) : id_(check(id, action)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) {
      H5Idec_ref(id_);
    }
  }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor): stands in for the identifier

 private:
  hid_t id_;
};

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, float>) {
    return H5T_NATIVE_FLOAT;
  } else if constexpr (std::is_same_v<T, double>) {
    return H5T_NATIVE_DOUBLE;
  } else {
    static_assert(std::is_same_v<T, int>);
    return H5T_NATIVE_INT;
  }
}

/// Creation properties without time stamps, so that equal contents make equal files.
Handle timeless(hid_t kind);

using Shape = std::vector<hsize_t>;

Shape shape_of(hid_t space);
std::size_t element_count(const Shape& shape);

/// Names a dataset, or an attribute of an object.
struct Item {
  std::string path;
  std::string attribute = {};

  std::string name() const { return attribute.empty() ? path : path + "/" + attribute; }
};

class File {
 public:
  /// Read-only and without locks, since a simulation may own the folder.
  static File open(const std::filesystem::path& path);
  static File open_for_writing(const std::filesystem::path& path);
  static File open_image(std::vector<std::uint8_t> bytes);
  /// Lives in memory until `image()` is written out.
  static File create_in_memory();

  hid_t id() const { return handle_; }
  bool has(const Item& item) const;
  std::vector<std::string> children(const std::string& group) const;
  bool is_dataset(const std::string& path) const;
  Handle dataset(const std::string& path) const;
  Shape shape(const Item& item) const;
  std::string text(const Item& item) const;

  template <class T>
  std::vector<T> values(const Item& item) const {
    std::vector<T> result(checked_count(item));
    read(item, native_type<T>(), result.data());
    return result;
  }
  template <class T>
  std::vector<T> values(const Item& item, std::size_t expected) const {
    std::vector<T> result = values<T>(item);
    if (result.size() != expected) {
      throw Error(item.name() + " has " + std::to_string(result.size()) + " values, not " + std::to_string(expected));
    }
    return result;
  }
  template <class T>
  T value(const Item& item) const {
    return values<T>(item, 1)[0];
  }

  /// Groups are made as needed. A deflated dataset has a chunk for each of its last three axes' volumes.
  template <class T>
  void write(const Item& item, const Shape& shape, const T* values, bool deflated = false) {
    write(item, shape, native_type<T>(), values, deflated);
  }
  void write(const Item& item, double value) { write(item, {}, &value); }
  void write(const Item& item, int value) { write(item, {}, &value); }
  void write(const Item& item, const std::string& text);

  std::vector<std::uint8_t> image() const;
  /// Comes after the last write, and throws if the disk did not take it all.
  void close();

 private:
  using Lock = std::unique_lock<std::recursive_mutex>;

  File(Lock lock, Handle handle) : lock_(std::move(lock)), handle_(std::move(handle)) {}
  static File open(const std::filesystem::path& path, unsigned mode);
  Handle open_item(const Item& item) const;
  std::size_t checked_count(const Item& item) const;
  void read(const Item& item, hid_t type, void* target) const;
  void write(const Item& item, const Shape& shape, hid_t type, const void* values, bool deflated);

  Lock lock_;
  Handle handle_;
};

}  // namespace slowlight::hdf5
