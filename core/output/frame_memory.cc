#include "core/output/frame_memory.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "core/frame/pass.h"

namespace rasterd {

struct FrameMemory::Spares {
  // A script that drops a thousand arrays at once should get most of their memory back.
  static constexpr size_t kMostBytes = size_t{256} << 20;

  struct Spare {
    std::shared_ptr<void> image;
    size_t bytes;
  };

  std::mutex mutex;
  std::vector<std::shared_ptr<Workspace>> workspaces;
  std::array<std::vector<Spare>, Channels().size()> images;  // by channel, the warmest last
  size_t bytes = 0;
};

namespace {

// Points at the value, and calls give_back(spares, value) when it is dropped, if they still exist.
template <class Spares, class T, class GiveBack>
std::shared_ptr<T> Lend(std::shared_ptr<T> value, const std::shared_ptr<Spares>& spares,
                        GiveBack give_back) {
  T* const pointer = value.get();
  return {pointer, [value = std::move(value), home = std::weak_ptr(spares), give_back](T*) mutable {
            const std::shared_ptr<Spares> kept = home.lock();
            if (!kept) return;
            const std::lock_guard lock(kept->mutex);
            try {
              give_back(*kept, std::move(value));
            } catch (const std::bad_alloc&) {
              return;  // then it is freed
            }
          }};
}

}  // namespace

FrameMemory::FrameMemory() : spares_(std::make_shared<Spares>()) {}

std::shared_ptr<Workspace> FrameMemory::BorrowWorkspace() {
  std::shared_ptr<Workspace> workspace;
  if (const std::lock_guard lock(spares_->mutex); !spares_->workspaces.empty()) {
    workspace = std::move(spares_->workspaces.back());
    spares_->workspaces.pop_back();
  }
  return Lend(workspace ? std::move(workspace) : std::make_shared<Workspace>(), spares_,
              [](Spares& spares, auto back) { spares.workspaces.push_back(std::move(back)); });
}

Array FrameMemory::TakeImage(Channel channel, Frame& frame) {
  const auto keep = [channel](Spares& spares, auto image) {
    const size_t bytes = image->pixels.size() * sizeof(image->pixels[0]);
    if (spares.bytes + bytes > Spares::kMostBytes) return;
    spares.images[static_cast<size_t>(channel)].push_back({std::move(image), bytes});
    spares.bytes += bytes;
  };
  Array array = {};
  ForEachBuffer(Only(channel), [&]<class T>(const BufferRow<T>& row) {
    const auto image =
        Lend(std::make_shared<Image<T>>(std::exchange(frame.*row.image, {})), spares_, keep);
    array = Array::Of(*image, image);
  });
  return array;
}

void FrameMemory::Restock(Channels channels, int width, int height, Frame& frame) {
  const std::lock_guard lock(spares_->mutex);
  ForEachBuffer(channels, [&]<class T>(const BufferRow<T>& row) {
    Image<T>& image = frame.*row.image;
    // A small array must not hold on to a large frame's memory.
    if (image.width != width || image.height != height) image = {};
    auto& spares = spares_->images[static_cast<size_t>(row.channel)];
    for (; image.IsEmpty() && !spares.empty(); spares.pop_back()) {
      auto& spare = *static_cast<Image<T>*>(spares.back().image.get());
      if (spare.width == width && spare.height == height) image = std::move(spare);
      spares_->bytes -= spares.back().bytes;
    }
  });
}

}  // namespace rasterd
