#include "grrt/pipeline/flux_fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "grrt/pipeline/teamwork.hpp"
#include "grrt/products/stored_image.hpp"

namespace slowlight {
namespace {

/// Mass units that are tried together, as the channels of one sweep.
struct Ladder {
  int rungs;
  double spread;  ///< from one rung to the next
  std::size_t pixels;
  Quality finest;
  bool is_calibrated;  ///< over the run's own frames, by a far larger sample at its middle rung
};
constexpr Ladder kRoughLadder{8, 4, 256, Quality::kDraft, false};
constexpr Ladder kFineLadder{3, 1.3, 1024, Quality::kStandard, true};
constexpr int kMostRounds = 8;

double rounded(double mass_unit_g) { return std::stod(fmt::format("{:.5g}", mass_unit_g)); }

/// The search for one model's mass unit.
struct Search {
  std::size_t view;
  Model* model;
  FluxTarget target;
  double centre_g;
  bool is_done = false;
  double brightest_jy = 0, brightest_at_g = 0;

  double rung_g(const Ladder& ladder, double rung) const {
    return centre_g * std::pow(ladder.spread, rung - 0.5 * (ladder.rungs - 1));
  }

  /// Moves the centre to the lowest mass unit with the target flux, or else towards it.
  void learn(const Ladder& ladder, std::vector<double> fluxes_jy) {
    fluxes_jy.erase(std::ranges::find_if(fluxes_jy, [](double flux) { return !std::isfinite(flux); }), fluxes_jy.end());
    const auto count = static_cast<int>(fluxes_jy.size());
    for (int rung = 0; rung < count; ++rung) {
      if (fluxes_jy[rung] > brightest_jy) {
        brightest_jy = fluxes_jy[rung];
        brightest_at_g = rung_g(ladder, rung);
      }
    }
    const auto above = static_cast<int>(
        std::ranges::find_if(fluxes_jy, [&](double flux) { return flux >= target.jansky; }) - fluxes_jy.begin());
    is_done = above > 0 && above < count && count >= 3;
    if (!is_done) {
      centre_g = rung_g(ladder, (above == 0 ? -1 : 1) * (ladder.rungs - 1.5) + 0.5 * (ladder.rungs - 1));
      return;
    }
    // The logarithm of the flux is close to a parabola in that of the mass unit.
    const int middle = std::min(above, count - 2);
    const auto excess = [&](int rung) { return std::log(std::max(fluxes_jy[rung] / target.jansky, 1e-6)); };
    const double slope = 0.5 * (excess(middle + 1) - excess(middle - 1));
    const double bend = 0.5 * (excess(middle + 1) + excess(middle - 1)) - excess(middle);
    double low = above - 1 - middle;
    for (double width = 0.5; width > 1e-6; width /= 2) {
      low += polynomial(low + width, excess(middle), slope, bend) < 0 ? width : 0;
    }
    centre_g = rung_g(ladder, middle + low);
  }

