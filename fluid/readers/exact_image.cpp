#include "fluid/readers/exact_image.hpp"

#include <fcntl.h>

#include <algorithm>
#include <deque>
#include <map>

#include "base/hdf5/bulk_read.hpp"
#include "fluid/readers/hdf5_dump.hpp"

namespace slowlight {
namespace {

/// The pieces are the hollow image, the bytes before the first field, and then for each field its name and the bytes
/// that follow it.
constexpr std::string_view kLabel = "HDF5 in pieces\n";

}  // namespace

Bytes with_exact_image(Bytes hollow, const hdf5::File& file, const std::vector<std::string>& fields) {
  const std::string path = hdf5::path_of(file.id());
  const OpenFile source(path, O_RDONLY);
  std::map<std::size_t, const std::string*> by_offset;
  for (const std::string& field : fields) {
    const hdf5::Handle dataset = file.dataset(field);
    const hid_t type = memory_type(field_type(file, field).value_or(ValueType::kFloat32));
    if (file.offset_of(field) > source.size() || hdf5::path_of(dataset) != path ||
        H5Tequal(hdf5::Handle(H5Dget_type(dataset), "read the type of " + field), type) <= 0 ||
        !by_offset.emplace(file.offset_of(field), &field).second) {
      return hollow;
    }
  }
  by_offset.emplace(source.size(), nullptr);
  std::deque<Bytes> between;
  std::vector<Piece> pieces{hollow};
  for (std::size_t done = 0; const auto& [offset, field] : by_offset) {
    if (offset < done) {
      return hollow;
    }
    source.read(done, between.emplace_back(offset - done));
    pieces.emplace_back(between.back());
    if (field != nullptr) {
      pieces.push_back(bytes_of(*field));
      done = offset + file.stored_bytes(*field);
    }
  }
  return join_pieces(kLabel, pieces);
}

Piece hollow_image_in(Piece skeleton) {
  const auto pieces = split_pieces(kLabel, skeleton, 2);
  return pieces ? pieces->front() : skeleton;
}

bool write_exact_image(const OpenFile& target, const DumpContents& contents) {
  std::optional<std::vector<Piece>> pieces = split_pieces(kLabel, contents.skeleton, 2);
  for (std::size_t name = 2; pieces && name < pieces->size(); name += 2) {
    const auto field = std::ranges::find(contents.fields, text_of((*pieces)[name]), &FieldLayout::dataset);
    if (field == contents.fields.end() || contents.values[field - contents.fields.begin()].empty()) {
      return false;
    }
    (*pieces)[name] = contents.values[field - contents.fields.begin()];
  }
  for (std::size_t piece = 1; pieces && piece < pieces->size(); ++piece) {
    target.append((*pieces)[piece]);
  }
  return pieces.has_value();
}

}  // namespace slowlight
