#pragma once

#include <span>

#include "grrt/config/render_config.hpp"

namespace slowlight {

/// A key whose list makes a survey.
struct SurveyKey {
  std::string_view name;
  /// For a quantity that may be given in several units: its column in a table, and its value in that column's unit.
  std::string_view column = {};
  double (*value)(const RenderConfig&) = nullptr;
};

/// Those that vary slowest come first, so that neighbours in a survey share their rays.
std::span<const SurveyKey> survey_keys();

}  // namespace slowlight
