#include "grrt/pipeline/open_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "base/errors.hpp"
#include "codec/decode/open_fluid.hpp"
#include "kernels/plasma/constants.hpp"

namespace slowlight {
namespace {

using Kind = AnalyticModel::Kind;

/// Bardeen, Press & Teukolsky (1972, ApJ 178, 347).
double isco_radius(double spin) {
  const double z1 = 1 + std::cbrt(1 - spin * spin) * (std::cbrt(1 + spin) + std::cbrt(1 - spin));
  const double z2 = std::sqrt(3 * spin * spin + z1 * z1);
  return 3 + z2 - std::copysign(std::sqrt(std::max((3 - z1) * (3 + z1 + 2 * z2), 0.0)), spin);
}

/// T_0, with T_0^4 = 3 G M Mdot / (8 pi sigma L^3). The Eddington rate is for an efficiency of a tenth.
double disc_kelvin(const BlackHole& hole, double eddington_share) {
  using namespace cgs;
  constexpr double kStefanBoltzmann = 5.670374419e-5;
  return std::pow(15 * eddington_share * kProtonMass * std::pow(kLightSpeed, 3) /
                      (kThomsonCrossSection * kStefanBoltzmann * hole.length_cm()),
                  0.25);
}

AnalyticModel analytic_model(const RenderConfig& config) {
  const SourceConfig& source = config.source;
  const auto get = [&](const char* key, double absent = 0) {
    return static_cast<float>(source.values.contains(key) ? source.values.at(key)[0] : absent);
  };
  constexpr auto kPerKelvin =
      static_cast<float>(cgs::kBoltzmann / (cgs::kElectronMass * cgs::kLightSpeed * cgs::kLightSpeed));
  AnalyticModel model{
      .kind = source.model,
      .spin = get("spin"),
      .isco_rg = static_cast<float>(isco_radius(get("spin"))),
      .flattening = get("flattening", 1 / get("thickness", 1)),
      .rotation = get("rotation", get("keplerian", 1)),
      .infall = get("infall"),
      .electrons_per_cm3 = get("density"),
      .temperature = get("temperature") * kPerKelvin,
      .field_gauss = get("field"),
      .orbit_rg = get("orbit"),
      .size_rg = get("size"),
      .has_vertical_field = source.has_vertical_field,
      .disc_temperature = static_cast<float>(disc_kelvin(config.black_hole, get("eddington_share"))) * kPerKelvin};
  if (source.model == Kind::kHotSpot) {
    model.angular_speed = 1 / (std::pow(model.orbit_rg, 1.5F) + model.spin);
    if (model.orbit_rg < model.isco_rg || model.size_rg < model.orbit_rg / 200 ||
        model.orbit_rg > config.plasma.r_max_rg.value_or(kUsualRadiusRg)) {
      throw InputError(
          fmt::format("cannot place the hot spot. Keep `source.orbit` between the last stable orbit ({:.4g} M) and "
                      "`plasma.r_max`, and `source.size` above 1/200 of it.",
                      model.isco_rg));
    }
  }
  if (source.model == Kind::kSlab) {
    std::ranges::copy(source.values.at("emission"), model.slab_emission.begin());
    std::ranges::copy(source.values.at("absorption"), model.slab_absorption.begin());
    std::ranges::copy(source.values.at("rotation"), model.slab_rotation.begin() + 1);
  }
  return model;
}

/// No values lie on this grid. Its cells are smaller than the source's features, so that no step passes over one.
Simulation step_grid(const AnalyticModel& model) {
  using std::numbers::pi;
  constexpr double kOuterRadiusRg = 1e4;
  Simulation grid{.coordinates = {.spin = model.spin}, .gamma = 4.0 / 3};
  const bool has_inner_edge = model.kind == Kind::kRiaf || model.kind == Kind::kHotSpot;
  grid.start[0] = std::log(grid.coordinates.horizon_radius() + (has_inner_edge ? 0.1 : -0.01));
  const double cell_rad = std::min(0.08, model.kind == Kind::kHotSpot ? 0.5 * model.size_rg / model.orbit_rg : 1);
  const std::array extents{std::log(kOuterRadiusRg) - grid.start[0], pi, 2 * pi};
  for (int axis = 0; axis < 3; ++axis) {
    grid.cells[axis] = static_cast<int>(extents[axis] * std::max(1 / cell_rad, axis == 1 ? 3.0 * model.flattening : 0));
    grid.step[axis] = extents[axis] / grid.cells[axis];
  }
  return grid;
}

/// Holds for all time, and has nothing to load.
class AnalyticSource : public FluidSource {
 public:
  explicit AnalyticSource(const AnalyticModel& model)
      : catalog_{step_grid(model), default_tiling({8, 8, 4}), {-1e13, 1e13}, {0, 1}, false, 0, {0, 0}, model} {}

  const FluidCatalog& catalog() const override { return catalog_; }
  LoadCost load_cost(std::size_t /*tiles*/) const override { return {0, 0}; }
  std::size_t estimate_bytes(StateRange /*states*/, std::span<const int> /*tiles*/) const override { return 0; }
  void load(StateRange /*states*/, std::span<const int> /*tiles*/, const Receiver& /*receive*/) override {}
  void prefetch(StateRange /*states*/, std::span<const int> /*tiles*/) override {}
  ReadCounts counts() const override { return {}; }

 private:
  FluidCatalog catalog_;
};

}  // namespace

std::unique_ptr<FluidSource> open_source(const RenderConfig& config, Device& device, Reporter& reporter) {
  if (config.source.is_set()) {
    return std::make_unique<AnalyticSource>(analytic_model(config));
  }
  std::unique_ptr<FluidSource> source = open_fluid(config.input, device, reporter, config.plasma.entropy);
  if (const std::vector<std::string>& unknown = source->catalog().simulation.unknown_items; !unknown.empty()) {
    reporter.warn(
        fmt::format("the input deck has {}, which no known KHARMA reads. If yours does, the grid may be misread.",
                    fmt::join(unknown, ", ")));
  }
  return source;
}

}  // namespace slowlight
