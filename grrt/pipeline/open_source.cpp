#include "grrt/pipeline/open_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codec/decode/open_fluid.hpp"
#include "fluid/analytic/analytic_source.hpp"
#include "grrt/config/renderable.hpp"

namespace slowlight {

std::unique_ptr<FluidSource> open_source(const RenderConfig& config, Device& device, Reporter& reporter) {
  if (config.source.is_set()) {
    return open_analytic_source(config.source.model(), config.source.parameters,
                                {config.black_hole.length_cm(), config.plasma.r_max_rg.value_or(kUsualRadiusRg),
                                 config.source.has_vertical_field});
  }
  std::unique_ptr<FluidSource> source = open_fluid(config.input, device, reporter, config.plasma.entropy,
                                                   given_parameters(config), config.compare.archives);
  if (const std::vector<std::string>& unknown = source->catalog().simulation.unknown_items; !unknown.empty()) {
    reporter.warn(
        fmt::format("the input deck has {}, which no known KHARMA reads. If yours does, the grid may be misread.",
                    fmt::join(unknown, ", ")));
  }
  return source;
}

}  // namespace slowlight
