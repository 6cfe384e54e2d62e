#include "base/hdf5/hdf5.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>

namespace slowlight::hdf5 {
namespace {

std::recursive_mutex library_mutex;

/// At exit, HDF5 would close again a file that failed to close, and crash. Every file here has an owner to close it.
[[maybe_unused]] const herr_t kExitHandlerStatus = H5dont_atexit();

Handle file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return {H5Pcreate(H5P_FILE_ACCESS), "prepare to open a file"};
}

Handle memory_access() {
  Handle access = file_access();
  H5Pset_fapl_core(access, std::size_t{1} << 20, false);
  return access;
}

/// Open files need different names, even in memory.
std::string memory_name() {
  static int files_made = 0;
  return "/slowlight-in-memory/" + std::to_string(files_made++);
}

std::string innermost_cause() {
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* target) {
    if (depth == 0 && error->desc != nullptr) {
      *static_cast<std::string*>(target) = error->desc;
    }
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  return cause;
}

void require_filters(hid_t dataset, const std::string& name) {
  // By their registered numbers, since a file need not name its filters.
  static const std::map<H5Z_filter_t, std::string> known{{4, "szip"},      {307, "bzip2"},       {32000, "lzf"},
                                                         {32001, "blosc"}, {32004, "lz4"},       {32008, "bitshuffle"},
                                                         {32013, "zfp"},   {32015, "zstandard"}, {32026, "blosc2"}};
  const Handle creation(H5Dget_create_plist(dataset), "read the layout of " + name);
  for (int index = 0; index < H5Pget_nfilters(creation); ++index) {
    std::array<char, 64> stored_name{};
    unsigned flags = 0;
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, index, &flags, nullptr, nullptr, stored_name.size() - 1, stored_name.data(), nullptr);
    if (filter >= 0 && H5Zfilter_avail(filter) <= 0) {
      const std::string called = known.contains(filter) ? known.at(filter) : stored_name.data();
      throw MissingFilter("its " + name + " is compressed with HDF5 filter " + std::to_string(filter) +
                          (called.empty() ? "" : " (" + called + ")") + ", which is not installed");
    }
  }
}

}  // namespace

std::int64_t check(std::int64_t status, const std::string& action) {
  if (status < 0) {
    throw Error("HDF5 could not " + action + " (" + innermost_cause() + ")");
  }
  return status;
}

void read_dataset(hid_t dataset, const std::string& name, hid_t type, void* target) {
  try {
    check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, target), "read " + name);
  } catch (const Error&) {
    require_filters(dataset, name);  // only now, since chunks may have gone without an optional filter
    throw;
  }
}

Handle timeless(hid_t kind) {
  Handle properties(H5Pcreate(kind), "create an object");
  H5Pset_obj_track_times(properties, false);
  return properties;
}

Shape shape_of(hid_t space) {
  Shape shape(check(H5Sget_simple_extent_ndims(space), "read a shape"));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr), "read a shape");
  return shape;
}

std::size_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

File File::open(const std::filesystem::path& path) { return open(path, H5F_ACC_RDONLY); }

File File::open_for_writing(const std::filesystem::path& path) { return open(path, H5F_ACC_RDWR); }

File File::open(const std::filesystem::path& path, unsigned mode) {
  Lock lock(library_mutex);
  const Handle access = file_access();
  H5Pset_file_locking(access, false, true);
  Handle file(H5Fopen(path.c_str(), mode, access), "open it");
  return {std::move(lock), std::move(file)};
}

File File::open_image(std::vector<std::uint8_t> bytes) {
  Lock lock(library_mutex);
  const Handle access = memory_access();
  check(H5Pset_file_image(access, bytes.data(), bytes.size()), "open a file in memory");
  Handle file(H5Fopen(memory_name().c_str(), H5F_ACC_RDONLY, access), "open a file in memory");
  return {std::move(lock), std::move(file)};
}

File File::create_in_memory() {
  Lock lock(library_mutex);
  Handle file(H5Fcreate(memory_name().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, memory_access()), "create a file");
  return {std::move(lock), std::move(file)};
}

bool File::has(const Item& item) const {
  return H5Oexists_by_name(handle_, item.path.c_str(), H5P_DEFAULT) > 0 &&
         (item.attribute.empty() ||
          H5Aexists_by_name(handle_, item.path.c_str(), item.attribute.c_str(), H5P_DEFAULT) > 0);
}

