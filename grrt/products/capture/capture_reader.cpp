#include "grrt/products/capture/capture_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/hdf5/hdf5.hpp"

namespace slowlight {
namespace {

template <class Action>
void with_capture(const std::filesystem::path& path, const Action& action) {
  try {
    action(hdf5::File::open(path));
  } catch (const hdf5::Error& cause) {
    throw InputError(fmt::format("cannot read the capture '{}': {}. It must be a whole file from `slowlight capture`.",
                                 path.string(), cause.what()));
  }
}

CaptureHeader read_capture_header(const hdf5::File& file) {
  CaptureHeader header{
      file.text({"header/config"}), file.text({"header/input_digest"}), {}, file.values<double>({"frames/time"})};
  header.coefficient_revision =
      file.has({"header/coefficient_revision"}) ? file.value<int>({"header/coefficient_revision"}) : 1;
  header.simulation.coordinates.system =
      coordinate_system_named(file.text({"header/simulation/coordinates"})).value_or(CoordinateSystem::kEks);
  std::ranges::copy(file.values<int>({"header/simulation/cells"}, 3), header.simulation.cells.begin());
  for (const auto& [name, value] : header.simulation.named_values()) {
    *value = file.value<double>({fmt::format("header/simulation/{}", name)});
  }
  const std::size_t frames = header.times_tg.size();
  header.accretion.resize(frames);
  for (const auto& [name, member] : kAccretionParts) {
    // Version 0.1.0 wrote only the first two.
    if (const hdf5::Item item{fmt::format("frames/{}", name)}; file.has(item)) {
      const std::vector<double> values = file.values<double>(item, frames);
      for (std::size_t frame = 0; frame < frames; ++frame) {
        header.accretion[frame].*member = values[frame];
      }
    }
  }
  return header;
}

/// Those of the place and plasma, and those of each frequency.
std::vector<std::string> list_row_columns(const hdf5::File& file) {
  std::vector<std::string> names;
  for (const std::string& name : file.children("rows")) {
    if (file.is_dataset("rows/" + name)) {
      names.push_back(name);
      continue;
    }
    for (const std::string& member : file.children("rows/" + name)) {
      names.push_back(fmt::format("{}/{}", name, member));
    }
  }
  return names;
}

}  // namespace

bool is_capture_file(const std::filesystem::path& path) {
  try {
    return hdf5::File::open(path).has({"header/capture_version"});
  } catch (const hdf5::Error&) {
    return false;
  }
}

CaptureReader::CaptureReader(std::filesystem::path path) : path_(std::move(path)) {
  with_capture(path_, [&](const hdf5::File& file) {
    if (const int version = file.value<int>({"header/capture_version"}); version != kCaptureVersion) {
      throw InputError(
          fmt::format("'{}' is a capture of version {}, and this program reads version {}. Update slowlight.",
                      path_.string(), version, kCaptureVersion));
    }
    header_ = read_capture_header(file);
    first_rows_ = file.values<double>({"rays/first_row"});
    row_counts_ = file.values<int>({"rays/row_count"}, ray_count());
    for (const std::string name : {"frame", "x", "y"}) {
      ray_columns_.integers[name] = file.values<int>({"rays/" + name}, ray_count());
    }
    ray_columns_.reals["energy"] = file.values<float>({"rays/energy"}, ray_count());
    row_columns_ = list_row_columns(file);
    row_count_ = hdf5::element_count(file.shape({"rows/kind"}));
    for (std::size_t ray = 0; ray < ray_count(); ++ray) {
      const int frame = of_rays("frame")[ray];
      if (!(first_rows_[ray] >= 0 && row_counts_[ray] > 0 &&
            first_rows_[ray] + row_counts_[ray] <= static_cast<double>(row_count_)) ||
          frame < 0 || frame >= std::ssize(header_.times_tg)) {
        throw hdf5::Error("its index points past its rows or frames");
      }
    }
  });
}

std::size_t CaptureReader::find(int frame, Pixel pixel) const {
  const std::array columns{of_rays("frame").data(), of_rays("x").data(), of_rays("y").data()};
  for (std::size_t ray = 0; ray < ray_count(); ++ray) {
    if (columns[0][ray] == frame && columns[1][ray] == pixel.x && columns[2][ray] == pixel.y) {
      return ray;
    }
  }
  throw InputError(fmt::format(
      "'{}' has no ray for pixel [{}, {}] of frame {}: it was not captured, or it misses the plasma.{}", path_.string(),
      pixel.x, pixel.y, frame,
      ray_count() > 0
          ? fmt::format(" One that it has is [{}, {}] of frame {}.", columns[1][0], columns[2][0], columns[0][0])
          : ""));
}

CaptureRows CaptureReader::read(std::span<const std::size_t> rays) const {
  CaptureRows rows;
  std::vector<hdf5::RowRun> runs;
  for (const std::size_t ray : rays) {
    const hdf5::RowRun run{static_cast<std::size_t>(first_rows_.at(ray)), static_cast<std::size_t>(row_counts_[ray])};
    rows.ray_starts.push_back(rows.row_count() + run.count);
    if (!runs.empty() && runs.back().first + runs.back().count == run.first) {
      runs.back().count += run.count;
    } else {
      runs.push_back(run);
    }
  }
  const auto spread = [&](const auto& per_ray, auto& per_row) {
    for (const auto& [name, values] : per_ray) {
      auto& column = per_row[name];
      std::ranges::for_each(
          rays, [&, &source = values](std::size_t ray) { column.insert(column.end(), row_counts_[ray], source[ray]); });
    }
  };
  spread(ray_columns_.integers, rows.integers);
  spread(ray_columns_.reals, rows.reals);
  with_capture(path_, [&](const hdf5::File& file) {
    for (const std::string& name : row_columns_) {
      if (const std::string path = "rows/" + name; file.stored_type(path).kind == hdf5::StoredType::Kind::kReal) {
        rows.reals[name] = file.values<float>(path, runs, rows.row_count());
      } else {
        rows.integers[name] = file.values<int>(path, runs, rows.row_count());
      }
    }
  });
  return rows;
}

void CaptureReader::stream(std::span<const std::size_t> rays,
                           const std::function<void(const CaptureRows&)>& use) const {
  constexpr int kBlockRows = 1 << 17;
  while (!rays.empty()) {
    std::size_t count = 0;
    for (std::int64_t rows = 0; count < rays.size() && rows < kBlockRows; ++count) {
      rows += row_counts_.at(rays[count]);
    }
    use(read(rays.first(count)));
    rays = rays.subspan(count);
  }
}

}  // namespace slowlight
