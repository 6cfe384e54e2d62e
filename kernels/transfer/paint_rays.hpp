#pragma once

#include "kernels/analytic/analytic_fluid.hpp"
#include "kernels/transfer/ray_light.hpp"

namespace slowlight {

/// Gives each ray the light of a source that needs no steps through a plasma: the thin disc, or the slab.
struct PaintRays {
  static constexpr const char* kName = "paint rays";
  static constexpr bool kVectorized = false;
  using Scalar = float;

  TransferJob job;

  std::size_t size() const { return job.rays.count * job.task_count; }

  template <class Real>
  SLOWLIGHT_INLINE void run(std::size_t item) const {
    const FrameTask& task = job.tasks[item / job.rays.count];
    const std::size_t ray = item % job.rays.count;
    for (int channel = 0; channel < job.channel_count; ++channel) {
      const float photon_energy = job.channels[channel].radiation.thermal.scales.photon_energy;
      const RayLight<float> light = job.analytic.kind == AnalyticModel::Kind::kSlab
                                        ? slab_light(task.frame_time_tg, photon_energy)
                                        : RayLight<float>{disc_light(ray, photon_energy), 0, 0, 0};
      light.to_planes(task.planes + (kRayPlanes + channel * kLightPlanes) * job.rays.count + ray, job.rays.count);
    }
  }

 private:
  /// In several steps, so that light passes from one into the next.
  SLOWLIGHT_INLINE RayLight<float> slab_light(float length, float photon_energy) const {
    constexpr int kSteps = 16;
    constexpr auto kUnit =
        static_cast<float>(2 * cgs::kElectronMass * cgs::kElectronMass * cgs::kElectronMass / cgs::kPlanck /
                           cgs::kPlanck * cgs::kLightSpeed * cgs::kLightSpeed * cgs::kLightSpeed * cgs::kLightSpeed);
    const auto polarized = [](const std::array<float, 4>& stokes) {
      return Vec3<float>{stokes[1], stokes[2], stokes[3]};
    };
    const AnalyticModel& model = job.analytic;
    const TransferRates<float> rates{
        Stokes<float>{model.slab_emission[0], polarized(model.slab_emission)} *
            (1 / (kUnit * photon_energy * photon_energy)),
        model.slab_absorption[0],
        {polarized(model.slab_absorption),
         polarized(model.slab_rotation) *
             (model.slab_rotation_energy > 0 ? square(model.slab_rotation_energy / photon_energy) : 1.F)}};
    RayLight<float> light{};
    for (int step = 0; step < kSteps; ++step) {
      light = light.across(rates * (max(length, 0.F) / kSteps), false);
    }
    return light;
  }

  /// The light of the last crossing of the equator that lies on the disc.
  SLOWLIGHT_INLINE Stokes<float> disc_light(std::size_t ray, float photon_energy) const {
    const RayHeader<float> header = job.rays.header<float>(ray);
    const Knot* knots = job.rays.knots + job.rays.first_knots[ray];
    PathCursor<float> path(job.rays, ray, header.last_segment, header.last_segment);
    for (auto segment = static_cast<int>(header.last_segment); segment >= 0 && header.begin_tg < header.end_tg;
         --segment) {
      const bool begins_north = knots[segment].position.z > 0;
      if (begins_north == (knots[segment + 1].position.z > 0)) {
        continue;
      }
      TimeSpan<float> span{knots[segment].time, knots[segment + 1].time};
      for (int halving = 0; halving < 24; ++halving) {
        const float middle = 0.5F * (span.begin + span.end);
        ((path.at(middle).cos_theta > 0) == begins_north ? span.begin : span.end) = middle;
      }
      if (const RayPoint<float> point = path.at(span.end); point.radius > job.analytic.isco_rg) {
        return atmosphere_light(header, point, photon_energy);
      }
    }
    return {};
  }

  /// A hardened black body under an atmosphere that scatters: Chandrasekhar (1960), table XXIV.
  SLOWLIGHT_INLINE Stokes<float> atmosphere_light(const RayHeader<float>& ray, const RayPoint<float>& point,
                                                  float photon_energy) const {
    constexpr float kHardening = 1.8F;
    constexpr int kAngles = 21;
    constexpr std::array<float, 2 * kAngles> kBrightnessAndPolarization{
        0.41441F, 0.11713F,  0.47490F,  0.08979F,  0.52397F,  0.07448F, 0.57001F,  0.06311F, 0.61439F,
        0.05410F, 0.65770F,  0.04667F,  0.70029F,  0.04041F,  0.74234F, 0.03502F,  0.78398F, 0.03033F,
        0.82530F, 0.02619F,  0.86637F,  0.02252F,  0.90722F,  0.01923F, 0.94789F,  0.01627F, 0.98842F,
        0.01358F, 1.02882F,  0.011123F, 1.06911F,  0.008880F, 1.10931F, 0.006818F, 1.14943F, 0.004919F,
        1.18947F, 0.003155F, 1.22945F,  0.001522F, 1.26938F,  0.F};
    // With a field of unit strength along the normal, the plasma's angles are those of the disc.
    const Fluid<float> fluid{.field_strength = 1, .velocity = disc_velocity(job.analytic, point), .field = {0, 1, 0}};
    const LocalPlasma<float> seen = local_plasma<float>({job.spacetime, ray, point}, ray, {.theta_by_x2 = 1}, fluid);
    const auto [brightness, share] =
        interpolate_rows<float, 2>(kBrightnessAndPolarization.data(), kAngles, abs(seen.field_along) * (kAngles - 1));
    const float y = min(photon_energy * seen.blueshift / (kHardening * disc_temperature(point.radius)), 1e3F);
    const Attenuation<float> planck = attenuation(y);
    const float intensity =
        photon_energy * planck.transmitted / (y * planck.escaping) * brightness / square(square(kHardening));
    return Stokes<float>{1, {share * seen.orientation.real, share * seen.orientation.imag, 0}} * intensity;
  }

  /// Page & Thorne (1974, ApJ 191, 499).
  SLOWLIGHT_INLINE float disc_temperature(float radius) const {
    const float a = job.spacetime.spin;
    const float y = sqrt(radius);
    const float y0 = sqrt(job.analytic.isco_rg);
    const float third = upper_half_angle(sqrt(1 - a * a), a) / 3;
    const std::array roots{2 * fast_cos(third - kPi / 3), 2 * fast_cos(third + kPi / 3), -2 * fast_cos(third)};
    float torque = y - y0 - 1.5F * a * kLn2 * fast_log2(y / y0);
    for (int n = 0; n < 3; ++n) {
      const float root = roots[n];
      // (root - a)^2 / root, from the cubic that it solves, since one root vanishes with the spin.
      const float weight = 0.25F * root * square(root * root - 1);
      torque -= 3 * weight * kLn2 * fast_log2((y - root) / (y0 - root)) /
                ((root - roots[(n + 1) % 3]) * (root - roots[(n + 2) % 3]));
    }
    const float flux = torque / (y * radius * radius * radius * (1 - 3 / radius + 2 * a / (radius * y)));
    return job.analytic.disc_temperature * sqrt(sqrt(max(flux, 1e-30F)));
  }
};

}  // namespace slowlight
