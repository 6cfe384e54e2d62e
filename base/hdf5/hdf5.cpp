#include "base/hdf5/hdf5.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <map>
#include <numeric>

namespace slowlight::hdf5 {
namespace {

std::recursive_mutex library_mutex;

/// At exit, HDF5 would close again a file that failed to close, and crash. Every file here has an owner to close it.
[[maybe_unused]] const herr_t kExitHandlerStatus = H5dont_atexit();

/// HDF5 clears the whole of a conversion's buffer, and of each increment of a file in memory, however little is used.
constexpr std::size_t kScratchBytes = std::size_t{1} << 16;

Handle file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return {H5Pcreate(H5P_FILE_ACCESS), "prepare to open a file"};
}

Handle memory_access() {
  Handle access = file_access();
  H5Pset_fapl_core(access, kScratchBytes, false);
  return access;
}

/// Link properties that make the groups on the way to a new object.
Handle making_groups() {
  Handle links(H5Pcreate(H5P_LINK_CREATE), "create an object");
  H5Pset_create_intermediate_group(links, 1);
  return links;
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
      throw Error("its " + name + " is compressed with HDF5 filter " + std::to_string(filter) +
                      (called.empty() ? "" : " (" + called + ")") + ", which is not installed",
                  "Set HDF5_PLUGIN_PATH to a folder with that filter's plugin, or rewrite the file where the filter is "
                  "installed, as with `h5repack -f GZIP=1 OLD NEW`.");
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
  const Handle transfer(H5Pcreate(H5P_DATASET_XFER), "read " + name);
  H5Pset_buffer(transfer, std::max(kScratchBytes, H5Tget_size(type)), nullptr, nullptr);
  try {
    check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, transfer, target), "read " + name);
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

bool has_user_block(hid_t object) {
  const std::string action = "read its properties";
  hsize_t bytes = 0;
  check(H5Pget_userblock(Handle(H5Fget_create_plist(Handle(H5Iget_file_id(object), action)), action), &bytes), action);
  return bytes > 0;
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
  return {std::move(lock), std::move(file), mode};
}

File File::open_image(std::span<const std::uint8_t> bytes) {
  Lock lock(library_mutex);
  const Handle access = memory_access();
  // HDF5 only copies them.
  check(H5Pset_file_image(access, const_cast<std::uint8_t*>(bytes.data()), bytes.size()), "open a file in memory");
  Handle file(H5Fopen(memory_name().c_str(), H5F_ACC_RDONLY, access), "open a file in memory");
  return {std::move(lock), std::move(file), H5F_ACC_RDONLY};
}

File File::create_in_memory() {
  Lock lock(library_mutex);
  Handle file(H5Fcreate(memory_name().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, memory_access()), "create a file");
  return {std::move(lock), std::move(file), H5F_ACC_RDWR};
}

void File::without_library(const std::function<void()>& work) const {
  lock_.unlock();
  try {
    work();
  } catch (...) {
    lock_.lock();
    throw;
  }
  lock_.lock();
}

bool File::has(const Item& item) const {
  return (open_items_.contains({item.path, ""}) || H5Oexists_by_name(handle_, item.path.c_str(), H5P_DEFAULT) > 0) &&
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
  return has({path}) && H5Iget_type(open_item({path}, "open " + path)) == H5I_DATASET;
}

Handle File::open_item(const Item& item) const { return open_item(item, "find " + item.name()); }

// NOLINTNEXTLINE(misc-no-recursion): once, for an attribute's owner
Handle File::open_item(const Item& item, const std::string& action) const {
  auto found = open_items_.find({item.path, item.attribute});
  if (found == open_items_.end()) {
    Handle opened(item.attribute.empty() ? H5Oopen(handle_, item.path.c_str(), H5P_DEFAULT)
                                         : H5Aopen(open_item({item.path}, action), item.attribute.c_str(), H5P_DEFAULT),
                  action);
    if (!is_read_only_) {
      return opened;
    }
    found = open_items_.emplace(std::pair(item.path, item.attribute), std::move(opened)).first;
  }
  check(H5Iinc_ref(found->second), action);
  return {found->second, action};
}

Shape File::shape(const Item& item) const {
  const Handle object = open_item(item);
  const std::string action = "read " + item.name();
  const Handle space(item.attribute.empty() ? H5Dget_space(object) : H5Aget_space(object), action);
  Shape extents(check(H5Sget_simple_extent_ndims(space), action));
  check(H5Sget_simple_extent_dims(space, extents.data(), nullptr), action);
  return extents;
}

Handle File::type_of(const Item& item) const {
  const Handle object = open_item(item);
  return {item.attribute.empty() ? H5Dget_type(object) : H5Aget_type(object), "read the type of " + item.name()};
}

bool File::has_attributes(const std::string& path) const {
  const auto stop = [](hid_t, const char*, const H5A_info_t*, void*) { return 1; };
  return H5Aiterate_by_name(handle_, path.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, stop, nullptr,
                            H5P_DEFAULT) != 0;
}

StoredType File::stored_type(const std::string& path) const {
  using Kind = StoredType::Kind;
  const Handle type = type_of({path});
  if (H5Tget_class(type) == H5T_INTEGER) {
    return {H5Tget_sign(type) == H5T_SGN_2 ? Kind::kSigned : Kind::kUnsigned, H5Tget_size(type)};
  }
  return {H5Tget_class(type) == H5T_FLOAT ? Kind::kReal : Kind::kOther, H5Tget_size(type)};
}

bool File::has_filters(const std::string& path) const {
  return H5Pget_nfilters(Handle(H5Dget_create_plist(dataset(path)), "read the layout of " + path)) > 0;
}

std::size_t File::stored_bytes(const std::string& path) const { return H5Dget_storage_size(dataset(path)); }

std::size_t File::offset_of(const std::string& path) const { return H5Dget_offset(dataset(path)); }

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

void File::read_runs(const std::string& path, std::span<const RowRun> runs, hid_t type, void* target) const {
  const std::string action = "read " + path;
  const Handle column = dataset(path);
  const Handle space(H5Dget_space(column), action);
  check(H5Sget_simple_extent_ndims(space) == 1 ? 0 : -1, "find one axis in " + path);
  for (auto* next = static_cast<char*>(target); const RowRun& run : runs) {
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &run.first, nullptr, &run.count, nullptr), action);
    const Handle memory(H5Screate_simple(1, &run.count, nullptr), action);
    check(H5Dread(column, type, memory, space, H5P_DEFAULT, next), action);
    next += run.count * H5Tget_size(type);
  }
}

