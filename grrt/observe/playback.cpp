#include "grrt/observe/playback.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/hdf5/extend_file.hpp"
#include "base/parallel_for.hpp"
#include "base/ranges.hpp"
#include "grrt/products/ipole_image.hpp"

namespace slowlight {
namespace {

/// Programs round the hours of one date differently.
constexpr double kSlackHours = 1e-7;

void write_ehtim_header(hdf5::File& file, const StoredImage& image, const Target& target) {
  file.write({"header"}, {0}, std::array<int, 1>().data());
  for (const auto& [name, text] :
       std::map<std::string, std::string>{{"mjd", std::to_string(target.mjd)},
                                          {"psize", fmt::format("{}", image.pixel_uas() / kUasPerRadian)},
                                          {"source", target.name},
                                          {"ra", fmt::format("{}", target.right_ascension_deg * 12 / 180)},
                                          {"dec", fmt::format("{}", target.declination_deg)},
                                          {"rf", fmt::format("{}", target.frequency_hz)},
                                          {"polrep", "stokes"},
                                          {"pol_prim", "I"},
                                          {"written_by", "slowlight"}}) {
    file.write({"header", name}, text);
  }
}

/// Row 0 is north, and column 0 east.
void write_ehtim_frame(hdf5::File& file, const StoredImage& image, hsize_t frame, hsize_t frames) {
  const std::array<hsize_t, 3> shape{frames, static_cast<hsize_t>(image.height), static_cast<hsize_t>(image.width)};
  const std::array<hsize_t, 3> first{frame, 0, 0};
  const std::array<hsize_t, 3> count{1, shape[1], shape[2]};
  const hdf5::Handle space(H5Screate_simple(3, shape.data(), nullptr), "write a frame");
  const hdf5::Handle part(H5Screate_simple(3, count.data(), nullptr), "write a frame");
  H5Sselect_hyperslab(space, H5S_SELECT_SET, first.data(), nullptr, count.data(), nullptr);
  std::vector<float> values(image.pixel_count());
  for (int stokes = 0; stokes < (image.is_polarized ? 4 : 1); ++stokes) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      values[at] = static_cast<float>(image.stokes(at % shape[2] * shape[1] + shape[1] - 1 - at / shape[2], stokes) *
                                      image.flux_scale);
    }
    const std::string name(1, "IQUV"[stokes]);
    const hdf5::Handle dataset =
        frame > 0 ? file.dataset(name)
                  : hdf5::Handle(H5Dcreate2(file.id(), name.c_str(), H5T_NATIVE_FLOAT, space, H5P_DEFAULT,
                                            hdf5::timeless(H5P_DATASET_CREATE), H5P_DEFAULT),
                                 "write " + name);
    hdf5::check(H5Dwrite(dataset, H5T_NATIVE_FLOAT, part, space, H5P_DEFAULT, values.data()), "write " + name);
  }
}

}  // namespace

