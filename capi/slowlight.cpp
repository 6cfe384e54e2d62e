#include "capi/include/slowlight.h"

#include <fmt/format.h>

#include "codec/encode/live_writer.hpp"

struct slowlight_writer : slowlight::LiveWriter {  // NOLINT(readability-identifier-naming)
  using LiveWriter::LiveWriter;
};

namespace {

using slowlight::InputError;

thread_local std::string last_error;

/// No exception may cross into C.
template <class Action>
int guarded(const Action& action) {
  try {
    action();
    return 0;
  } catch (const std::exception& error) {
    last_error = error.what();
    return 1;
  }
}

slowlight::Simulation simulation_of(const slowlight_grid& grid) {
  const char* name = grid.coordinates != nullptr ? grid.coordinates : "";
  const auto system = slowlight::coordinate_system_named(name);
  if (!system) {
    throw InputError(fmt::format("the coordinates '{}' are not known. Choose from eks, mks, fmks and wks.", name));
  }
  return {{*system, grid.spin, grid.hslope, grid.mks_smooth, grid.poly_xt, grid.poly_alpha, grid.fmks_zero_point,
           grid.lin_frac, grid.smoothness},
          std::to_array(grid.cells),
          std::to_array(grid.start),
          std::to_array(grid.step),
          grid.gamma};
}

slowlight::EncodeOptions encode_options(const slowlight_options& options) {
  const std::string profile = options.profile != nullptr ? options.profile : "adaptive";
  slowlight::CodecSettings settings =
      slowlight::settings_of_profile(profile).value_or(slowlight::CodecSettings{.profile = profile});
  if (options.bound != 0 && !settings.is_adaptive()) {
    throw InputError("`bound` applies only to the profile `adaptive`. Leave it zero, or leave out the profile.");
  }
  settings.gop = options.gop != 0 ? options.gop : settings.gop;
  settings.bound = options.bound != 0 ? options.bound : settings.bound;
  return {settings, {}, options.threads};
}

}  // namespace

slowlight_writer* slowlight_open(const char* path, const slowlight_grid* grid, const slowlight_options* options) {
  slowlight_writer* writer = nullptr;
  guarded([&] {
    if (path == nullptr || grid == nullptr) {
      throw InputError("slowlight_open was given NULL. Give it a path and a grid.");
    }
    writer = new slowlight_writer(path, simulation_of(*grid),
                                  encode_options(options != nullptr ? *options : slowlight_options()));
  });
  return writer;
}

int slowlight_append(slowlight_writer* writer, double time, const float* primitives) {
  return guarded([&] {
    if (writer == nullptr || primitives == nullptr) {
      throw InputError("slowlight_append was given NULL. Check what slowlight_open returned.");
    }
    writer->append(time, {primitives, writer->values_per_state()});
  });
}

double slowlight_last_time(const slowlight_writer* writer) {
  return writer != nullptr ? writer->last_time_tg() : -std::numeric_limits<double>::infinity();
}

int slowlight_close(slowlight_writer* writer) {
  const std::unique_ptr<slowlight_writer> owned(writer);
  return owned ? guarded([&] { owned->flush(); }) : 0;
}

const char* slowlight_error() { return last_error.c_str(); }
