#include "grrt/pipeline/frame_stream.hpp"

#include <utility>

#include "grrt/pipeline/error_budget.hpp"
#include "grrt/pipeline/flux_fit.hpp"
#include "grrt/pipeline/memory_check.hpp"
#include "grrt/pipeline/open_source.hpp"
#include "grrt/render/renderer.hpp"

namespace slowlight {

class FrameStream::Warnings : public Reporter {
 public:
  explicit Warnings(FrameStream& stream) : stream_(stream) {}

  void warn(const std::string& message) override {
    const std::lock_guard lock(stream_.mutex_);
    stream_.warnings_.push_back(message);
  }

 private:
  FrameStream& stream_;
};

FrameStream::FrameStream(RenderConfig config, bool may_repeat)
    : config_(std::move(config)), device_(choose_backend(config_.device), config_.threads), worker_([this, may_repeat] {
        std::exception_ptr failure;
        try {
          render(may_repeat);
        } catch (...) {
          failure = std::current_exception();
        }
        const std::lock_guard lock(mutex_);
        failure_ = failure;
        has_ended_ = true;
        changed_.notify_all();
      }) {}

FrameStream::~FrameStream() {
  {
    const std::lock_guard lock(mutex_);
    device_.cancel();
  }
  changed_.notify_all();
  worker_.join();
}

void FrameStream::render(bool may_repeat) {
  Warnings reporter(*this);
  config_.maps = false;
  const std::unique_ptr<FluidSource> source = open_source(config_, device_, reporter);
  const Timeline timeline = resolve_timeline(config_, source->catalog());
  if (config_.plasma.flux) {
    const Scene scene{timeline, {view_of(config_)}, config_.memory};
    MemoryCheck check;
    check.add_flux_fit(scene, *source, device_);
    check.add(scene, *source, device_);
    check.require_room();
    config_.memory.is_checked = true;
  }
  Team alone;
  fit_mass_unit(config_, timeline, *source, device_, alone, reporter);
  FluxCorrection correction;
  for (bool repeats = true; repeats;) {
    std::vector<MovieSummary> summaries(config_.frequencies_hz.size());
    const auto receive = [&](std::vector<Frame>&& views) {
      Frame& frame = views[0];
      Item item{frame.index, timeline.frame_count(), config_.plasma.mass_unit_g};
      for (std::size_t frequency = 0; frequency < summaries.size(); ++frequency) {
        item.images.push_back(take_image(config_, frame.images[frequency], frame.accretion,
                                         config_.frequencies_hz[frequency], timeline.clock_times_tg[frame.index]));
        summaries[frequency].add(item.images.back(), config_);
      }
      hand_over(std::move(item));
    };
    const Scene scene{timeline, {view_of(config_)}, config_.memory};
    const RenderStatistics statistics = Renderer(scene, *source, device_).render_in_order(receive, reporter);
    statistics.report_bad_cells(reporter);
    const std::optional<double> flux_jy = fitted_flux_jy(config_, summaries);
    repeats = may_repeat && flux_jy && correction.apply(config_.plasma, *flux_jy);
    if (!repeats) {
      warn_of_large_errors(with_early_light(statistics.budgets[0], mean_measures(summaries)), config_, reporter);
    }
  }
}

void FrameStream::hand_over(Item item) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !ready_ || device_.is_cancelled(); });
  ready_ = std::move(item);
  changed_.notify_all();
}

bool FrameStream::wait(std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, longest, [&] { return ready_ || has_ended_; });
}

std::optional<FrameStream::Item> FrameStream::next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ready_ || has_ended_; });
  if (!ready_ && failure_) {
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
  changed_.notify_all();
  return std::exchange(ready_, std::nullopt);
}

std::vector<std::string> FrameStream::take_warnings() {
  const std::lock_guard lock(mutex_);
  return std::exchange(warnings_, {});
}

}  // namespace slowlight
