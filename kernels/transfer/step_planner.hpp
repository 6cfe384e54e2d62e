#pragma once

#include "kernels/transfer/ray_sampler.hpp"
#include "kernels/transfer/step_error.hpp"

namespace slowlight {

/// Chooses the steps of a ray.
///
/// Interpolated plasma has a kink at every face between cell centres, where high-order rules fail. Where emission or
/// Faraday rotation matters, steps therefore end on those faces, and split the way between them as the error demands.
/// Where even the error of crossing kinks is negligible, steps are free and span several cells.
template <class Real>
class StepPlanner {
 public:
  /// `proposal` is what `proposal()` gave last, or zero.
  SLOWLIGHT_INLINE StepPlanner(const StepControl& control, Real proposal) : control_(control), proposal_(proposal) {}

  /// The next step's length, negative if the step is free to cross kinks.
  SLOWLIGHT_INLINE Real proposal() const { return proposal_; }

  /// Whether the proposed step is long enough, in every lane, to try crossing `length` with one midpoint sample.
  SLOWLIGHT_INLINE bool may_coast(Real length) const { return !any(length > 0.F && proposal_ > -2.F * length); }

  /// Whether that sample is accurate enough. `effect` is the whole change of the light, relative to the tolerance.
  SLOWLIGHT_INLINE bool can_coast(Real length, Real effect, const Pace<Real>& pace, Real sigma_level,
                                  float sigma_cut) const {
    const Real cells = length / pace.cell_tg;
    const Real clearance = sigma_level / (2 * sigma_cut - sigma_level);  // (cut - sigma) / (cut + sigma)
    const Mask<Real> is_near_cut = abs(clearance) < 0.3F * cells;
    const Real share = select(is_near_cut, Real(0.5F), min(0.01F + 0.1F * cells * cells, 0.5F));
    return !any(length > 0.F &&
                !(cells <= 0.6F * control_.longest_cells && pace.variability <= 1.F && share * effect < 1.F));
  }

  /// Returns the end of the next step, which is `time` itself once that has reached `limit`.
  SLOWLIGHT_INLINE Real next_end(Real time, Real limit, const Pace<Real>& pace) {
    const Real cell = min(pace.cell_tg, 0.3F * pace.radius_rg);
    const Mask<Real> varies = pace.variability > 1.F;
    shortest_ = max(control_.shortest_cells * cell, 1e-6F * abs(time) + 1e-5F);
    is_free_ = proposal_ <= 0.F && !varies;
    wanted_ = max(
        min(select(proposal_ == 0.F, cell, abs(proposal_)), min(control_.longest_cells * cell, 0.3F * pace.radius_rg)),
        shortest_);
    // Interpolation in time has a kink at each snapshot, but only widely spaced ones are worth stopping at.
    const Mask<Real> stops_at_state = varies || pace.spacing_tg > 1.5F * min(wanted_, cell);
    const Real to_kink =
        max(select(stops_at_state, min(pace.to_face_tg, pace.to_state_tg), pace.to_face_tg), shortest_);
    const Real remaining = limit - time;
    const Real room = select(is_free_ || remaining < 1.05F * to_kink, remaining, to_kink);
    const Real length = room / max(floor(room / wanted_ + 0.97F), 1.F);
    return select(length < remaining, min(time + length, limit), limit);
  }

  /// Accepts or rejects the step, and proposes the next (methods.md, eq. 58). `error` is relative to the tolerance.
  SLOWLIGHT_INLINE Mask<Real> judge(Real length, const StepError<Real>& error, const Triple<Pace<Real>>& pace) {
    const Mask<Real> is_active = length > 0.F;
    const Real to_kink = min(pace.begin.to_state_tg, pace.begin.to_face_tg);
    const Mask<Real> skips_flash = max(pace.middle.variability, pace.end.variability) > 1.F && length > 1.06F * to_kink;
    const Mask<Real> is_too_coarse = select(is_free_, error.kinked, error.smooth) > 2.F || skips_flash;
    const Mask<Real> stands = !is_too_coarse || length < 1.5F * shortest_;
    const Real longest = select(stands, max(2.7F * length, wanted_),
                                select(skips_flash, to_kink, select(is_free_, length, 0.7F * length)));
    const auto scaled = [&](Real factor) { return min(length * max(0.65F * factor, 0.15F), longest); };
    const Real smooth = scaled(1.F / sqrt(sqrt(error.smooth + 1e-12F)));
    const Real kinked = scaled(fast_exp2(fast_log2(error.kinked + 1e-12F) * (-1.F / 3)));
    proposal_ = select(is_active, select(stands && kinked > 0.6F * pace.end.cell_tg, -kinked, smooth), proposal_);
    return is_active && stands;
  }

 private:
  const StepControl control_;
  Real proposal_;
  Real wanted_ = 0.F, shortest_ = 0.F;
  Mask<Real> is_free_{};
};

}  // namespace slowlight
