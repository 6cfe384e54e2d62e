#include "grrt/pipeline/band_points.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "grrt/render/quality.hpp"

namespace slowlight {
namespace {

/// One frequency of one job.
struct BandTrial {
  Job* job;
  std::size_t frequency;
  std::vector<std::vector<float>> last_images = {};  ///< of each frame, at half as many points
  double change = 0;
};

Timeline trial_timeline(const Timeline& timeline) {
  const std::set frames{0, timeline.frame_count() / 2, timeline.frame_count() - 1};
  return timeline.with_frames({frames.begin(), frames.end()}).in_fast_light();
}

/// Renders them with so many points, and notes how much that has changed each. They share a view.
void try_points(std::vector<BandTrial>& trials, int points, Renderer& renderer, Reporter& reporter) {
  constexpr std::size_t kPixels = 1024;
  const Job& first = *trials[0].job;
  View view{first.config.camera, first.config.quality, {}, PixelSample::of(first.config.camera, kPixels)};
  view.checks_steps = false;
  for (const BandTrial& trial : trials) {
    Model& model = view.models.emplace_back(view_of(trial.job->fitted_config()).models[0]);
    model.frequencies_hz = {model.frequencies_hz[trial.frequency]};
    model.band.points = {points};
  }
  const Timeline timeline = trial_timeline(first.timeline);
  std::vector<Differences> differences(trials.size());
  const auto compare = [&](std::vector<Frame>&& views) {
    for (std::size_t index = 0; index < trials.size(); ++index) {
      trials[index].last_images.resize(timeline.frame_count());
      std::vector<float>& image = trials[index].last_images[views[0].index];
      const std::vector<float> coarser = std::exchange(image, view.sample.for_norms(views[0].images[index].polarized));
      differences[index].add(coarser.empty() ? image : coarser, image);
    }
  };
  renderer.plan({timeline, {view}});
  renderer.render(compare, reporter, "Sampling the band");
  for (std::size_t index = 0; index < trials.size(); ++index) {
    trials[index].change = std::ranges::max(differences[index].shares_of_intensity());
  }
}

}  // namespace

void choose_band_points(const Sweep& sweep, Renderer& renderer, Reporter& reporter) {
  for (const std::vector<Job*>& jobs : sweep.views) {
    std::vector<BandTrial> trials;
    for (Job* job : jobs) {
      if (job->config.bandwidth_hz && !job->config.band_points && job->band_points.empty()) {
        job->band_points.assign(job->config.frequencies_hz.size(), kMostBandPoints);
        for (std::size_t frequency = 0; frequency < job->band_points.size(); ++frequency) {
          trials.push_back({job, frequency});
        }
      }
    }
    const Quality quality = jobs[0]->config.quality;
    const double limit = kPolarizedLimit * (quality == Quality::kDraft ? 4 : quality == Quality::kStandard ? 0.7 : 0.2);
    for (int points = 1; points <= kMostBandPoints && !trials.empty(); points *= 2) {
      try_points(trials, points, renderer, reporter);
      std::erase_if(trials, [&](const BandTrial& trial) {
        const bool has_settled = points > 1 && !(trial.change > limit);
        trial.job->band_points[trial.frequency] = has_settled ? points / 2 : kMostBandPoints;
        return has_settled;
      });
    }
    if (const auto worst = std::ranges::max_element(trials, {}, &BandTrial::change); worst != trials.end()) {
      reporter.warn(fmt::format(
          "at {}, {} sub-frequencies leave up to {:.2g}% of the norm of I as noise in Q, U and V, since the Faraday "
          "depth is large. A blur or a sum over pixels has less of it.",
          format_frequency(worst->job->config.frequencies_hz[worst->frequency]), kMostBandPoints, 100 * worst->change));
    }
  }
}

}  // namespace slowlight
