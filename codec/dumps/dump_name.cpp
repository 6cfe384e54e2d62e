#include "codec/dumps/dump_name.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "codec/io/files.hpp"
#include "kernels/platform/errors.hpp"

namespace slowlight {

namespace fs = std::filesystem;

DumpName::DumpName(const fs::path& file) : path(file) {
  const std::string stem = file.stem().string();
  const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
  is_numbered = std::from_chars(stem.data() + digits, stem.data() + stem.size(), number).ec == std::errc();
  prefix = stem.substr(0, digits);
}

std::string DumpName::stream() const {
  const std::string block = path.stem().stem().extension().string();
  return block.starts_with(".out") ? block.substr(1) : "";
}

std::vector<DumpName> list_dump_names(const fs::path& folder, const std::string& known_prefix) {
  struct Family {
    std::ptrdiff_t count = 0;
    std::int64_t changed_ns = 0;  ///< of one of its files
  };
  std::map<std::string, Family> families;
  std::vector<DumpName> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path extension = entry.path().extension();
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && (extension == ".phdf" || extension == ".h5" || extension == ".hdf5")) {
      Family& family = families[names.emplace_back(entry.path()).prefix];
      if (++family.count == 1) {
        family.changed_ns = stamp_of(entry.path()).value_or(FileStamp()).changed_ns;
      }
    }
  }
  if (error) {
    throw InputError(fmt::format("cannot list '{}': {}. Check its permissions.", folder.string(), error.message()));
  }
  std::ranges::sort(names, {}, [&](const DumpName& name) {
    const Family& family = families.at(name.prefix);
    return std::tuple(!name.is_numbered, name.prefix != known_prefix, -family.count, family.changed_ns,
                      std::string_view(name.prefix), name.number, std::string_view(name.path.native()));
  });
  return names;
}

}  // namespace slowlight
