#include <fmt/format.h>

#include <numbers>
#include <utility>

#include "base/hdf5/hdf5.hpp"
#include "grrt/products/image_seal.hpp"
#include "grrt/products/ipole_image.hpp"

namespace slowlight {
namespace {

using std::numbers::pi;

/// Early versions of ipole give the extents only in M.
double field_of_view_uas(const hdf5::File& file, const std::string& axis) {
  const auto number = [&](const std::string& name) { return file.value<double>({"header/" + name}); };
  const std::string name = "camera/fov" + axis + "_dsource";
  return file.has({"header/" + name}) && number(name) != 0
             ? number(name)
             : number("camera/d" + axis) * number("units/L_unit") / number("dsource") * 180 / pi * 3600e6;
}

Pointing read_pointing(const hdf5::File& file) {
  const auto number = [&](const std::string& name) {
    return file.has({"header/camera/" + name}) ? file.value<double>({"header/camera/" + name}) : 0;
  };
  return {field_of_view_uas(file, "y"),    number("xoff"),     number("yoff"),
          0 - number("rotcam") * 180 / pi, number("thetacam"), number("phicam")};
}

void read_source(const hdf5::File& file, StoredImage& image) {
  const auto number = [&](const std::string& name, double otherwise = kUnknown) {
    return file.has({name}) ? file.value<double>({name}) : otherwise;
  };
  double spin = number("header/a", number("fluid_header/a"));
  for (const char* metric : {"mks", "mmks", "fmks", "eks", "mks3"}) {
    spin = std::isnan(spin) ? number(fmt::format("fluid_header/geom/{}/a", metric)) : spin;
  }
  image.scale = {number("header/units/L_unit"), number("header/dsource"), number("header/units/M_unit"), spin};
  image.accretion = {number("Mdot") / image.mass_rate_g_s(1), number("Ladv")};
  for (const auto& [name, member] : kAccretionParts) {
    image.accretion.*member = number(fmt::format("fluxes/{}", name), image.accretion.*member);
  }
}

void read_pixels(const hdf5::File& file, bool has_values, StoredImage& image) {
  const std::string name = image.is_polarized ? "pol" : "unpol";
  const hdf5::Shape shape = file.shape({name});
  if (image.is_polarized ? shape.size() != 3 || shape[2] != Image::kPolarizedValues : shape.size() != 2) {
    throw hdf5::Error(image.is_polarized ? "its pol is not shaped [nx, ny, 5]" : "its unpol is not shaped [nx, ny]");
  }
  image.width = static_cast<int>(shape[0]);
  image.height = static_cast<int>(shape[1]);
  if (!has_values) {
    return;
  }
  image.polarized = file.values<float>({name});
  if (!image.is_polarized) {
    const std::vector<float> intensity = std::exchange(image.polarized, {});
    image.polarized.resize(intensity.size() * Image::kPolarizedValues);
    for (std::size_t pixel = 0; pixel < intensity.size(); ++pixel) {
      image.polarized[pixel * Image::kPolarizedValues] = intensity[pixel];
    }
  } else if (file.has({"header/evpa_0"}) && file.text({"header/evpa_0"}).starts_with('W')) {
    for (std::size_t first = 0; first < image.polarized.size(); first += Image::kPolarizedValues) {
      image.polarized[first + kStokesQ] *= -1;
      image.polarized[first + kStokesU] *= -1;
    }
  }
}

StoredImage read_any_image(const std::filesystem::path& path, bool wants_polarized, bool has_values = true) {
  try {
    const hdf5::File file = hdf5::File::open(path);
    const auto number = [&](const char* name) { return file.value<double>({name}); };
    StoredImage image{.is_polarized = !file.has({"unpol"}) || (wants_polarized && file.has({"pol"}))};
    read_pixels(file, has_values, image);
    image.fov_uas = field_of_view_uas(file, "x");
    image.frequency_hz = number("header/freqcgs");
    image.time_tg = number("header/t");
    image.flux_scale = number("header/scale");
    image.pointing = read_pointing(file);
    read_source(file, image);
    if (has_values && file.has({"header/digest"})) {
      image.optical_depth = file.values<float>({"tau"}, image.pixel_count());
      image.early_flux_jy = number("Ftot_early");
    }
    if (file.has({"header/camera/pixel_level"})) {
      image.pixel_level = file.value<int>({"header/camera/pixel_level"});
    }
    return image;
  } catch (const hdf5::Error& cause) {
    throw InputError(fmt::format("cannot read the image '{}': {}. It must be in ipole's layout, with `pol` or `unpol`.",
                                 path.string(), cause.what()));
  }
}

}  // namespace

bool is_image_file(const std::filesystem::path& path) {
  try {
    const hdf5::File file = hdf5::File::open(path);
    return file.has({"pol"}) || file.has({"unpol"});
  } catch (const hdf5::Error&) {
    return false;
  }
}

std::string digest_of_image(const std::filesystem::path& path) {
  try {
    return state_of_image(path) == ImageState::kAsWritten ? hdf5::File::open(path).text({"header/digest"}) : "";
  } catch (const hdf5::Error&) {
    return "";
  }
}

StoredImage read_image(const std::filesystem::path& path) { return read_any_image(path, true); }

StoredImage read_image_header(const std::filesystem::path& path) { return read_any_image(path, true, false); }

StoredImage read_unpolarized_image(const std::filesystem::path& path) { return read_any_image(path, false); }

}  // namespace slowlight
