// Usage: render_rate MODEL RENDERS THREADS SECONDS
// Prints how many 512x512 PNGs a second one process makes of a loaded model, with the cameras of
// new_camera.lua: RENDERS at a time, each on THREADS threads.
#include <fmt/core.h>

#include <array>
#include <atomic>
#include <thread>

#include "core/base/parallel.h"
#include "host/cache/cached_source.h"
#include "host/files/disk_source.h"
#include "host/memory/resources.h"
#include "proto/render.h"
#include "server/system/heap.h"
#include "server/system/seconds.h"

namespace rasterd {
namespace {

// Loads its one model, and each texture, once, and looks at no file again.
class LoadedSource : public CachedSource {
 public:
  LoadedSource(const DiskSource& disk, Cache& cache, const std::string& name)
      : CachedSource(disk, cache), model_(CachedSource::LoadModel(name)) {}

  [[nodiscard]] std::shared_ptr<const Model> LoadModel(const std::string& /*name*/) const override {
    return model_;
  }

 private:
  std::shared_ptr<const Model> model_;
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
  rasterd::TuneHeapForService(rasterd::AvailableMemory());
  const rasterd::DiskSource disk(rasterd::DiskSource::Reader::kOwner, "", {});
  rasterd::Cache cache(rasterd::AvailableMemory());
  const rasterd::LoadedSource source(disk, cache, argv[1]);
  rasterd::Rate(source, 1, threads, {});
  fmt::print("{:.2f}\n",
             rasterd::Rate(source, renders, threads, rasterd::Seconds(std::stod(argv[4]))));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
