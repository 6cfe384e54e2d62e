#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/ranges.hpp"
#include "codec/decode/field_reader.hpp"
#include "grrt/measure/measure_run.hpp"
#include "grrt/pipeline/frame_stream.hpp"

namespace slowlight {
namespace {

namespace nb = nanobind;

class PythonWarnings : public Reporter {
 public:
  void warn(const std::string& message) override {
    if (PyErr_WarnEx(PyExc_UserWarning, message.c_str(), 3) != 0) {
      throw nb::python_error();
    }
  }
};

/// Python takes over the memory.
template <class Real>
nb::object as_array(std::vector<Real> values) {
  auto owned = std::make_unique<std::vector<Real>>(std::move(values));
  const nb::capsule owner(owned.get(), [](void* pointer) noexcept { delete static_cast<std::vector<Real>*>(pointer); });
  std::vector<Real>& kept = *owned.release();
  return nb::cast(nb::ndarray<nb::numpy, Real>(kept.data(), {kept.size()}, owner));
}

/// What `measure` needs of a frame beside its fields in Python, which carries it as a list of numbers.
struct FrameFacts {
  SourceScale scale;
  Pointing pointing;
  Accretion accretion;
};
using PackedFacts = std::array<double, sizeof(FrameFacts) / sizeof(double)>;

nb::dict next_frame(FrameStream& stream) {
  for (bool is_ready = false; !is_ready;) {
    if (PyErr_CheckSignals() != 0) {
      throw nb::python_error();
    }
    const nb::gil_scoped_release unlocked;
    is_ready = stream.wait(std::chrono::milliseconds(50));
  }
  for (const std::string& message : stream.take_warnings()) {
    PythonWarnings().warn(message);
  }
  std::optional<FrameStream::Item> item = stream.next();
  if (!item) {
    throw nb::stop_iteration();
  }
  const StoredImage& first = item->images[0];
  nb::dict frame;
  frame["index"] = item->index;
  frame["count"] = item->count;
  frame["mass_unit_g"] = item->mass_unit_g;
  frame["time"] = first.time_tg;
  frame["pixels"] = nb::make_tuple(first.width, first.height);
  frame["fov_uas"] = first.fov_uas;
  frame["jansky_per_pixel"] = first.flux_scale;
  frame["facts"] = std::bit_cast<PackedFacts>(FrameFacts{first.scale, first.pointing, first.accretion});
  nb::list images;
  for (StoredImage& image : item->images) {
    images.append(nb::make_tuple(image.frequency_hz, as_array(std::move(image.polarized)),
                                 as_array(std::move(image.optical_depth))));
  }
  frame["images"] = images;
  return frame;
}

void start_stream(FrameStream* place, const std::filesystem::path& path, const std::optional<std::string>& text,
                  const std::vector<std::string>& overrides, bool may_repeat) {
  PythonWarnings reporter;
  new (place) FrameStream(read_render_config({path, text}, overrides, reporter), may_repeat);
}

using Radii = std::array<double, 2>;
using MeasuredMovie = std::function<std::vector<MovieSummary>(const MeasureSettings&, int threads, Reporter&)>;

/// The JSON of `slowlight measure`, and the maps by name.
nb::tuple report_measures(double blur_uas, const Radii& annulus, const MeasuredMovie& measure) {
  if (!(blur_uas >= 0 && blur_uas <= 1e9 && annulus[0] >= 0 && annulus[1] > annulus[0])) {
    throw InputError("`blur` must be from 0 to 1e9, and `annulus` two rising radii. Give both in uas.");
  }
  const MeasureSettings settings{blur_uas, {annulus[0], annulus[1]}};
  std::string json;
  std::vector<MeasureMap> maps;
  {
    const nb::gil_scoped_release unlocked;
    Reporter silent;
    const std::vector<MovieSummary> summaries = measure(settings, Device(Backend::kCpu, 0).threads(), silent);
    json = measures_json(summaries, settings);
    make_maps(summaries, settings, &MovieSummary::mean_image,
              [&](MeasureMap&& map) { maps.push_back(std::move(map)); });
  }
  nb::dict arrays;
  for (MeasureMap& map : maps) {
    arrays[map.name.c_str()] = as_array(std::move(map.values)).attr("reshape")(map.rows, -1);
  }
  return nb::make_tuple(json, arrays);
}

nb::tuple measure_path(const std::filesystem::path& path, std::optional<double> blur_uas, const Radii& annulus) {
  return report_measures(blur_uas ? *blur_uas : blur_for(path), annulus,
                         [&](const MeasureSettings& settings, int threads, Reporter& reporter) {
                           return measure_files({&path, 1}, settings, true, threads, reporter);
                         });
}

/// `stokes` is [frame, frequency, x, y, Stokes parameter].
nb::tuple measure_arrays(const nb::ndarray<const float, nb::shape<-1, -1, -1, -1, 4>, nb::device::cpu>& stokes,
                         const std::vector<double>& times_tg, const std::vector<double>& frequencies_hz,
                         const std::vector<PackedFacts>& facts, double fov_uas, double flux_scale,
                         std::optional<double> blur_uas, const Radii& annulus) {
  if (stokes.size() == 0 || stokes.shape(0) != times_tg.size() || stokes.shape(0) != facts.size() ||
      stokes.shape(1) != frequencies_hz.size() ||
      std::ranges::adjacent_find(times_tg, std::greater_equal()) != times_tg.end() || !(fov_uas > 0)) {
    throw InputError(
        "the movie's images do not match its frequencies and its rising times. Measure it as it was rendered.");
  }
  const auto view = stokes.view();
  const auto image_at = [&](std::size_t index) {
    const std::size_t frame = index / frequencies_hz.size();
    const std::size_t frequency = index % frequencies_hz.size();
    const auto [scale, pointing, accretion] = std::bit_cast<FrameFacts>(facts[frame]);
    StoredImage image{.width = static_cast<int>(view.shape(2)),
                      .height = static_cast<int>(view.shape(3)),
                      .fov_uas = fov_uas,
                      .frequency_hz = frequencies_hz[frequency],
                      .time_tg = times_tg[frame],
                      .flux_scale = flux_scale,
                      .polarized = std::vector<float>(view.shape(2) * view.shape(3) * Image::kPolarizedValues),
                      .early_flux_jy = kUnknown,
                      .accretion = accretion,
                      .scale = scale,
                      .pointing = pointing};
    for (std::size_t pixel = 0; pixel < image.pixel_count(); ++pixel) {
      for (int which = 0; which < 4; ++which) {
        image.polarized[pixel * Image::kPolarizedValues + which] =
            view(frame, frequency, pixel / image.height, pixel % image.height, which);
      }
    }
    return image;
  };
  return report_measures(
      blur_uas.value_or(kUsualBlurUas), annulus, [&](const MeasureSettings& settings, int threads, Reporter& reporter) {
        return measure_images(times_tg.size() * frequencies_hz.size(), image_at, settings, true, threads, reporter);
      });
}

void open_reader(FieldReader* place, const std::filesystem::path& path) {
  PythonWarnings reporter;
  new (place) FieldReader(path, reporter);
}

nb::object read_field(const FieldReader& reader, double time_tg, const std::string& field, const Index3& first,
                      const Index3& end, bool lists_blocks) {
  using enum FieldReader::Indexing;
  std::vector<float> values;
  {
    const nb::gil_scoped_release unlocked;
    values = reader.read(time_tg, field, first, end, lists_blocks ? kListedBlocks : kFinestGrid);
  }
  return as_array(std::move(values));
}

/// The native coordinates of some cells of one level.
std::vector<double> native_centres(const FieldReader& reader, int axis, int level, int first, int count) {
  return transformed(std::views::iota(first, first + count), [&](int cell) {
    return reader.simulation().centre(axis, reader.mesh().centre(axis, level, cell) - 0.5);
  });
}

/// As [x1][x2].
std::vector<double> polar_angles(const FieldReader& reader, const std::vector<double>& x1,
                                 const std::vector<double>& x2) {
  return transformed(std::views::iota(std::size_t{0}, x1.size() * x2.size()), [&](std::size_t at) {
    return reader.simulation().coordinates.theta(x1[at / x2.size()], x2[at % x2.size()]).value;
  });
}

}  // namespace
}  // namespace slowlight

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's own parameter
NB_MODULE(_core, module) {
  using namespace slowlight;
  module.attr("version") = SLOWLIGHT_VERSION;
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  module.def("measure_path", measure_path, nb::arg(), nb::arg().none(), nb::arg());
  module.def("measure_arrays", measure_arrays, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg());
  nb::class_<FrameStream>(module, "FrameStream")
      .def("__init__", start_stream, nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("__iter__", [](nb::handle self) { return self; })
      .def("__next__", next_frame);
  nb::class_<FieldReader>(module, "FieldReader")
      .def("__init__", open_reader)
      .def("times", [](const FieldReader& reader) { return reader.manifest().times_tg; })
      .def("cells", [](const FieldReader& reader) { return reader.cells(FieldReader::Indexing::kFinestGrid); })
      .def("block_cells", [](const FieldReader& reader) { return reader.mesh().block_size(); })
      .def("levels", [](const FieldReader& reader) { return transformed(reader.mesh().leaves(), &LeafBlock::level); })
      .def("locations",
           [](const FieldReader& reader) { return transformed(reader.mesh().leaves(), &LeafBlock::location); })
      .def("spin",
           [](const FieldReader& reader) { return known_parameters(reader.simulation()).spin.value_or(std::nan("")); })
      .def("is_cartesian", [](const FieldReader& reader) { return reader.simulation().coordinates.is_cartesian(); })
      .def("fields", &FieldReader::fields)
      .def("native_centres", native_centres)
      .def("polar_angles", polar_angles)
      .def("read", read_field);
}
