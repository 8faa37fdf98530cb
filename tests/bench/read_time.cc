// Usage: read_time MODEL ROUNDS
// Prints the least milliseconds, over rounds that take them in turn, in which a model is read: by
// rasterd on all threads and on one, by assimp, and by assimp with the work that rasterd adds.
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <assimp/Importer.hpp>
#include <stdexcept>

#include "core/base/parallel.h"
#include "core/scene/model.h"
#include "host/files/disk_source.h"
#include "server/system/heap.h"
#include "server/system/seconds.h"

namespace rasterd {
namespace {

// What `read` returns is freed after the clock stops.
template <class Read>
double Milliseconds(const Read& read) {
  const auto start = std::chrono::steady_clock::now();
  [[maybe_unused]] const auto result = read();
  return 1000 * Seconds(std::chrono::steady_clock::now() - start).count();
}

double TimeAssimp(const std::string& path, unsigned steps) {
  Assimp::Importer importer;
  const double time = Milliseconds([&] { return importer.ReadFile(path, steps); });
  if (importer.GetScene() == nullptr) throw std::runtime_error(importer.GetErrorString());
  return time;
}

// glTF's vertices are taken as they are. STL's normals are replaced, and the others' kept.
unsigned EqualWork(std::string_view format) {
  constexpr unsigned kAlways = aiProcess_Triangulate | aiProcess_GenBoundingBoxes;
  if (format == "glb" || format == "gltf") return kAlways | aiProcess_ValidateDataStructure;
  const unsigned steps = kAlways | aiProcess_JoinIdenticalVertices | aiProcess_GenSmoothNormals;
  return format == "stl" ? steps | aiProcess_DropNormals : steps;
}

void Compare(const std::string& path, int rounds) {
  const DiskSource source(DiskSource::Reader::kOwner, "", {});
  const auto load = [&] { return source.LoadModel(path); };
  const unsigned equal_work = EqualWork(load()->format);
  std::array<double, 4> least{};
  for (int round = 0; round < rounds; ++round) {
    std::array times = {Milliseconds(load), 0.0, TimeAssimp(path, 0), TimeAssimp(path, equal_work)};
    RunWithThreads(1, [&] { times[1] = Milliseconds(load); });
    for (size_t i = 0; i < least.size(); ++i) {
      least[i] = round == 0 ? times[i] : std::min(least[i], times[i]);
    }
  }
  for (const double time : least) fmt::print("{:.3f}\n", time);
}

}  // namespace
}  // namespace rasterd

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  rasterd::TuneHeapForRendering();
  rasterd::Compare(argv[1], std::stoi(argv[2]));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
