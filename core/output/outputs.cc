#include "core/output/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <type_traits>
#include <vector>

#include "core/base/error.h"
#include "core/image/encode.h"
#include "core/image/map_pixels.h"
#include "core/inspect/pictures/sheet.h"
#include "core/inspect/stages/stages.h"

namespace rasterd {
namespace {

constexpr uint32_t kLargestGrey = 65535;

PngText Revision() { return {"rasterd:image_revision", std::to_string(kImageRevision)}; }

using Options = const EncodeOptions&;

Bytes Png(const Image<Rgba8>& image) { return EncodePng(image, std::array{Revision()}); }

template <class T>
Bytes Npy(const Image<T>& image) {
  constexpr bool kFloats =
      std::is_same_v<T, float> || std::is_same_v<T, Vec2f> || std::is_same_v<T, Vec3f>;
  const ByteView bytes(reinterpret_cast<const uint8_t*>(image.pixels.data()),
                       image.pixels.size() * sizeof(T));
  return EncodeNpy(bytes,
                   sizeof(T) == 1 ? "|u1"
                   : kFloats      ? "<f4"
                                  : "<u4",
                   image.width, image.height, (sizeof(T) + 3) / 4);
}

template <auto kImage>
Bytes PngOf(const Frame& frame, Options /*options*/) {
  return Png(frame.*kImage);
}

template <auto kImage>
Bytes NpyOf(const Frame& frame, Options /*options*/) {
  return Npy(frame.*kImage);
}

template <auto kPaint>
Bytes Painted(const Frame& frame, Options /*options*/) {
  return Png(kPaint(frame).image);
}

Bytes DepthPng(const Frame& frame, Options options) {
  const auto steps = [&](float depth) {
    const double rounded = std::floor(depth / options.depth_scale + 0.5);
    return static_cast<uint16_t>(depth == 0 ? 0 : std::clamp<double>(rounded, 1, kLargestGrey));
  };
  const PngText scale = {"rasterd:depth_scale", fmt::format("{}", options.depth_scale)};
  return EncodePng(MapPixels(frame.depth, steps), std::array{Revision(), scale});
}

Bytes ObjectIdPng(const Frame& frame, Options /*options*/) {
  const auto grey = [](uint32_t id) {
    if (id <= kLargestGrey) return static_cast<uint16_t>(id);
    throw Error(ErrorKind::kInvalid, "id_too_large",
                fmt::format("object_id.png holds ids up to {}, and an object has {}. Ask for "
                            "object_id.npy.",
                            kLargestGrey, id));
  };
  return EncodePng(MapPixels(frame.object_id, grey), std::array{Revision()});
}

// With one value for each pixel, whatever the stage's cell.
template <class T>
Bytes StageNpy(const Stage<T>& stage, const Frame& frame) {
  const Image<T>& image = frame[stage];
  if (stage.cell == Cell::kPixel && stage.to_npy == nullptr) return Npy(image);
  const int bits = CellBits(stage.cell, frame);
  return Npy(MakeImage(frame.width, frame.height, [&](int x, int y) {
    const T stored = image.At(x >> bits, y >> bits);
    return stage.to_npy != nullptr ? stage.to_npy(stored) : stored;
  }));
}

template <class T>
void AddOutputsOf(const Stage<T>& stage, std::vector<Output>& outputs) {
  const std::string name(stage.name);
  outputs.push_back(
      {name + ".png", Only(stage) | stage.paint_needs, [&stage](const Frame& frame, Options) {
         return Png(stage.paint(frame, frame[stage]).image);
       }});
  outputs.push_back({name + ".npy", Only(stage),
                     [&stage](const Frame& frame, Options) { return StageNpy(stage, frame); }});
}

Bytes SheetPng(const Frame& frame, Options /*options*/) {
  std::multimap<int, Panel> by_place = {{9, {"triangle_id", PaintTriangleId}},
                                        {11, {"depth", PaintDepth}},
                                        {12, {"normal", PaintNormal}},
                                        {16, {"color", PaintColor}}};
  ForEachStage([&](const auto& stage) {
    const auto paint = [&stage](const Frame& drawn) { return stage.paint(drawn, drawn[stage]); };
    if (stage.panel != 0) by_place.emplace(stage.panel, Panel{stage.name, paint});
  });
  std::vector<Panel> panels;
  for (const auto& [place, panel] : by_place) panels.push_back(panel);
  return Png(DrawSheet(frame, panels));
}

std::vector<Output> ListOutputs() {
  using enum Channel;
  std::vector<Output> outputs = {
      {"color.png", Only(kColor), PngOf<&Frame::color>},
      {"color.jpg", Only(kColor),
       [](const Frame& frame, Options) { return EncodeJpeg(frame.color); }},
      {"color.webp", Only(kColor),
       [](const Frame& frame, Options) { return EncodeWebp(frame.color); }},
      {"depth.png", Only(kDepth), DepthPng},
      {"depth.npy", Only(kDepth), NpyOf<&Frame::depth>},
      {"normal.png", Only(kNormal), Painted<PaintNormal>},
      {"normal.npy", Only(kNormal), NpyOf<&Frame::normal>},
      {"object_id.png", Only(kObjectId), ObjectIdPng},
      {"object_id.npy", Only(kObjectId), NpyOf<&Frame::object_id>},
      {"triangle_id.png", Only(kTriangleId), Painted<PaintTriangleId>},
      {"triangle_id.npy", Only(kTriangleId), NpyOf<&Frame::triangle_id>},
  };
  Channels on_sheet = Only(kColor) | Only(kDepth) | Only(kNormal) | Only(kTriangleId);
  ForEachStage([&](const auto& stage) {
    AddOutputsOf(stage, outputs);
    if (stage.panel != 0) on_sheet |= Only(stage) | stage.paint_needs;
  });
  outputs.push_back({"stages.png", on_sheet, SheetPng});
  outputs.push_back({"gpu.png", Only(kColor) | Only(kGpu), PngOf<&Frame::gpu>});
  outputs.push_back({"diff.png", Only(kColor) | Only(kGpu), PngOf<&Frame::diff>});
  return outputs;
}

}  // namespace

std::span<const Output> AllOutputs() {
  static const std::vector<Output> outputs = ListOutputs();
  return outputs;
}

bool HasVectorImage(Channels channels) {
  bool any = Has(channels, Channel::kNormal);
  ForEachStage([&](const auto& stage) {
    any |=
        stage.cell == Cell::kPixel && sizeof(stage.empty) >= sizeof(Vec3f) && Has(channels, stage);
  });
  return any;
}

}  // namespace rasterd