  std::string failure() const {
    const std::string cause =
        brightest_jy == 0 ? "the image stays dark at any mass unit. Check the camera, `sigma_cut` and `r_max`."
        : brightest_jy >= target.jansky
            ? "the image is brighter than that at every mass unit tried. Check the flux and its unit."
            : fmt::format(
                  "the plasma turns opaque first, and gives at most about {:.2g} Jy, near {:.2g} g. Ask for less, "
                  "or try hotter electrons (a lower `r_high`), or a wider `fov`.",
                  brightest_jy, brightest_at_g);
    return fmt::format("no mass unit gives {:g} Jy at {}: {}", target.jansky, format_frequency(target.frequency_hz),
                       cause);
  }
};

/// A few anchors in fast light, which cost little to read and look much like the frames.
Timeline rough_timeline(const Timeline& timeline, const FluidCatalog& catalog) {
  Timeline rough{.light = Light::kFast, .edge_radius_rg = timeline.edge_radius_rg};
  for (const int sixth : {1, 3, 5}) {
    const int state =
        states_around(catalog.times_tg, timeline.simulation_time_tg(timeline.frame_count() * sixth / 6)).first;
    rough.clock_times_tg.push_back(
        catalog.times_tg[catalog.decodes_whole_groups ? *(std::ranges::upper_bound(catalog.group_edges, state) - 1)
                                                      : state]);
  }
  rough.clock_times_tg.erase(std::ranges::unique(rough.clock_times_tg).begin(), rough.clock_times_tg.end());
  return rough;
}

/// Single hot cells make a sample's flux noisy. They live for a few M, so a long movie evens them out.
std::size_t calibrating_pixels(const CameraConfig& camera, const Timeline& timeline) {
  const double lifetimes = std::min<double>(1 + (timeline.clock_times_tg.back() - timeline.clock_times_tg.front()) / 10,
                                            timeline.frame_count());
  return static_cast<std::size_t>(std::max(0.07 * camera.width * camera.height, 20000.0) / lifetimes) + 2048;
}

/// Those that are not done, by view.
using OpenSearches = std::map<std::size_t, std::vector<Search*>>;

std::vector<Search> searches_of(Scene& scene) {
  constexpr double kUsualDensity = 2e-18;  // in g / cm^3: the fits of M87* and Sgr A* are within a hundredfold of it
  std::vector<Search> searches;
  for (std::size_t view = 0; view < scene.views.size(); ++view) {
    for (Model& model : scene.views[view].models) {
      if (model.plasma.flux.jansky > 0) {
        searches.push_back(
            {view, &model, model.plasma.flux, kUsualDensity * std::pow(model.black_hole.length_cm(), 3)});
      }
    }
  }
  return searches;
}

OpenSearches open_among(std::vector<Search>& searches) {
  OpenSearches members;
  for (Search& search : searches) {
    if (!search.is_done) {
      members[search.view].push_back(&search);
    }
  }
  return members;
}

Scene trial_scene(const Scene& scene, const FluidCatalog& catalog, const Ladder& ladder, const OpenSearches& members) {
  Scene trial{ladder.is_calibrated ? scene.timeline : rough_timeline(scene.timeline, catalog)};
  for (const auto& [index, searches] : members) {
    const View& view = scene.views[index];
    const auto add_view = [&](std::size_t pixels, int first_rung, int rungs) {
      trial.views.push_back(
          {view.camera, std::min(view.quality, ladder.finest), {}, PixelSample::of(view.camera, pixels)});
      trial.views.back().checks_steps = false;
      for (const Search* search : searches) {
        for (int rung = first_rung; rung < first_rung + rungs; ++rung) {
          Model& model = trial.views.back().models.emplace_back(*search->model);
          model.plasma.mass_unit_g = search->rung_g(ladder, rung);
          model.frequencies_hz = {search->target.frequency_hz};
          model.band = {};
        }
      }
    };
    add_view(ladder.pixels, 0, ladder.rungs);
    if (ladder.is_calibrated) {
      add_view(calibrating_pixels(view.camera, trial.timeline), ladder.rungs / 2, 1);
    }
  }
  return trial;
}

class FluxFitter {
 public:
  FluxFitter(Scene& scene, Renderer& renderer, Team& team, Reporter& reporter)
      : scene_(scene), renderer_(renderer), team_(team), reporter_(reporter), searches_(searches_of(scene)) {}

  std::vector<FitFailure> run() {
    climb(kRoughLadder);
    give_up_if([](const Search& search) {
      return search.brightest_jy < 0.6 * search.target.jansky || search.brightest_jy > search.target.jansky;
    });
    for (Search& search : searches_) {
      search = {search.view, search.model, search.target, search.is_done ? search.centre_g : search.brightest_at_g / 2};
    }
    climb(kFineLadder);
    give_up_if([](const Search& /*search*/) { return true; });
    for (const Search& search : searches_) {
      search.model->plasma.mass_unit_g = rounded(search.centre_g);
    }
    return failures_;
  }

 private:
  /// Of the searches that are not done.
  void give_up_if(bool (*is_hopeless)(const Search&)) {
    std::erase_if(searches_, [&](const Search& search) {
      if (search.is_done || !is_hopeless(search)) {
        return false;
      }
      const auto model = static_cast<std::size_t>(search.model - scene_.views[search.view].models.data());
      failures_.push_back({search.view, model, search.failure()});
      return true;
    });
  }

  void climb(const Ladder& ladder) {
    for (int round = 0; round < kMostRounds && !std::ranges::all_of(searches_, &Search::is_done); ++round) {
      const OpenSearches members = open_among(searches_);
      learn(ladder, members, mean_fluxes(trial_scene(scene_, renderer_.source().catalog(), ladder, members)));
    }
  }

  static void learn(const Ladder& ladder, const OpenSearches& members, const std::vector<std::vector<double>>& fluxes) {
    auto view = fluxes.begin();
    for (const auto& [index, searches] : members) {
      for (std::ptrdiff_t member = 0; member < std::ssize(searches); ++member) {
        std::vector<double> rungs(view->begin() + member * ladder.rungs, view->begin() + (member + 1) * ladder.rungs);
        const double middle = rungs[ladder.rungs / 2];
        const double scale = ladder.is_calibrated && middle > 0 ? view[1][member] / middle : 1;
        std::ranges::for_each(rungs, [&](double& flux) { flux *= scale; });
        searches[member]->learn(ladder, rungs);
      }
      view += ladder.is_calibrated ? 2 : 1;
    }
  }

