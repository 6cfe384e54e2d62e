#pragma once

#include "grrt/camera/camera_rays.hpp"

namespace slowlight {

/// The pixels in which rays can wind far enough to show the flow a second time, and their neighbours.
std::vector<Pixel> photon_ring_pixels(Device& device, const PinholeCamera& camera, const TraceSettings& settings);

}  // namespace slowlight
