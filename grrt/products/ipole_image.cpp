#include "grrt/products/ipole_image.hpp"

#include <fmt/format.h>

#include <numbers>

#include "base/hdf5/hdf5.hpp"
#include "base/text.hpp"
#include "grrt/config/keys.hpp"
#include "grrt/products/image_seal.hpp"

namespace slowlight {
namespace {

using std::numbers::pi;

void write_camera(hdf5::File& file, const RenderConfig& config, double time_tg) {
  const CameraConfig& camera = config.camera;
  const std::array<std::pair<const char*, int>, 2> axes{{{"x", camera.width}, {"y", camera.height}}};
  for (const auto& [axis, pixels] : axes) {
    const double extent_rg = camera.fov_rg / camera.width * pixels;
    file.write({fmt::format("header/camera/n{}", axis)}, pixels);
    file.write({fmt::format("header/camera/d{}", axis)}, extent_rg);
    file.write({fmt::format("header/camera/fov{}", axis)}, extent_rg / camera.radius_rg);
    file.write({fmt::format("header/camera/fov{}_dsource", axis)}, extent_rg * config.black_hole.uas_per_rg());
  }
  file.write({"header/camera/rotcam"}, 0 - camera.position_angle_deg * pi / 180);
  file.write({"header/camera/xoff"}, camera.offset_x);
  file.write({"header/camera/yoff"}, camera.offset_y);
  file.write({"header/t"}, time_tg);
}

void write_camera_position(hdf5::File& file, const CameraConfig& camera, const Coordinates& coordinates) {
  const double x1 = std::log(camera.radius_rg);
  const std::array position{0.0, x1, coordinates.x2_at(x1, camera.inclination_deg * pi / 180, 0.5),
                            camera.azimuth_deg * pi / 180};
  file.write({"header/camera/x"}, {4}, position.data());
}

void write_model(hdf5::File& file, const RenderConfig& config) {
  file.write({"header/version"}, std::string("slowlight " SLOWLIGHT_VERSION));
  file.write({"header/githash"}, std::string("n/a"));
  file.write({"header/dsource"}, config.black_hole.distance_cm());
  file.write({"header/scale"}, flux_scale(config.black_hole, config.camera));
  file.write({"header/evpa_0"}, std::string("N"));
  file.write({"header/units/L_unit"}, config.black_hole.length_cm());
  file.write({"header/units/T_unit"}, config.black_hole.time_s());
  file.write({"header/units/Thetae_unit"}, 0.0);  // as in ipole: with R_high it differs from cell to cell
}

/// Each key that names a dataset. Those of the electrons that do not apply are left out, unless ipole's files have
/// them.
void write_keys(hdf5::File& file, const RenderConfig& config) {
  for (const Key& key : config_keys()) {
    const bool is_idle = key.header_dataset.starts_with("electrons/") && !key.applies(config) &&
                         key.leaf() != "distribution" && key.leaf() != "bremsstrahlung";
    if (!key.header_dataset.empty() && !is_idle) {
      std::visit(
          [&]<class Value>(const Value& value) {
            if constexpr (!std::is_same_v<Value, std::monostate>) {
              file.write({"header/" + key.header_dataset}, value);
            }
          },
          key.form.write(config).scalar);
    }
  }
}

void write_ipole_electrons(hdf5::File& file, const RenderConfig& config) {
  constexpr int kUnlistedType = -1;
  const bool is_simulated = !config.source.is_set();
  const ModelValues values = config.plasma.temperature_values();
  const auto ratio = [&](const char* name, double otherwise) {
    return values.has("ratio") ? values["ratio"] : values.has(name) && is_simulated ? values[name] : otherwise;
  };
  file.write({"header/electrons/type"}, is_simulated ? config.plasma.temperature_model().ipole_type : kUnlistedType);
  file.write({"header/electrons/rlow"}, ratio("r_low", 1));
  file.write({"header/electrons/rhigh"}, ratio("r_high", 0));
  if (is_simulated) {
    file.write({"header/electrons/sigma_cut"}, config.plasma.sigma_cut);
  }
  if (values.has("ratio")) {
    file.write({"header/electrons/tp_over_te"}, values["ratio"]);
  }
  if (!file.has({"header/electrons/beta_crit"})) {
    file.write({"header/electrons/beta_crit"}, 1.0);
  }
}

/// In iharm's layout, whatever the dump's.
void write_fluid_header(hdf5::File& file, const Simulation& simulation) {
  const Coordinates& coordinates = simulation.coordinates;
  const std::string metric = coordinates.system == CoordinateSystem::kFmks ? "MMKS" : name_of(coordinates.system);
  file.write({"fluid_header/metric"}, metric);
  file.write({"fluid_header/gam"}, simulation.gamma);
  file.write({"fluid_header/gam_e"}, simulation.gamma_electrons);
  file.write({"fluid_header/gam_p"}, simulation.gamma_ions);
  if (simulation.weights) {
    file.write({"fluid_header/weights/mu_i"}, simulation.weights->ion);
    file.write({"fluid_header/weights/mu_e"}, simulation.weights->electron);
    file.write({"fluid_header/weights/mu_tot"}, simulation.weights->mean);
  }
  file.write({"fluid_header/a"}, coordinates.spin);
  for (int axis = 0; axis < 3; ++axis) {
    file.write({fmt::format("fluid_header/n{}", axis + 1)}, simulation.cells[axis]);
    file.write({fmt::format("fluid_header/geom/startx{}", axis + 1)}, simulation.start[axis]);
    file.write({fmt::format("fluid_header/geom/dx{}", axis + 1)}, simulation.step[axis]);
  }
  const std::string group = "fluid_header/geom/" + lower_case(metric) + "/";
  file.write({group + "a"}, coordinates.spin);
  file.write({group + "r_eh"}, simulation.spacetime().horizon_radius());
  file.write({group + "r_in"}, simulation.inner_radius());
  file.write({group + "r_out"}, simulation.outer_radius());
  file.write({group + "hslope"}, coordinates.hslope);
  if (coordinates.system == CoordinateSystem::kFmks) {
    file.write({group + "mks_smooth"}, coordinates.mks_smooth);
    file.write({group + "poly_xt"}, coordinates.poly_xt);
    file.write({group + "poly_alpha"}, coordinates.poly_alpha);
    file.write({group + "fmks_zero_point"}, coordinates.fmks_zero_point);
  }
  if (coordinates.system == CoordinateSystem::kWks) {
    file.write({group + "lin_frac"}, coordinates.lin_frac);
    file.write({group + "smoothness"}, coordinates.smoothness);
  }
}

/// The means that emission weights, which are NaN where there is none, and the images by half orbits.
void write_origins(hdf5::File& file, const StoredImage& image, std::span<const float> origins) {
  const hdf5::Shape shape{static_cast<hsize_t>(image.width), static_cast<hsize_t>(image.height)};
  const auto sum_of_orders = [&](std::size_t pixel, int plane) {
    const float* values = &origins[pixel * kOriginPlanes + plane];
    return values[0] + values[kOrderPlanes] + values[2 * kOrderPlanes];
  };
  const auto mean = [](float weighted, float weight) { return weight > 0 ? weighted / weight : NAN; };
  std::vector<float> values(image.pixel_count());
  const auto write_map = [&](const std::string& name, const auto& value_at) {
    for (std::size_t pixel = 0; pixel < values.size(); ++pixel) {
      values[pixel] = value_at(pixel);
    }
    file.write({name}, shape, values.data());
  };
  for (const auto& [name, plane] : std::array<std::pair<const char*, int>, 4>{{{"maps/radius", kWeightedRadius},
                                                                               {"maps/n_e", kWeightedDensity},
                                                                               {"maps/theta_e", kWeightedTemperature},
                                                                               {"maps/B", kWeightedField}}}) {
    write_map(name, [&](std::size_t at) {
      return mean(origins[at * kOriginPlanes + plane], sum_of_orders(at, kOrderWeight));
    });
  }
  write_map("maps/delay",
            [&](std::size_t at) { return mean(sum_of_orders(at, kOrderDelay), sum_of_orders(at, kOrderWeight)); });
  write_map("maps/optical_depth", [&](std::size_t at) { return image.optical_depth[at]; });
  write_map("maps/faraday_depth", [&](std::size_t at) { return image.stokes(at, kFaradayDepth); });
  std::vector<float> stokes(4 * image.pixel_count());
  for (int order = 0; order < kImageOrders; ++order) {
    const auto planes = [&](std::size_t pixel) { return &origins[pixel * kOriginPlanes + order * kOrderPlanes]; };
    for (std::size_t pixel = 0; pixel < image.pixel_count(); ++pixel) {
      std::copy_n(planes(pixel), 4, &stokes[4 * pixel]);
    }
    file.write({fmt::format("n{}/pol", order)}, {shape[0], shape[1], 4}, stokes.data());
    write_map(fmt::format("n{}/delay", order),
              [&](std::size_t at) { return mean(planes(at)[kOrderDelay], planes(at)[kOrderWeight]); });
  }
}

}  // namespace

Bytes ipole_file(const RenderConfig& config, const Simulation& simulation, const StoredImage& image,
                 std::span<const float> origins, const std::string& digest) {
  const BlackHole& hole = config.black_hole;
  const auto width = static_cast<hsize_t>(image.width);
  const auto height = static_cast<hsize_t>(image.height);
  std::vector<float> intensity(image.pixel_count());
  for (std::size_t pixel = 0; pixel < intensity.size(); ++pixel) {
    intensity[pixel] = image.stokes(pixel, 0);
  }
  const double flux_jy = image.flux_jy()[0];
  const double hertz = image.frequency_hz;

  hdf5::File file = hdf5::File::create_in_memory();
  write_camera(file, config, image.time_tg);
  write_camera_position(file, config.camera, simulation.coordinates);
  write_model(file, config);
  write_keys(file, config);
  write_ipole_electrons(file, config);
  write_fluid_header(file, simulation);
  file.write({"header/a"}, simulation.coordinates.spin);
  file.write({"header/config"}, config_of_image(config, image));
  if (!image.variant.empty()) {
    file.write({"header/variant"}, image.variant);
  }
  if (!image.is_average) {
    file.write({"header/camera/pixel_level"}, image.pixel_level);
  }
  file.write({"header/freqcgs"}, hertz);
  for (const std::string& suffix : {std::string(), std::string("_unpol")}) {
    file.write({"Ftot" + suffix}, flux_jy);
    file.write({"nuLnu" + suffix}, 4 * pi * square(hole.distance_cm()) * hertz * flux_jy * cgs::kJansky);
  }
  file.write({"header/digest"}, digest);
  file.write({"Ftot_early"}, image.early_flux_jy);
  file.write({"Mdot"}, image.mass_rate_g_s(image.accretion.mass_rate));
  file.write({"MdotEdd"}, hole.eddington_rate_g_s());
  file.write({"Ladv"}, image.accretion.luminosity);
  for (const auto& [name, member] : kAccretionParts) {
    file.write({fmt::format("fluxes/{}", name)}, image.accretion.*member);
  }
  file.write({"pol"}, {width, height, Image::kPolarizedValues}, image.polarized.data());
  file.write({"unpol"}, {width, height}, intensity.data());
  file.write({"tau"}, {width, height}, image.optical_depth.data());
  if (!origins.empty()) {
    write_origins(file, image, origins);
  }
  return sealed_image(file);
}

}  // namespace slowlight
