#include "fluid/analytic/analytic_source.hpp"

#include <numbers>

namespace slowlight {
namespace {

/// No values lie on this grid. Its cells are smaller than the source's features, so that no step passes over one.
Simulation step_grid(const AnalyticModel& model) {
  using std::numbers::pi;
  constexpr double kOuterRadiusRg = 1e4;
  Simulation grid{.coordinates = {.spin = model.spacetime.spin}, .gamma = 4.0 / 3};
  grid.start[0] = std::log(grid.spacetime().horizon_radius() + model.inner_edge_rg);
  const double cell_rad = std::min(0.08, model.size_rg > 0 ? 0.5 * model.size_rg / model.orbit_rg : 1);
  const std::array extents{std::log(kOuterRadiusRg) - grid.start[0], pi, 2 * pi};
  for (int axis = 0; axis < 3; ++axis) {
    grid.cells[axis] = static_cast<int>(extents[axis] * std::max(1 / cell_rad, axis == 1 ? 3.0 * model.flattening : 0));
    grid.step[axis] = extents[axis] / grid.cells[axis];
  }
  return grid;
}

class AnalyticSource : public FluidSource {
 public:
  explicit AnalyticSource(const AnalyticModel& model)
      : catalog_{.simulation = step_grid(model),
                 .tiling = default_tiling({8, 8, 4}),
                 .times_tg = {-1e13, 1e13},
                 .group_edges = {0, 1},
                 .digests = {0, 0},
                 .analytic = model} {}

  const FluidCatalog& catalog() const override { return catalog_; }
  LoadCost load_cost(std::size_t /*tiles*/) const override { return {0, 0}; }
  std::size_t estimate_bytes(const LoadRequest& /*request*/) const override { return 0; }
  void load(const LoadRequest& /*request*/, const Receiver& /*receive*/) override {}
  ReadCounts counts() const override { return {}; }

 private:
  FluidCatalog catalog_;
};

}  // namespace

std::unique_ptr<FluidSource> open_analytic_source(const SourceModel& model, const Parameters& given,
                                                  const SourceSetting& setting) {
  const ModelValues values{model.parameters, given};
  const auto spin = static_cast<float>(values.has("spin") ? values["spin"] : 0);
  AnalyticModel analytic{
      .kind = model.kind, .spacetime = {spin}, .isco_rg = static_cast<float>(Kerr<double>{spin}.isco_radius())};
  model.complete(analytic, values, setting);
  return std::make_unique<AnalyticSource>(analytic);
}

}  // namespace slowlight
