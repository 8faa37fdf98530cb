#include "core/inspect/pictures/pictures.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/inspect/pictures/painting.h"
#include "core/inspect/stages/stages.h"

namespace rasterd {
namespace {

// The usual encoding, so that tools can read the picture as a normal map.
Rgba8 ColorOfNormal(Vec3f n) {
  if (n == Vec3f{}) return kClear;
  return {ToCode((n.x + 1) / 2), ToCode((n.y + 1) / 2), ToCode((n.z + 1) / 2), 255};
}

// Steps of the golden ratio put consecutive ids far apart on the ramp.
Rgba8 ColorOfId(uint32_t id) {
  const uint32_t hash = id * 0x9E3779B1U;
  return Mix(Ramp(static_cast<float>(hash >> 24) / 255), kSilver, static_cast<int>(hash >> 8 & 63));
}

Picture PaintTriangleId(const Frame& frame) {
  return {
      PaintWhereSeen(frame, frame.triangle_id, ColorOfId),
      fmt::format("the winners of {} pixels", WithCommas(CountOtherThan(0U, frame.triangle_id)))};
}

Picture PaintNormal(const Frame& frame) {
  return {MapPixels(frame.normal, ColorOfNormal),
          "in the axes of the camera",
          {{ColorOfNormal({1, 0, 0}), "+x"},
           {ColorOfNormal({0, 1, 0}), "+y"},
           {ColorOfNormal({0, 0, 1}), "+z"}}};
}

Picture PaintDepth(const Frame& frame) {
  Picture picture = PaintNearToFar(frame.depth, 0, 0);
  picture.summary = "distance, in scene units";
  return picture;
}

Picture PaintColor(const Frame& frame) {
  return {MapPixels(frame.color, [](Rgba8 color) { return color; }),
          fmt::format("lit and resolved, {} x {}", frame.width, frame.height)};
}

// A picture that is painted with PaintWhereSeen.
constexpr Channels kWhereSeen = Only(Channel::kTriangleId);

constexpr auto kPainters = std::to_array<Painter>({
    {Channel::kVertices, PaintVertices},
    {Channel::kClip, PaintClip},
    {Channel::kCull, PaintCull},
    {Channel::kWireframe, PaintWireframe},
    {Channel::kBins, PaintBins},
    {Channel::kBlocks, PaintBlocks},
    {Channel::kOverdraw, PaintOverdraw},
    {Channel::kZbuffer, PaintZbuffer},
    {Channel::kTriangleId, PaintTriangleId},
    {Channel::kBarycentric, PaintBarycentric},
    {Channel::kDepth, PaintDepth},
    {Channel::kNormal, PaintNormal},
    {Channel::kUv, PaintUv, kWhereSeen},
    {Channel::kMip, PaintMip, kWhereSeen},
    {Channel::kAlbedo, PaintAlbedo, kWhereSeen},
    {Channel::kColor, PaintColor},
});

}  // namespace

std::span<const Painter> AllPainters() { return kPainters; }

const Painter& PainterOf(Channel channel) {
  return *std::ranges::find(kPainters, channel, &Painter::channel);
}

}  // namespace rasterd
