#pragma once

#include "grrt/render/pixel_sample.hpp"
#include "grrt/render/plan/histories.hpp"
#include "grrt/render/plan/timeline.hpp"

namespace slowlight {

/// One set of physics, seen at some frequencies.
struct Model {
  BlackHole black_hole;
  PlasmaConfig plasma;
  std::vector<double> frequencies_hz;
  SourceConfig source = {};
};

/// One camera, and the models that share its rays and steps. They have the same cuts.
struct View {
  CameraConfig camera;
  Quality quality;
  std::vector<Model> models;
  PixelSample sample = {};  ///< if any, these pixels alone are rendered, as a list
  bool maps_origins = false;
  bool captures = false;     ///< keeps every sample; it takes at most kMaxChannels
  bool checks_steps = true;  ///< measures their error, and at standard quality tightens them

  std::size_t channel_count() const {
    std::size_t count = 0;
    for (const Model& model : models) {
      count += model.frequencies_hz.size();
    }
    return count;
  }
};

inline View view_of(const RenderConfig& config) {
  return {config.camera,
          config.quality,
          {{config.black_hole, config.plasma, config.frequencies_hz, config.source}},
          {},
          config.maps};
}

/// All that one sweep through the input renders.
struct Scene {
  Timeline timeline;
  std::vector<View> views;
  MemoryBudget memory;
  std::size_t sink_host_bytes = 0;     ///< the memory that the receiver of frames needs
  std::vector<Variant> variants = {};  ///< each is rendered too, on the input's steps
  std::vector<int> pixel_levels = {};  ///< for each frame, if they must have the rays of an earlier render
  std::size_t leftover_bytes = 0;      ///< that sweeps which have yet to run will leave in memory
};

}  // namespace slowlight
