#include "fluid/readers/hdf5_dump.hpp"

#include <algorithm>

#include "base/hdf5/bulk_read.hpp"
#include "base/open_writers.hpp"
#include "base/ranges.hpp"
#include "fluid/readers/exact_image.hpp"

namespace slowlight {
namespace {

class Hdf5Reader : public DumpReader {
 public:
  Hdf5Reader(hdf5::File file, Hdf5Dialect dialect, bool is_unclosed = false)
      : file_(std::move(file)), dialect_(std::move(dialect)), is_unclosed_(is_unclosed) {}

  std::optional<DumpHeader> header() const override {
    const auto found = std::ranges::count_if(dialect_.items, [&](const hdf5::Item& item) { return file_.has(item); });
    // HDF5 writes the list of a file's contents last, so a dump that was cut off can look like something else.
    if (found == 0 && file_.children("/").empty()) {
      throw unfinished_dump("it opens, but is empty");
    }
    if (found > 0 && is_unclosed_) {
      throw unfinished_dump(
          "its writer has not closed it",
          "Wait for it, or move it out of the folder; if you know that it is whole, `h5clear -s` marks it so.");
    }
    return found == std::ssize(dialect_.items) ? std::optional(dialect_.read_header(file_)) : std::nullopt;
  }

  ReadResult read(std::span<const FieldLayout> fields, std::span<Bytes> values, const Pages& pages,
                  int threads) const override {
    ReadResult result{0, true};
    std::vector<hdf5::BulkTarget> whole;
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const hdf5::BulkTarget target{fields[index].dataset, memory_type(fields[index].type), values[index]};
      if (target.bytes.empty()) {
        continue;
      }
      if (const auto bytes = pages.empty() ? std::nullopt : hdf5::read_pages(file_, target, pages[index], threads)) {
        result = {result.bytes + *bytes, false};
      } else {
        whole.push_back(target);
      }
    }
    result.bytes += hdf5::read_in_bulk(file_, whole, threads);
    return result;
  }

  Skeleton skeleton(const std::vector<std::string>& stored, const std::vector<std::string>& dropped) const override {
    const bool drops_none = std::ranges::none_of(dropped, [&](const std::string& name) { return file_.has({name}); });
    Skeleton result{file_.hollow_image(stored, dropped), drops_none && !hdf5::has_user_block(file_.id())};
    if (dialect_.restores_bytes && result.is_complete) {
      result.image = with_exact_image(std::move(result.image), file_, stored);
    }
    return result;
  }

  bool reads_pages(const FieldLayout& field) const override { return !file_.has_filters(field.dataset); }
  std::optional<std::size_t> stored_bytes(const FieldLayout& field) const override {
    return file_.stored_bytes(field.dataset);
  }

 private:
  hdf5::File file_;
  Hdf5Dialect dialect_;
  bool is_unclosed_;
};

void write_hdf5_dump(const OpenFile& target, const DumpContents& contents) {
  if (write_exact_image(target, contents)) {
    return;
  }
  const Piece hollow = hollow_image_in(contents.skeleton);
  const std::size_t bytes = hollow.size() + total_of(contents.values, std::ranges::size);
  target.append(hollow);
  target.reserve(bytes + 4096);  // HDF5 does not recover well from a full disk
  hdf5::File file = hdf5::File::open_for_writing(target.path());
  for (std::size_t index = 0; index < contents.fields.size(); ++index) {
    if (!contents.values[index].empty()) {
      file.fill(contents.fields[index].dataset, memory_type(contents.fields[index].type), contents.values[index]);
    }
  }
  for (const std::string& dataset : contents.unwanted) {
    if (file.has({dataset})) {
      file.remove(dataset);
    }
  }
  file.close();
}

}  // namespace

DumpFormat hdf5_format(DumpFormat format, const Hdf5Dialect& dialect) {
  format.open = [dialect](const std::filesystem::path& path) {
    const bool is_unclosed = has_hdf5_writer_mark(path);  // first, since the writer may close it meanwhile
    return std::make_unique<Hdf5Reader>(hdf5::File::open(path), dialect, is_unclosed);
  };
  format.skeleton_header = [dialect](std::span<const std::uint8_t> skeleton) {
    const Piece hollow = hollow_image_in(skeleton);
    return text_of(hollow).starts_with(kHdf5Signature) ? Hdf5Reader(hdf5::File::open_image(hollow), dialect).header()
                                                       : std::nullopt;
  };
  format.write = write_hdf5_dump;
  return format;
}

std::unique_ptr<DumpReader> hdf5_reader(hdf5::File file, const Hdf5Dialect& dialect) {
  return std::make_unique<Hdf5Reader>(std::move(file), dialect);
}

std::optional<ValueType> field_type(const hdf5::File& file, const std::string& dataset) {
  using Kind = hdf5::StoredType::Kind;
  const auto [kind, bytes] = file.stored_type(dataset);
  if (kind == Kind::kReal && (bytes == 4 || bytes == 8)) {
    return bytes == 4 ? ValueType::kFloat32 : ValueType::kFloat64;
  }
  return kind == Kind::kSigned && bytes == 4 ? std::optional(ValueType::kInt32) : std::nullopt;
}

std::optional<FieldLayout> whole_grid_field(const hdf5::File& file, const std::string& name, const Index3& cells) {
  const hdf5::Shape shape = file.is_dataset(name) ? file.shape({name}) : hdf5::Shape();
  if (shape.size() < 3 || shape.size() > 4 ||
      hdf5::Shape(cells.begin(), cells.end()) != hdf5::Shape(shape.begin(), shape.begin() + 3)) {
    return std::nullopt;
  }
  const std::optional<ValueType> type = field_type(file, name);
  const std::size_t components = shape.size() == 4 ? shape[3] : 1;
  if (!type || components < 1 || components > 256) {
    return std::nullopt;
  }
  return FieldLayout::of_whole_grid(name, *type, cells, components);
}

hid_t memory_type(ValueType type) {
  return type == ValueType::kFloat32   ? hdf5::native_type<float>()
         : type == ValueType::kFloat64 ? hdf5::native_type<double>()
                                       : hdf5::native_type<int>();
}

}  // namespace slowlight
