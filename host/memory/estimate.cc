#include "host/memory/estimate.h"

#include <algorithm>
#include <set>

#include "core/import/zip/archive.h"
#include "core/scene/model.h"
#include "proto/scene_spec.h"

namespace rasterd {
namespace {

template <class... Lists>
uint64_t BytesOf(const Lists&... lists) {
  return ((lists.capacity() * sizeof(typename Lists::value_type)) + ...);
}

uint64_t MemoryOf(const Deformation& deformation) {
  uint64_t bytes = 0;
  for (const MorphTarget& target : deformation.targets) {
    bytes += BytesOf(target.positions, target.normals, target.tangents);
  }
  for (const auto& influences : deformation.influences) bytes += BytesOf(influences);
  return bytes;
}

}  // namespace

uint64_t ReserveToParse(uint64_t bytes, Reservation& reservation) {
  // So a job can be sent while others hold the whole budget.
  constexpr uint64_t kNegligible = uint64_t{64} << 10;
  // Each number of an inline mesh becomes a node of 16 bytes, in a list that doubles.
  return bytes < kNegligible ? 0 : reservation.GrowUpTo(4 * bytes, 16 * bytes);
}

uint64_t MemoryToDraw(const Request& request) {
  constexpr uint64_t kFixed = uint64_t{8} << 20;
  constexpr uint64_t kPerView = 2048;  // its camera, and its part of the manifest
  const SceneSpec& spec = request.Spec();
  uint64_t pixels = 0;
  for (const ViewSize size : spec.ViewSizes()) {
    pixels = std::max(pixels, uint64_t{1} * size.width * size.height);
  }
  // Measured: colour takes 7 bytes a pixel, 15 with glass, and 20 with a shadow or as WebP. Depth
  // takes 10, normals 23, and the sheet of stages 84.
  const Channels channels = spec.NeededChannels();
  const Channels vectors =
      Only(Channel::kNormal) | Only(Channel::kBarycentric) | Only(Channel::kAlbedo);
  const bool is_heavy =
      (channels & vectors).any() || spec.look.shadow || spec.HasOutput("color.webp");
  const uint64_t per_pixel = 8 * (channels.count() + spec.outputs.size() + (is_heavy ? 1 : 0));
  // Four samples to a pixel, here and in the GPU worker.
  const uint64_t on_gpu =
      request.DependsOnDriver() ? 256 * std::min<uint64_t>(pixels, kMostPassPixels) : 0;
  return kFixed + on_gpu + pixels * per_pixel +
         kPerView * (spec.views.list.size() + spec.views.turntable);
}

uint64_t MemoryToUnpack(const SourceFile& file) {
  if (!IsZip(file.bytes.view)) return 0;
  uint64_t largest = 0;
  try {
    const Archive archive(file.bytes);
    for (const std::string& path : archive.List())
      largest = std::max(largest, archive.SizeOf(path));
  } catch (const Error&) {
    return 0;  // the reader will name the fault
  }
  return std::min(largest, uint64_t{1} << 40);
}

uint64_t MemoryOf(const Model& model) {
  std::set<const void*> seen;
  const auto is_new = [&](const auto& pointer) {
    return pointer && seen.insert(pointer.get()).second;
  };
  uint64_t bytes = BytesOf(model.nodes);
  for (const Node& node : model.nodes) {
    bytes += BytesOf(node.parts, node.instances);
    for (const Part& part : node.parts) {
      const Mesh& mesh = *part.mesh;
      if (is_new(part.mesh)) {
        bytes += BytesOf(mesh.positions, mesh.normals, mesh.tangents, mesh.uvs[0], mesh.uvs[1],
                         mesh.colors, mesh.indices);
      }
      if (is_new(part.material)) bytes += sizeof(Material);
      if (is_new(part.deformation)) bytes += MemoryOf(*part.deformation);
    }
  }
  for (const Animation& animation : model.animations) {
    for (const AnimationChannel& channel : animation.channels) {
      if (is_new(channel.values)) bytes += BytesOf(*channel.times, *channel.values);
    }
  }
  return bytes;
}

}  // namespace rasterd
