#pragma once

#include <span>

#include "grrt/config/render_config.hpp"
#include "grrt/config/settings.hpp"

namespace slowlight {

PlasmaConfig read_plasma(Settings& settings, const SourceConfig& source);

/// The numbers of a plasma, with the models to which each applies.
struct PlasmaKey {
  const char* name;
  double PlasmaConfig::* value;
  double least, most;
  const char* example;
  bool (*applies)(const PlasmaConfig&, const SourceConfig&);
};
std::span<const PlasmaKey> plasma_keys();

}  // namespace slowlight
