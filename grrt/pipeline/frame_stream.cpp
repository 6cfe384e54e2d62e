#include "grrt/pipeline/frame_stream.hpp"

#include <utility>

#include "grrt/pipeline/pipeline.hpp"

namespace slowlight {

/// Hands frames and warnings to the thread that asks for them.
class FrameStream::Feeder : public Destination, public Reporter {
 public:
  Feeder(FrameStream& stream, RenderConfig config, bool may_repeat)
      : stream_(stream), may_repeat_(may_repeat), pipeline_(config, Front::kPython, stream.device_, *this) {
    config.maps = false;
    pipeline_.add_job(resolve(std::move(config), pipeline_.catalog()));
  }

  void run() {
    if (pipeline_.jobs()[0].config.plasma.flux.is_set()) {
      MemoryCheck check;
      pipeline_.plan_memory(*this, check);
      check.require_room();
    }
    Team alone;
    pipeline_.run(pipeline_.sweeps()[0], *this, alone);
    pipeline_.warn_of_errors();
  }

  void warn(const std::string& message) override {
    const std::lock_guard lock(stream_.mutex_);
    stream_.warnings_.push_back(message);
  }

  void plan_memory(const Sweep& sweep, MemoryCheck& check) override { check.add(sweep.scene(), pipeline_.renderer()); }
  std::vector<Measures> means(const Job& /*job*/) override { return means_; }
  bool takes_corrections() const override { return may_repeat_; }

  std::optional<RenderStatistics> deliver(const Sweep& sweep, Team& /*team*/) override {
    const Timeline& timeline = pipeline_.jobs()[0].timeline;
    const RenderConfig config = pipeline_.jobs()[0].fitted_config();
    means_.assign(config.frequencies_hz.size(), {});
    const auto receive = [&](std::vector<Frame>&& views) {
      Frame& frame = views[0];
      Item item{frame.index, timeline.frame_count(), config.plasma.mass_unit_g};
      for (std::size_t frequency = 0; frequency < means_.size(); ++frequency) {
        item.images.push_back(take_image(config, pipeline_.catalog().simulation.coordinates.spin,
                                         frame.images[frequency], frame.accretion, config.frequencies_hz[frequency],
                                         timeline.clock_times_tg[frame.index]));
        means_[frequency] += Measures::of_flux(item.images.back());
      }
      stream_.hand_over(std::move(item));
    };
    pipeline_.renderer().plan(sweep.scene());
    return pipeline_.renderer().render_in_order(receive, *this);
  }

 private:
  FrameStream& stream_;
  bool may_repeat_;
  Pipeline pipeline_;
  std::vector<Measures> means_;
};

FrameStream::FrameStream(const RenderConfig& config, bool may_repeat)
    : device_(choose_backend(config.device), config.threads), worker_([this, config, may_repeat] {
        std::exception_ptr failure;
        try {
          Feeder(*this, config, may_repeat).run();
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