std::vector<std::string> File::children(const std::string& group) const {
  std::vector<std::string> names;
  const auto append = [](hid_t, const char* name, const H5L_info_t*, void* target) {
    static_cast<std::vector<std::string>*>(target)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Literate_by_name(handle_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, append, &names, H5P_DEFAULT),
        "list " + group);
  return names;
}

bool File::is_dataset(const std::string& path) const {
  return has({path}) && H5Iget_type(Handle(H5Oopen(handle_, path.c_str(), H5P_DEFAULT), "open " + path)) == H5I_DATASET;
}

Handle File::dataset(const std::string& path) const {
  return {H5Dopen2(handle_, path.c_str(), H5P_DEFAULT), "find " + path};
}

Handle File::open_item(const Item& item) const {
  if (item.attribute.empty()) {
    return dataset(item.path);
  }
  return {H5Aopen_by_name(handle_, item.path.c_str(), item.attribute.c_str(), H5P_DEFAULT, H5P_DEFAULT),
          "find " + item.name()};
}

Shape File::shape(const Item& item) const {
  const Handle object = open_item(item);
  return shape_of(Handle(item.attribute.empty() ? H5Dget_space(object) : H5Aget_space(object), "read " + item.name()));
}

std::size_t File::checked_count(const Item& item) const {
  constexpr double kMostValues = 1.5e9;
  const Shape extents = shape(item);
  if (std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies()) > kMostValues) {
    throw Error(item.name() + " is implausibly large");
  }
  return element_count(extents);
}

void File::read(const Item& item, hid_t type, void* target) const {
  const Handle object = open_item(item);
  if (item.attribute.empty()) {
    read_dataset(object, item.path, type, target);
  } else {
    check(H5Aread(object, type, target), "read " + item.name());
  }
}

std::string File::text(const Item& item) const {
  const Handle object = open_item(item);
  const Handle type(item.attribute.empty() ? H5Dget_type(object) : H5Aget_type(object), "read " + item.name());
  if (H5Tget_class(type) != H5T_STRING || checked_count(item) != 1) {
    throw Error(item.name() + " is not a string");
  }
  if (H5Tis_variable_str(type) > 0) {
    char* characters = nullptr;
    read(item, type, static_cast<void*>(&characters));
    std::string result = characters != nullptr ? characters : "";
    H5free_memory(characters);
    return result;
  }
  std::vector<char> characters(H5Tget_size(type) + 1);
  read(item, type, characters.data());
  return characters.data();
}

void File::write(const Item& item, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1), "write " + item.name());
  H5Tset_size(type, text.size() + 1);
  write(item, {}, type, text.c_str(), false);
}

void File::write(const Item& item, const Shape& shape, hid_t type, const void* values, bool deflated) {
  const std::string action = "write " + item.name();
  const char* path = item.path.c_str();
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), action);
  const Handle links(H5Pcreate(H5P_LINK_CREATE), action);
  H5Pset_create_intermediate_group(links, 1);
  if (!item.attribute.empty()) {
    const Handle owner(has({item.path}) ? H5Oopen(handle_, path, H5P_DEFAULT)
                                        : H5Gcreate2(handle_, path, links, H5P_DEFAULT, H5P_DEFAULT),
                       action);
    check(H5Awrite(Handle(H5Acreate2(owner, item.attribute.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT), action),
                   type, values),
          action);
    return;
  }
  const Handle creation = timeless(H5P_DATASET_CREATE);
  if (deflated) {
    Shape chunk = shape;
    std::fill(chunk.begin(), chunk.end() - std::min<std::ptrdiff_t>(3, std::ssize(chunk)), 1);
    H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data());
    H5Pset_deflate(creation, 1);
  }
  check(H5Dwrite(Handle(H5Dcreate2(handle_, path, type, space, links, creation, H5P_DEFAULT), action), type, H5S_ALL,
                 H5S_ALL, H5P_DEFAULT, values),
        action);
}

std::vector<std::uint8_t> File::image() const {
  check(H5Fflush(handle_, H5F_SCOPE_LOCAL), "finish a file");
  std::vector<std::uint8_t> bytes(check(H5Fget_file_image(handle_, nullptr, 0), "finish a file"));
  check(H5Fget_file_image(handle_, bytes.data(), bytes.size()), "finish a file");
  return bytes;
}

void File::close() {
  check(H5Fflush(handle_, H5F_SCOPE_LOCAL), "finish it");
  check(H5Fclose(handle_.release()), "finish it");
}

}  // namespace slowlight::hdf5
