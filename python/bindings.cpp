#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/ranges.hpp"
#include "codec/decode/field_reader.hpp"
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
nb::object as_array(std::vector<float> values) {
  auto owned = std::make_unique<std::vector<float>>(std::move(values));
  const nb::capsule owner(owned.get(),
                          [](void* pointer) noexcept { delete static_cast<std::vector<float>*>(pointer); });
  std::vector<float>& kept = *owned.release();
  return nb::cast(nb::ndarray<nb::numpy, float>(kept.data(), {kept.size()}, owner));
}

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
