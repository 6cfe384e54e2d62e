#include "codec/encode/choose_coding.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <set>

#include "base/parallel_for.hpp"
#include "codec/format/scale_regions.hpp"
#include "fluid/grid/spherical_grid.hpp"
#include "kernels/platform/simd_lanes.hpp"

namespace slowlight {
namespace {

// Steps in the logarithm leave room for rounding: they use this share of the bound, less that many octaves.
constexpr double kUsedShare = 0.99;
constexpr double kLogRounding = 1e-5;

/// The weights of the polynomial through the sources, at the target's time.
std::vector<double> lagrange_weights(std::span<const double> times, const std::vector<int>& sources, int target) {
  std::vector<double> weights;
  for (const int source : sources) {
    double weight = 1;
    for (const int other : sources) {
      weight *= other == source ? 1 : (times[target] - times[other]) / (times[source] - times[other]);
    }
    weights.push_back(weight);
  }
  return weights;
}

bool holds_whole_numbers(const PartGroup& group, int channel) {
  // In single precision, every large double looks whole.
  const bool is_double = group.manifest.layout.fields[group.part.channels[channel].field].type == ValueType::kFloat64;
  const auto is_other = [&](float value) {
    return std::isfinite(value) && (value != std::floor(value) || (is_double && std::abs(value) > 0x1p24F));
  };
  for (int tile = 0; tile < group.tiles(); ++tile) {
    for (int state = 0; state < group.buffer.states; ++state) {
      const float* plane = group.buffer.values + group.buffer.plane(tile, state, channel);
      if (std::any_of(plane, plane + group.buffer.cells, is_other)) {
        return false;
      }
    }
  }
  return true;
}

Rule choose_rule(const PartGroup& group, int channel) {
  const Manifest& manifest = group.manifest;
  const bool is_other = group.part.kind == MeshPart::Kind::kOther;
  if (is_other && holds_whole_numbers(group, channel)) {
    return Rule::kWhole;
  }
  const bool is_positive = !is_other && channel < 2;
  if (!manifest.settings.is_adaptive()) {
    return is_positive ? Rule::kPaperLog : Rule::kPaperLinear;
  }
  // Where the cells' places are unknown, each component keeps the bound on its own, which is stricter.
  const bool has_weights =
      group.part.kind == MeshPart::Kind::kFluid && (!manifest.layout.blocks.refined || manifest.simulation.mesh);
  return is_positive ? Rule::kLog : has_weights ? Rule::kVector : Rule::kSigned;
}

/// With linear interpolation between order statistics.
double percentile_of(std::vector<float>& values, double percentile) {
  if (values.empty()) {
    return 0;
  }
  const double rank = percentile / 100 * static_cast<double>(values.size() - 1);
  const auto lower = values.begin() + static_cast<std::ptrdiff_t>(rank);
  if (percentile > 98) {  // a small heap beats a full selection
    std::partial_sort(values.rbegin(), std::make_reverse_iterator(lower), values.rend(), std::greater());
  } else {
    std::nth_element(values.begin(), lower, values.end());
  }
  const float upper = lower + 1 == values.end() ? *lower : *std::min_element(lower + 1, values.end());
  return *lower + (rank - std::floor(rank)) * (upper - *lower);
}

template <Rule TheRule>
std::vector<float> paper_scales(const PartGroup& group, int channel) {
  using Real = Simd<float>;
  const GroupBuffer& buffer = group.buffer;
  const ScaleRegions regions(group.manifest.settings, group.part, channel);
  const PaperQuantizer& quantizer = paper_quantizer(group.manifest.settings, group.part, channel);
  std::vector<int> region_of_cell(static_cast<std::size_t>(group.tiles()) * buffer.cells);
  parallel_for(group.tiles(), group.threads, [&](std::size_t tile) {
    const auto owned = group.owned_cells(static_cast<int>(tile));
    for (int cell = 0; cell < buffer.cells; ++cell) {
      region_of_cell[tile * buffer.cells + cell] =
          owned[cell] > 0 ? regions.region_of(group.part.tiling, static_cast<int>(tile), cell) : -1;
    }
  });
  std::vector<float> scales(static_cast<std::size_t>(buffer.states) * regions.count);
  parallel_for(group.steps.size(), group.threads, [&](std::size_t index) {
    const PredictionStep& step = group.steps[index];
    std::vector<std::vector<float>> residuals(regions.count);
    for (std::size_t first = 0; first < region_of_cell.size(); first += kLanes<Real>) {
      Mask<Real> is_usable = Real(0.F) == 0.F;
      const auto working = [&](int state) {
        const Real value =
            load<Real>(buffer.values + buffer.plane(first / buffer.cells, state, channel) + first % buffer.cells);
        is_usable = is_usable && has_working_value<TheRule>(value);
        return to_working<TheRule>(value);
      };
      const Real residual =
          abs(working(step.target) - straight_line(working(0), working(buffer.states - 1), step.line_weight));
      const auto sizes = per_lane(select(is_usable, residual, Real(-1.F)));
      for (int lane = 0; lane < kLanes<Real>; ++lane) {
        if (sizes[lane] >= 0 && region_of_cell[first + lane] >= 0) {
          residuals[region_of_cell[first + lane]].push_back(sizes[lane]);
        }
      }
    }
    for (int region = 0; region < regions.count; ++region) {
      scales[step.target * regions.count + region] = std::max(
          static_cast<float>(percentile_of(residuals[region], quantizer.percentile) / quantizer.largest_code()),
          1e-30F);
    }
  });
  return scales;
}

}  // namespace

std::vector<std::int16_t> metric_log_weights(const Simulation& simulation, const Tiling& tiling) {
  if (simulation.coordinates.is_cartesian()) {
    return std::vector<std::int16_t>(weight_count(tiling));
  }
  const int columns = tiling.tiles_along(0) * kRowCells;
  const int sheet = columns * tiling.tiles_along(1) * kRowsPerSheet;
  const BlockMesh* mesh = simulation.mesh.get();
  std::vector<std::int16_t> weights(weight_count(tiling) * (mesh != nullptr ? mesh->block_count() : 1));
  std::map<Index3, std::int16_t*> layers;  // blocks that differ only in phi have the same
  for (int block = 0; block * weight_count(tiling) < weights.size(); ++block) {
    std::int16_t* layer = &weights[block * weight_count(tiling)];
    const LeafBlock leaf = mesh != nullptr ? mesh->leaves()[block] : LeafBlock();
    const auto [same, is_new] = layers.try_emplace({leaf.level, leaf.location[0], leaf.location[1]}, layer);
    if (!is_new) {
      std::copy_n(same->second, weight_count(tiling), layer);
    }
    const auto index = [&](int axis, int cell) {
      cell = std::min(cell, tiling.cells[axis] - 1);
      return mesh != nullptr ? mesh->centre_in_block(axis, block, cell) - 0.5 : cell;
    };
    for (int at = 0; at < sheet && is_new; ++at) {
      const std::array diagonal =
          SphericalGrid(simulation).metric_diagonal(index(0, at % columns), index(1, at / columns));
      for (int component = 0; component < 3; ++component) {
        layer[component * sheet + at] =
            static_cast<std::int16_t>(std::lround(clamp(256 * std::log2(diagonal[component]), -32000, 32000)));
      }
    }
  }
  return weights;
}

float largest_step(Rule rule, double bound) {
  // A vector's true length may be less than the predicted one.
  return static_cast<float>(rule == Rule::kVector ? 1.94 * bound
                                                  : 2 * (std::log2(1 + kUsedShare * bound) - kLogRounding));
}

double bound_of_logarithmic_step(float step) { return (std::exp2(step / 2.0 + kLogRounding) - 1) / kUsedShare; }

std::vector<PredictionStep> plan_prediction(std::span<const double> times_tg) {
  const int last = static_cast<int>(times_tg.size()) - 1;
  std::vector<PredictionStep> steps;
  std::set<int> known{0, last};
  for (std::deque<StateRange> gaps{{0, last}}; !gaps.empty(); gaps.pop_front()) {
    const auto [before, after] = gaps.front();
    if (after - before < 2) {
      continue;
    }
    const int target = (before + after) / 2;
    std::vector<int> sources{before, after};
    if (before > 0) {
      sources.push_back(*std::prev(known.find(before)));
    }
    if (after < last) {
      sources.push_back(*std::next(known.find(after)));
    }
    std::vector<double> weights = lagrange_weights(times_tg, sources, target);
    // Two states that nearly coincide would have their noise amplified.
    if (std::accumulate(weights.begin(), weights.end(), 0.0,
                        [](double sum, double weight) { return sum + std::abs(weight); }) > 2) {
      sources.resize(2);
      weights = lagrange_weights(times_tg, sources, target);
    }
    PredictionStep& step = steps.emplace_back(PredictionStep{
        .target = target,
        .step_factor = static_cast<float>(std::pow((after - before) / 2.5, -0.3)),
        .line_weight = static_cast<float>((times_tg[target] - times_tg[0]) / (times_tg[last] - times_tg[0]))});
    step.sources.fill(before);
    std::ranges::copy(sources, step.sources.begin());
    std::ranges::transform(weights, step.weights.begin(), [](double weight) { return static_cast<float>(weight); });
    known.insert(target);
    gaps.insert(gaps.end(), {{before, target}, {target, after}});
  }
  return steps;
}

PartCoding choose_coding(const PartGroup& group) {
  PartCoding coding;
  for (int channel = 0; channel < group.part.channel_count(); ++channel) {
    const Rule rule = coding.rules.emplace_back(choose_rule(group, channel));
    coding.largest_steps.push_back(largest_step(rule, group.manifest.settings.bound));
    coding.scales.push_back(rule == Rule::kPaperLog      ? paper_scales<Rule::kPaperLog>(group, channel)
                            : rule == Rule::kPaperLinear ? paper_scales<Rule::kPaperLinear>(group, channel)
                                                         : std::vector<float>());
  }
  if (coding.rules.back() == Rule::kVector) {
    coding.log_weights = metric_log_weights(group.manifest.simulation, group.part.tiling);
  }
  return coding;
}

}  // namespace slowlight
