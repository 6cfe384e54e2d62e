#pragma once

// The rays within a pixel, for each kind of `camera.supersample`.

#include "grrt/render/camera/camera_rays.hpp"

namespace slowlight {

/// How far apart `auto` keeps the rays near the hole. Each level halves it.
double ray_spacing_rg(int pixel_level);

/// Quarters each pixel until its rays are that close. The flow's features grow with the radius, and so does the
/// spacing. Rays come in fours, each the corners of a square in the order of reading.
Subdivision automatic_subdivision(const CameraConfig& camera, int pixel_level);

/// The rays within pixels past which refining is too much work. That is judged by the cells that a ray may cross and
/// not by its samples, so that every quality has the same rays.
std::size_t most_extra_rays(const CameraConfig& camera, int cells_across);

/// The level at which the rays are so many times closer, or else the last at which they are not too many.
int finer_pixel_level(const CameraConfig& camera, int pixel_level, int halvings, int cells_across);

/// Gives each pixel of the photon ring `side` x `side` rays.
Subdivision ring_subdivision(Device& device, const PinholeCamera& camera, const TraceSettings& settings, int side);

}  // namespace slowlight