  /// Of each view and model.
  std::vector<std::vector<double>> mean_fluxes(const Scene& trial) {
    std::vector<std::vector<double>> fluxes;
    std::ranges::for_each(trial.views, [&](const View& view) { fluxes.emplace_back(view.models.size()); });
    const auto add = [&](std::vector<Frame>&& frames) {
      for (std::size_t index = 0; index < frames.size(); ++index) {
        const View& view = trial.views[index];
        for (std::size_t model = 0; model < view.models.size(); ++model) {
          fluxes[index][model] += view.sample.sum_of_intensity(frames[index].images[model].polarized) *
                                  flux_scale(view.models[model].black_hole, view.camera) / trial.timeline.frame_count();
        }
      }
    };
    Scene own = trial;
    if (team_.is_connected()) {
      own.frames = frames_to_render(team_, trial.timeline.frame_count(), [](int) { return true; });
    }
    if (!team_.is_connected() || !own.frames.empty()) {
      renderer_.plan(std::move(own));
      renderer_.render(add, reporter_, "Fitting the flux");
    }
    std::ranges::for_each(fluxes, [&](std::vector<double>& of_view) { team_.sum(of_view); });
    return fluxes;
  }

  Scene& scene_;
  Renderer& renderer_;
  Team& team_;
  Reporter& reporter_;
  std::vector<Search> searches_;
  std::vector<FitFailure> failures_;
};

/// In code units, over the frames. The renderer measures it beside any image, so one pixel will do.
double mean_accretion_rate(const Scene& scene, Renderer& renderer, Reporter& reporter) {
  Scene trial{scene.timeline.in_fast_light()};
  View& view = trial.views.emplace_back(View{scene.views[0].camera, Quality::kDraft, {scene.views[0].models[0]}});
  view.sample = PixelSample::of(view.camera, 1);
  view.checks_steps = false;
  view.models[0].plasma.mass_unit_g = 1;
  view.models[0].frequencies_hz.resize(1);
  view.models[0].band = {};
  std::vector<double> rates(scene.timeline.frame_count());
  renderer.plan(std::move(trial));
  renderer.render([&](std::vector<Frame>&& views) { rates[views[0].index] = views[0].accretion.mass_rate; }, reporter,
                  "Measuring the accretion rate");
  return std::reduce(rates.begin(), rates.end()) / static_cast<double>(rates.size());
}

}  // namespace

std::vector<FitFailure> fit_mass_units(Scene& scene, Renderer& renderer, Team& team, Reporter& reporter) {
  std::vector<FitFailure> failures = FluxFitter(scene, renderer, team, reporter).run();
  std::optional<double> rate;
  for (std::size_t view = 0; view < scene.views.size(); ++view) {
    for (std::size_t index = 0; index < scene.views[view].models.size(); ++index) {
      Model& model = scene.views[view].models[index];
      if (model.plasma.flux.accretion_g_s == 0) {
        continue;
      }
      if (!rate) {
        rate = mean_accretion_rate(scene, renderer, reporter);
      }
      if (*rate > 0) {
        model.plasma.mass_unit_g = rounded(model.plasma.flux.accretion_g_s * model.black_hole.time_s() / *rate);
      } else {
        failures.push_back({view, index,
                            "no mass unit gives that `accretion_rate`, since no mass falls into the hole during these "
                            "frames. Give `plasma.flux` or `mass_unit`."});
      }
    }
  }
  return failures;
}

std::vector<Scene> largest_fitting_scenes(Scene scene, const FluidCatalog& catalog) {
  std::vector<Search> searches = searches_of(scene);
  if (searches.empty()) {
    return {};
  }
  const OpenSearches members = open_among(searches);
  return {trial_scene(scene, catalog, kRoughLadder, members), trial_scene(scene, catalog, kFineLadder, members)};
}

void FluxCorrection::apply(Fit& fit, double measured_jy) {
  const double target_jy = fit.flux.jansky;
  if (++attempts_ > kMostRounds || !(measured_jy > 0)) {
    throw UnreachableFlux(fmt::format(
        "the flux does not settle at {:g} Jy; it is {:.4g} Jy with {:g} g. Give `plasma.mass_unit` instead.", target_jy,
        measured_jy, fit.mass_unit_g));
  }
  constexpr double kUsualSlope = 1.5;
  const double slope = attempts_ == 1
                           ? kUsualSlope
                           : std::log(measured_jy / last_flux_jy_) / std::log(fit.mass_unit_g / last_mass_unit_g_);
  last_mass_unit_g_ = fit.mass_unit_g;
  last_flux_jy_ = measured_jy;
  fit.mass_unit_g = rounded(fit.mass_unit_g * std::pow(target_jy / measured_jy, 1 / clamp(slope, 0.2, 6.0)));
}

}  // namespace slowlight
