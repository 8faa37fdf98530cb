// Usage: render_rate MODEL RENDERS THREADS SECONDS
// Prints how many 512x512 PNGs a second one process makes of a loaded model, with the cameras of
// new_camera.lua: RENDERS at a time, each on THREADS threads.
#include <fmt/core.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "core/base/parallel.h"
#include "host/files/disk_source.h"
#include "proto/render.h"
#include "server/system/heap.h"
#include "server/system/resources.h"
#include "server/system/seconds.h"

namespace rasterd {
namespace {

// Loads its one model, and each texture, once.
class LoadedSource : public DiskSource {
 public:
  explicit LoadedSource(const std::string& name)
      : DiskSource("", {}), model_(Source::LoadModel(name)) {}

  [[nodiscard]] std::shared_ptr<const Model> LoadModel(const std::string& /*name*/) const override {
    return model_;
  }

  [[nodiscard]] TextureKeeper KeptTextures() const override {
    return [this](const auto& image, int use, size_t /*bytes*/, const auto& decode) {
      const std::lock_guard lock(mutex_);
      auto& texture = textures_[{image.get(), use}];
      if (!texture) texture = std::make_shared<const Texture>(decode());
      return texture;
    };
  }

 private:
  std::shared_ptr<const Model> model_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const EncodedImage*, int>, std::shared_ptr<const Texture>> textures_;
};

double Rate(const Source& source, int renders, int threads, Seconds duration) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return Seconds(std::chrono::steady_clock::now() - start); };
  std::atomic<int> count = 0;
  const auto loop = [&] {
    do {
      const std::array<Setting, 2> camera = {
          {{"camera.azimuth", std::to_string(++count * 7.001)}, {"camera.elevation", "20"}}};
      Render(Request::FromModel("model", camera), source, [](auto&&...) {});
    } while (elapsed() < duration);
  };
  std::vector<std::jthread> running(renders);
  for (std::jthread& thread : running)
    thread = std::jthread([&] { RunWithThreads(threads, loop); });
  running.clear();
  return count / elapsed().count();
}

}  // namespace
}  // namespace rasterd

int main(int argc, char** argv) try {
  if (argc != 5) return 2;
  const int renders = std::stoi(argv[2]);
  const int threads = std::stoi(argv[3]);
  const auto allowance = rasterd::AllowThreads(threads);
  rasterd::TuneHeapForService();
  const rasterd::LoadedSource source(argv[1]);
  rasterd::Rate(source, 1, threads, {});
  fmt::print("{:.2f}\n",
             rasterd::Rate(source, renders, threads, rasterd::Seconds(std::stod(argv[4]))));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
