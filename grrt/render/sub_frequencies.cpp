#include "grrt/render/sub_frequencies.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace slowlight {
namespace {

struct Node {
  double place, weight;  ///< from -1 to 1, and with a sum of one
};

Node legendre_node(unsigned index, unsigned count) {
  double place = -std::cos(std::numbers::pi * (index + 0.75) / (count + 0.5));
  const auto slope = [&] {
    return count * (place * std::legendre(count, place) - std::legendre(count - 1, place)) / (place * place - 1);
  };
  for (int step = 0; step < 8; ++step) {
    place -= std::legendre(count, place) / slope();
  }
  return {place, 1 / ((1 - place * place) * square(slope()))};
}

Image weighted_mean(std::span<Image> images, std::span<const double> weights) {
  Image mean = std::move(images[0]);
  for (const auto array : {&Image::polarized, &Image::optical_depth, &Image::early_intensity, &Image::origins}) {
    std::ranges::for_each(mean.*array, [&](float& value) { value *= static_cast<float>(weights[0]); });
    for (std::size_t index = 1; index < images.size(); ++index) {
      std::ranges::transform(
          mean.*array, std::exchange(images[index].*array, {}), (mean.*array).begin(),
          [weight = static_cast<float>(weights[index])](float sum, float value) { return sum + weight * value; });
    }
  }
  return mean;
}

/// The items may go through the bands several times, as a comparison's variants do.
template <class Item, class Combine>
void combine_bands(std::vector<Item>& items, const std::vector<std::vector<double>>& bands, const Combine& combine) {
  std::vector<Item> combined;
  for (std::size_t first = 0; first < items.size();) {
    const std::vector<double>& weights = bands[combined.size() % bands.size()];
    combined.push_back(combine(std::span(items).subspan(first, weights.size()), weights));
    first += weights.size();
  }
  items = std::move(combined);
}

}  // namespace

SubFrequencies::SubFrequencies(Scene& scene) {
  const auto has_band = [](const View& view) {
    return std::ranges::any_of(view.models, [](const Model& model) { return !model.band.points.empty(); });
  };
  if (std::ranges::none_of(scene.views, has_band)) {
    return;
  }
  for (View& view : scene.views) {
    auto& bands = weights_.emplace_back();
    for (Model& model : view.models) {
      const Band band = std::exchange(model.band, {});
      const std::vector<double> centres = std::exchange(model.frequencies_hz, {});
      for (std::size_t index = 0; index < centres.size(); ++index) {
        std::vector<double>& weights = bands.emplace_back();
        const unsigned count = band.points.empty() ? 1 : band.points[index];
        for (unsigned point = 0; point < count; ++point) {
          const Node node = legendre_node(point, count);
          model.frequencies_hz.push_back(centres[index] + node.place * band.width_hz / 2);
          weights.push_back(node.weight);
        }
      }
    }
  }
}

void SubFrequencies::average(std::vector<Frame>& views) const {
  for (std::size_t view = 0; view < weights_.size(); ++view) {
    combine_bands(views[view].images, weights_[view], weighted_mean);
  }
}

void SubFrequencies::average(std::vector<std::vector<ErrorBudget>>& budgets) const {
  for (std::size_t view = 0; view < weights_.size(); ++view) {
    combine_bands(budgets[view], weights_[view], [](std::span<ErrorBudget> band, const auto& /*weights*/) {
      return std::ranges::max(band, {}, [](const ErrorBudget& each) { return std::ranges::max(each.worst.steps); });
    });
  }
}

}  // namespace slowlight
