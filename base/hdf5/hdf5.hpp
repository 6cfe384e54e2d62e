#pragma once

// A thin owning layer over HDF5's C interface. The library may not be thread-safe, so an open File keeps other
// threads from opening one.

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.hpp"

namespace slowlight::hdf5 {

/// Carries the library's own account of the cause.
class Error : public FileFault {
 public:
  using FileFault::FileFault;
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
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return H5T_NATIVE_UINT8;
  } else {
    static_assert(std::is_same_v<T, int>);
    return H5T_NATIVE_INT;
  }
}

/// Creation properties without time stamps, so that equal contents make equal files.
Handle timeless(hid_t kind);

/// Whether the file of an object begins with bytes that are not HDF5's, which shift its addresses.
bool has_user_block(hid_t object);

using Shape = std::vector<hsize_t>;

std::size_t element_count(const Shape& shape);

/// How a dataset stores each value.
struct StoredType {
  enum class Kind : std::uint8_t { kReal, kSigned, kUnsigned, kOther };

  Kind kind;
  std::size_t bytes;
};

/// The filters are those that the chunks of a dataset have been through.
struct ChunkLayout {
  Shape shape;
  bool shuffles = false;
  int deflate_level = 0;  ///< zero for none
};

/// Consecutive rows of a dataset of one axis.
struct RowRun {
  hsize_t first, count;
};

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
  static File open_image(std::span<const std::uint8_t> bytes);
  /// Lives in memory until `image()` is written out.
  static File create_in_memory();

  hid_t id() const { return handle_; }
  bool has(const Item& item) const;
  std::vector<std::string> children(const std::string& group) const;
  bool is_dataset(const std::string& path) const;
  Handle open_item(const Item& item) const;
  Handle dataset(const std::string& path) const { return open_item({path}); }
  Shape shape(const Item& item) const;
  bool has_attributes(const std::string& path) const;
  StoredType stored_type(const std::string& path) const;
  bool has_filters(const std::string& path) const;
  std::size_t stored_bytes(const std::string& path) const;
  /// Where its values begin in the file. That is past the end unless they are stored in one piece.
  std::size_t offset_of(const std::string& path) const;
  /// The strings of an item of any shape, or none if it holds something else.
  std::vector<std::string> texts(const Item& item) const;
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
  /// Reads some runs of a dataset of one axis, one after another. They have `rows` rows in all.
  template <class T>
  std::vector<T> values(const std::string& path, std::span<const RowRun> runs, std::size_t rows) const {
    std::vector<T> result(rows);
    read_runs(path, runs, native_type<T>(), result.data());
    return result;
  }

  /// Groups are made as needed. A deflated dataset has a chunk for each of its last three axes' volumes.
  template <class T>
  void write(const Item& item, const Shape& shape, const T* values, bool deflated = false) {
    write(item, shape, native_type<T>(), values, deflated);
  }
  void write(const Item& item, double value) { write(item, {}, &value); }
  void write(const Item& item, int value) { write(item, {}, &value); }
  void write(const Item& item, const std::string& text);
  /// In the smallest type that holds them.
  void write_narrowed(const std::string& path, const std::vector<std::int64_t>& values);
  /// Extends a dataset of one axis by `added`, and creates it if need be. `chunks` are as the file is to store them.
  void append_chunks(const std::string& path, hid_t type, const ChunkLayout& layout, RowRun added,
                     std::span<const std::vector<std::uint8_t>> chunks);
  /// Writes all the values of a dataset that exists.
  void fill(const std::string& path, hid_t type, std::span<const std::uint8_t> values);
  /// Makes `path` stand for the object of the same name in another file.
  void link_external(const std::string& path, const std::string& other_file);
  void remove(const std::string& path);

  std::vector<std::uint8_t> image() const;
  /// The image of a copy without the datasets in `dropped`. Those in `emptied` keep their shape, type and attributes.
  std::vector<std::uint8_t> hollow_image(const std::vector<std::string>& emptied,
                                         const std::vector<std::string>& dropped) const;
  /// Lets other threads use the library while `work`, which must not, runs.
  void without_library(const std::function<void()>& work) const;
  /// Comes after the last write, and throws if the disk did not take it all.
  void close();

 private:
  using Lock = std::unique_lock<std::recursive_mutex>;

  File(Lock lock, Handle handle, unsigned mode)
      : lock_(std::move(lock)), handle_(std::move(handle)), is_read_only_(mode == H5F_ACC_RDONLY) {}
  static File open(const std::filesystem::path& path, unsigned mode);
  Handle open_item(const Item& item, const std::string& action) const;
  Handle type_of(const Item& item) const;
  std::size_t checked_count(const Item& item) const;
  void read(const Item& item, hid_t type, void* target) const;
  void read_runs(const std::string& path, std::span<const RowRun> runs, hid_t type, void* target) const;
  /// Without a layout, it is stored in one piece. With one and no rows, it can grow.
  Handle create_dataset(const std::string& path, const Shape& shape, hid_t type, const ChunkLayout& layout = {});
  void write(const Item& item, const Shape& shape, hid_t type, const void* values, bool deflated);

  mutable Lock lock_;
  Handle handle_;
  bool is_read_only_;
  /// Opening an item takes longer than reading a small one, so a file that cannot change keeps them open.
  mutable std::map<std::pair<std::string, std::string>, Handle> open_items_;
};

}  // namespace slowlight::hdf5