std::vector<std::string> File::texts(const Item& item) const {
  constexpr std::size_t kMostStrings = 1 << 20;
  const Handle type = type_of(item);
  // Old versions of iharm write a list as one value, which is an array.
  const Handle element(H5Tget_class(type) == H5T_ARRAY ? H5Tget_super(type) : H5Tcopy(type), "read " + item.name());
  const std::size_t size = H5Tget_size(element);
  const std::size_t bytes = H5Tget_class(element) == H5T_STRING ? checked_count(item) * H5Tget_size(type) : 0;
  if (bytes == 0 || bytes > kMostStrings * size || bytes > std::size_t{1} << 30) {
    return {};
  }
  std::vector<char> stored(bytes);
  read(item, type, stored.data());
  std::vector<std::string> result;
  for (std::size_t first = 0; first < bytes; first += size) {
    if (H5Tis_variable_str(element) > 0) {
      char* characters = nullptr;
      std::memcpy(static_cast<void*>(&characters), &stored[first], sizeof(characters));
      result.emplace_back(characters != nullptr ? characters : "");
      H5free_memory(characters);
    } else {
      result.emplace_back(&stored[first], strnlen(&stored[first], size));
    }
  }
  return result;
}

std::string File::text(const Item& item) const {
  std::vector<std::string> all = texts(item);
  if (all.size() != 1) {
    throw Error(item.name() + " is not a string");
  }
  return std::move(all[0]);
}

