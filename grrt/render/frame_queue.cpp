#include "grrt/render/frame_queue.hpp"

#include <fcntl.h>

#include <utility>

namespace slowlight {
namespace {

template <class Visit>
void for_each_array(std::vector<Frame>& views, const Visit& visit) {
  for (Frame& view : views) {
    visit(view.samples);
    for (Image& image : view.images) {
      for (std::vector<float>* array :
           {&image.polarized, &image.optical_depth, &image.early_intensity, &image.origins}) {
        visit(*array);
      }
    }
  }
}

template <class T>
std::span<std::uint8_t> bytes_in(std::vector<T>& array) {
  return {reinterpret_cast<std::uint8_t*>(array.data()), array.size() * sizeof(T)};
}

}  // namespace

void FrameQueue::add(std::vector<Frame>&& views) {
  if (views[0].index != next_) {
    put_aside(std::move(views));
    return;
  }
  sink_(std::move(views));
  while (waiting_.contains(++next_)) {
    sink_(take_back(next_));
  }
}

void FrameQueue::put_aside(std::vector<Frame>&& views) {
  if (!folder_) {
    folder_ = std::make_unique<ScratchFolder>(std::filesystem::temp_directory_path(), "slowlight-frames");
  }
  OpenFile file(path_of(views[0].index), O_WRONLY | O_CREAT);
  Waiting& waiting = waiting_[views[0].index];
  for_each_array(views, [&](auto& array) {
    auto taken = std::exchange(array, {});
    file.append(bytes_in(taken));
    waiting.sizes.push_back(taken.size());
  });
  file.close();
  waiting.views = std::move(views);
}

std::vector<Frame> FrameQueue::take_back(int frame) {
  Waiting waiting = std::move(waiting_.extract(frame).mapped());
  const OpenFile file(path_of(frame), O_RDONLY);
  auto size = waiting.sizes.begin();
  std::size_t offset = 0;
  for_each_array(waiting.views, [&](auto& array) {
    array.resize(*size++);
    file.read(offset, bytes_in(array));
    offset += bytes_in(array).size();
  });
  std::filesystem::remove(file.path());
  return std::move(waiting.views);
}

}  // namespace slowlight