std::vector<ShownFrame> schedule_frames(std::span<const ImageEntry> movie, double start_tg, double first_hours,
                                        double last_hours, bool loops) {
  if (movie.size() == 1) {
    return {{first_hours - kSlackHours, movie.data()}, {last_hours + kSlackHours, movie.data()}};
  }
  const double hours_per_tg = movie[0].header.scale.hole().time_s() / 3600;
  if (!(hours_per_tg > 0)) {
    throw InputError(fmt::format("'{}' does not give the hole's mass, so the movie has no pace. Pass --each-frame.",
                                 movie[0].path.string()));
  }
  const double begin_tg = movie.front().header.time_tg;
  const double end_tg = movie.back().header.time_tg;
  const double needed_tg = (last_hours - first_hours) / hours_per_tg;
  if (start_tg < begin_tg || start_tg + (loops ? 0 : needed_tg) > end_tg) {
    throw InputError(fmt::format(
        "the data last {:.3g} h, which is t = {:.3f} to {:.3f} M, but the movie covers {:.3f} to {:.3f} M. Change "
        "--start, or pass --loop or --each-frame.",
        last_hours - first_hours, start_tg, start_tg + needed_tg, begin_tg, end_tg));
  }
  const double period_tg = (end_tg - begin_tg) * (1 + 1 / static_cast<double>(movie.size() - 1));
  if (needed_tg / period_tg * static_cast<double>(movie.size()) > kMostFrames) {
    throw InputError(
        fmt::format("in a loop, the movie would pass the limit of {} frames. Pass --each-frame.", kMostFrames));
  }
  std::vector<ShownFrame> frames;
  for (double lap_tg = 0; frames.empty() || (loops && frames.back().hours < last_hours); lap_tg += period_tg) {
    for (const ImageEntry& image : movie) {
      frames.push_back({first_hours + (image.header.time_tg + lap_tg - start_tg) * hours_per_tg, &image});
    }
  }
  frames.front().hours -= kSlackHours;
  frames.back().hours += kSlackHours;
  return frames;
}

std::vector<Visibility> observe_playing(std::span<const ShownFrame> frames, std::span<const UvPoint> points,
                                        PixelShape shape, int threads) {
  struct Use {
    std::size_t point;
    int side;
    double weight;
  };
  std::map<const ImageEntry*, std::vector<Use>> uses;
  for (std::size_t point = 0; point < points.size(); ++point) {
    const auto later =
        std::ranges::upper_bound(frames.begin() + 1, frames.end() - 1, points[point].hours, {}, &ShownFrame::hours);
    const ShownFrame& earlier = *std::prev(later);
    const double weight =
        earlier.image == later->image ? 0 : (points[point].hours - earlier.hours) / (later->hours - earlier.hours);
    uses[earlier.image].push_back({point, 0, 1 - weight});
    if (weight > 0) {
      uses[later->image].push_back({point, 1, weight});
    }
  }
  const auto work = transformed(uses, [](const auto& entry) { return &entry; });
  std::vector<std::array<Visibility, 2>> sides(points.size());
  parallel_for(work.size(), threads, [&](std::size_t index) {
    const std::vector<Use>& own = work[index]->second;
    const std::vector<Visibility> seen =
        visibilities_of(read_image(work[index]->first->path),
                        transformed(own, [&](const Use& use) { return points[use.point]; }), shape);
    for (std::size_t at = 0; at < own.size(); ++at) {
      std::ranges::transform(seen[at], sides[own[at].point][own[at].side].begin(),
                             [&](std::complex<double> value) { return own[at].weight * value; });
    }
  });
  return transformed(sides, [](std::array<Visibility, 2> parts) {
    std::ranges::transform(parts[0], parts[1], parts[0].begin(), std::plus());
    return parts[0];
  });
}

void write_ehtim_movie(const std::filesystem::path& path, std::span<const ShownFrame> frames, const Target& target) {
  const StoredImage& first = frames[0].image->header;
  publish_with(path, Durability::kAtomic, [&](const OpenFile& partial) {
    partial.append(hdf5::File::create_in_memory().image());
    hdf5::extend_file(partial.path(), frames.size() * 4 * sizeof(float) * first.width * first.height,
                      [&](hdf5::File& file) {
                        write_ehtim_header(file, first, target);
                        file.write({"times"}, {frames.size()}, transformed(frames, &ShownFrame::hours).data());
                        for (std::size_t frame = 0; frame < frames.size(); ++frame) {
                          write_ehtim_frame(file, read_image(frames[frame].image->path), frame, frames.size());
                        }
                      });
  });
}

bool is_our_ehtim_movie(const std::filesystem::path& path) {
  try {
    const hdf5::File file = hdf5::File::open(path);
    return file.has({"header", "written_by"}) && file.text({"header", "written_by"}) == "slowlight";
  } catch (const hdf5::Error&) {
    return false;
  }
}

}  // namespace slowlight