void File::write(const Item& item, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1), "write " + item.name());
  H5Tset_size(type, text.size() + 1);
  write(item, {}, type, text.c_str(), false);
}

Handle File::create_dataset(const std::string& path, const Shape& shape, hid_t type, const ChunkLayout& layout) {
  const std::string action = "write " + path;
  const Handle creation = timeless(H5P_DATASET_CREATE);
  if (!layout.shape.empty()) {
    H5Pset_chunk(creation, static_cast<int>(layout.shape.size()), layout.shape.data());
  }
  if (layout.shuffles) {
    H5Pset_shuffle(creation);
  }
  if (layout.deflate_level > 0) {
    H5Pset_deflate(creation, layout.deflate_level);
  }
  const Shape most = shape == Shape{0} && !layout.shape.empty() ? Shape{H5S_UNLIMITED} : shape;
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), most.data()), action);
  return {H5Dcreate2(handle_, path.c_str(), type, space, making_groups(), creation, H5P_DEFAULT), action};
}

void File::write(const Item& item, const Shape& shape, hid_t type, const void* values, bool deflated) {
  const std::string action = "write " + item.name();
  if (item.attribute.empty()) {
    Shape chunk = deflated ? shape : Shape();
    std::fill(chunk.begin(), chunk.end() - std::min<std::ptrdiff_t>(3, std::ssize(chunk)), 1);
    const Handle created = create_dataset(item.path, shape, type, {.shape = chunk, .deflate_level = deflated ? 1 : 0});
    check(H5Dwrite(created, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), action);
    return;
  }
  const char* path = item.path.c_str();
  const Handle owner(has({item.path}) ? H5Oopen(handle_, path, H5P_DEFAULT)
                                      : H5Gcreate2(handle_, path, making_groups(), H5P_DEFAULT, H5P_DEFAULT),
                     action);
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), action);
  const Handle created(H5Acreate2(owner, item.attribute.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT), action);
  check(H5Awrite(created, type, values), action);
}

void File::write_narrowed(const std::string& path, const std::vector<std::int64_t>& values) {
  const std::int64_t most = values.empty() ? 0 : std::ranges::max(values);
  const bool has_sign = !values.empty() && std::ranges::min(values) < 0;
  const hid_t type = has_sign || most >> 32 != 0 ? H5T_STD_I64LE
                     : most >> 16 != 0           ? H5T_STD_U32LE
                     : most >> 8 != 0            ? H5T_STD_U16LE
                                                 : H5T_STD_U8LE;
  const Handle created = create_dataset(path, {values.size()}, type);
  check(H5Dwrite(created, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), "write " + path);
}

void File::append_chunks(const std::string& path, hid_t type, const ChunkLayout& layout, RowRun added,
                         std::span<const std::vector<std::uint8_t>> chunks) {
  const Handle column = has({path}) ? dataset(path) : create_dataset(path, {0}, type, layout);
  const hsize_t size = added.first + added.count;
  check(H5Dset_extent(column, &size), "extend " + path);
  for (hsize_t first = added.first; const std::vector<std::uint8_t>& chunk : chunks) {
    check(H5Dwrite_chunk(column, H5P_DEFAULT, 0, &first, chunk.size(), chunk.data()), "write " + path);
    first += layout.shape[0];
  }
}

void File::fill(const std::string& path, hid_t type, std::span<const std::uint8_t> values) {
  const std::string action = "write " + path;
  const Handle target = dataset(path);
  const Handle space(H5Dget_space(target), action);
  if (check(H5Sget_simple_extent_npoints(space), action) * H5Tget_size(type) != values.size()) {
    throw Error(path + " has an unexpected size");
  }
  check(H5Dwrite(target, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), action);
}

void File::link_external(const std::string& path, const std::string& other_file) {
  check(H5Lcreate_external(other_file.c_str(), path.c_str(), handle_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT),
        "link " + path);
}

void File::remove(const std::string& path) { check(H5Ldelete(handle_, path.c_str(), H5P_DEFAULT), "remove " + path); }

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
