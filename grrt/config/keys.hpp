#pragma once

// The table of a config's keys. It drives reading, run.yaml, surveys, the digest by which a run resumes, the headers of
// frames, and which models share their rays. See docs/extending.md.

#include "grrt/config/forms.hpp"

namespace slowlight {

/// What a key bears on. Each has one of the first eight.
enum Affects : std::uint8_t {
  kRays = 1,   ///< the pixels, and models that share their rays and steps must agree in it
  kLight = 2,  ///< the pixels, in any other way
  kTimes = 4,  ///< which frames there are
  kLabels = 8,
  kComparison = 16,
  kCapturedRays = 32,
  kExecution = 64,  ///< how the work is done, and which files it gives
  kFit = 128,       ///< nothing: it is what a run has learned

  kPixels = kRays | kLight,
  kImages = kPixels | kTimes | kLabels,
};

/// Who runs a config.
enum class Front : std::uint8_t { kRender, kCompare, kCapture, kReplay, kPython };

struct Key {
  using Condition = std::function<bool(const RenderConfig&)>;

  std::string name;
  Affects affects;
  Form form;
  /// Of the keys before it in the table. One that is given and does not apply is a fault.
  Condition applies = [](const RenderConfig&) { return true; };
  std::string_view unless = "with this source, `temperature` and `distribution`";
  bool is_required = false;
  std::optional<std::string_view> survey_column = {};  ///< if a list makes a survey; empty for the key's own name
  std::string header_dataset = {};                     ///< in a frame's `header`
  std::vector<Front> fronts = {};                      ///< that use it, unless all do

  Key& required() {
    is_required = true;
    return *this;
  }
  Key& when(Condition condition) {
    applies = std::move(condition);
    return *this;
  }
  Key& otherwise_idle(std::string_view reason) {
    unless = reason;
    return *this;
  }
  Key& surveyed(std::string_view column = {}) {
    survey_column = column;
    return *this;
  }
  Key& header(std::string dataset) {
    header_dataset = std::move(dataset);
    return *this;
  }
  Key& only_in(std::vector<Front> users) {
    fronts = std::move(users);
    return *this;
  }

  std::string_view leaf() const { return std::string_view(name).substr(name.find('.') + 1); }
  /// Without words unless it applies.
  KeyValue value_in(const RenderConfig& config) const { return applies(config) ? form.write(config) : KeyValue(); }
};

/// In the order of reading. Those that vary slowest in a survey come first, so that neighbours share their rays.
std::span<const Key> config_keys();
Quantity frequency_quantity(std::string example);
Quantity blur_quantity();

}  // namespace slowlight
