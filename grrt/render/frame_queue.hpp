#pragma once

#include <memory>

#include "base/files.hpp"
#include "grrt/render/frame.hpp"

namespace slowlight {

/// Passes frames on in order. There may be thousands that come early, so their pixels wait on disk.
class FrameQueue {
 public:
  explicit FrameQueue(const FrameSink& sink) : sink_(sink) {}

  void add(std::vector<Frame>&& views);

 private:
  struct Waiting {
    std::vector<Frame> views;  ///< with their arrays emptied
    std::vector<std::size_t> sizes;
  };

  std::filesystem::path path_of(int frame) const { return folder_->path() / std::to_string(frame); }
  void put_aside(std::vector<Frame>&& views);
  std::vector<Frame> take_back(int frame);

  const FrameSink& sink_;
  int next_ = 0;
  std::map<int, Waiting> waiting_;
  std::unique_ptr<ScratchFolder> folder_;
};

}  // namespace slowlight
