#include "grrt/products/ipole_image.hpp"

#include <fmt/format.h>

#include <numbers>

#include "base/hdf5/hdf5.hpp"
#include "base/text.hpp"
#include "grrt/config/choices.hpp"
#include "grrt/config/plasma_reader.hpp"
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
  file.write({"header/camera/rcam"}, camera.radius_rg);
  file.write({"header/camera/thetacam"}, camera.inclination_deg);
  file.write({"header/camera/phicam"}, camera.azimuth_deg);
  file.write({"header/camera/rotcam"}, 0 - camera.position_angle_deg * pi / 180);
  file.write({"header/camera/xoff"}, camera.offset_x);
  file.write({"header/camera/yoff"}, camera.offset_y);
  file.write({"header/t"}, time_tg);
  file.write({"header/clock"}, std::string(name_in(kClockNames, config.frames.clock)));
}

void write_camera_position(hdf5::File& file, const CameraConfig& camera, const Coordinates& coordinates) {
  const double x1 = std::log(camera.radius_rg);
  const std::array position{0.0, x1, coordinates.x2_at(x1, camera.inclination_deg * pi / 180, 0.5),
                            camera.azimuth_deg * pi / 180};
  file.write({"header/camera/x"}, {4}, position.data());
}

void write_model(hdf5::File& file, const RenderConfig& config) {
  const PlasmaConfig& plasma = config.plasma;
  file.write({"header/version"}, std::string("slowlight " SLOWLIGHT_VERSION));
  file.write({"header/githash"}, std::string("n/a"));
  file.write({"header/light"}, std::string(name_in(kLightNames, config.light.value_or(Light::kFast))));
  file.write({"header/dsource"}, config.black_hole.distance_cm());
  file.write({"header/scale"}, flux_scale(config.black_hole, config.camera));
  file.write({"header/evpa_0"}, std::string("N"));
  file.write({"header/sigma_cut"}, plasma.sigma_cut);
  file.write({"header/field_config"}, plasma.reverse_field ? 1 : 0);
  file.write({"header/units/L_unit"}, config.black_hole.length_cm());
  file.write({"header/units/T_unit"}, config.black_hole.time_s());
  file.write({"header/units/M_unit"}, plasma.mass_unit_g);
  file.write({"header/units/Thetae_unit"}, 0.0);  // as in ipole: with R_high it differs from cell to cell
  file.write({"header/polar_cut"}, plasma.polar_cut_rad);
  file.write({"header/rmax_geo"}, plasma.r_max_rg.value_or(kUsualRadiusRg));
  file.write({"header/quality"}, std::string(name_in(kQualityNames, config.quality)));
  file.write({"header/source"}, std::string(name_in(kSourceNames, config.source.model)));
}

/// ipole's number for the model. It lacks the critical beta, which gets one that it does not use.
int electron_type(Temperature temperature) {
  switch (temperature) {
    case Temperature::kFixedRatio:
      return 0;
    case Temperature::kSimulation:
      return 1;
    case Temperature::kRHigh:
      return 2;
    case Temperature::kCriticalBeta:
      break;
  }
  return 5;
}

/// Under ipole's names, and then under ours.
void write_electrons(hdf5::File& file, const RenderConfig& config) {
  const PlasmaConfig& plasma = config.plasma;
  const std::string group = "header/electrons/";
  const bool is_fixed = plasma.temperature == Temperature::kFixedRatio;
  constexpr int kUnlistedType = -1;
  file.write({group + "type"}, config.source.is_set() ? kUnlistedType : electron_type(plasma.temperature));
  file.write({group + "rlow"}, is_fixed ? plasma.ratio : plasma.r_low);
  file.write({group + "rhigh"}, is_fixed ? plasma.ratio : plasma.r_high);
  file.write({group + "beta_crit"}, plasma.beta_crit);
  if (is_fixed) {
    file.write({group + "tp_over_te"}, plasma.ratio);
  }
  file.write({group + "distribution"}, std::string(name_in(kDistributionNames, plasma.distribution)));
  file.write({group + "bremsstrahlung"}, plasma.bremsstrahlung ? 1 : 0);
  if (!plasma.entropy.empty()) {
    file.write({group + "entropy"}, plasma.entropy);
  }
  for (const PlasmaKey& key : plasma_keys()) {
    if (key.applies(plasma, config.source) && !file.has({group + key.name})) {
      file.write({group + key.name}, plasma.*key.value);
    }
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
  file.write({group + "r_eh"}, coordinates.horizon_radius());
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
  write_electrons(file, config);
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
  file.write({"Mdot"}, image.mass_rate_g_s);
  file.write({"MdotEdd"}, hole.eddington_rate_g_s());
  file.write({"Ladv"}, image.advected_luminosity);
  file.write({"pol"}, {width, height, Image::kPolarizedValues}, image.polarized.data());
  file.write({"unpol"}, {width, height}, intensity.data());
  file.write({"tau"}, {width, height}, image.optical_depth.data());
  if (!origins.empty()) {
    write_origins(file, image, origins);
  }
  return sealed_image(file);
}

}  // namespace slowlight
