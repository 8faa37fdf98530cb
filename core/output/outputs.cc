#include "core/output/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/error.h"
#include "core/image/animation.h"
#include "core/image/encode.h"
#include "core/image/map_pixels.h"
#include "core/inspect/pictures/pictures.h"
#include "core/inspect/pictures/sheet.h"
#include "core/output/array.h"
#include "core/output/labels.h"

namespace rasterd {
namespace {

constexpr uint32_t kLargestGrey = 65535;

PngText Revision() { return {"rasterd:image_revision", std::to_string(kImageRevision)}; }

using Context = const EncodeContext&;

Bytes Png(const Image<Rgba8>& image) { return EncodePng(image, std::array{Revision()}); }

template <auto kImage>
Bytes PngOf(Context context) {
  return Png(context.frame.*kImage);
}

Bytes DepthPng(Context context) {
  const auto steps = [&](float depth) {
    const double rounded = std::floor(depth / context.depth_scale + 0.5);
    return static_cast<uint16_t>(depth == 0 ? 0 : std::clamp<double>(rounded, 1, kLargestGrey));
  };
  const PngText scale = {"rasterd:depth_scale", fmt::format("{}", context.depth_scale)};
  return EncodePng(MapPixels(context.frame.depth, steps), std::array{Revision(), scale});
}

Bytes ObjectIdPng(Context context) {
  const auto grey = [](uint32_t id) {
    if (id <= kLargestGrey) return static_cast<uint16_t>(id);
    throw Error(ErrorKind::kInvalid, "id_too_large",
                fmt::format("object_id.png holds ids up to {}, and an object has {}. Ask for "
                            "object_id.npy.",
                            kLargestGrey, id));
  };
  return EncodePng(MapPixels(context.frame.object_id, grey), std::array{Revision()});
}

template <class T>
bool IsStoredAsArray(const BufferRow<T>& row) {
  return row.cell == Cell::kPixel && row.to_npy == nullptr;
}

// With one value for each pixel, whatever the buffer's cell.
template <class T>
Bytes NpyOf(const BufferRow<T>& row, const Frame& frame) {
  const Image<T>& image = frame.*row.image;
  if (IsStoredAsArray(row)) return Array::Of(image).Encode();
  const int bits = CellBits(row.cell, frame);
  const Image<T> values = MakeImage(frame.width, frame.height, [&](int x, int y) {
    const T stored = image.At(x >> bits, y >> bits);
    return row.to_npy != nullptr ? row.to_npy(stored) : stored;
  });
  return Array::Of(values).Encode();
}

Output ArrayOf(Channel channel) {
  Output output = {fmt::format("{}.npy", NameOf(channel)), Only(channel)};
  ForEachBuffer(Only(channel), [&](const auto& row) {
    output.encode = [&row](Context context) { return NpyOf(row, context.frame); };
    if (IsStoredAsArray(row)) output.array = channel;
  });
  return output;
}

Output PictureOf(Channel channel) {
  const Painter& painter = PainterOf(channel);
  return {fmt::format("{}.png", NameOf(channel)), painter.Reads(),
          [&painter](Context context) { return Png(painter.paint(context.frame).image); }};
}

EncodedFrames FramesOf(const ViewsContext& context) {
  const View& first = context.views.front().view;
  return {context.frames, {first.width, first.height}, context.fps};
}

Output AnimatedWebp() {
  return {
      .name = "animation.webp",
      .channels = Only(Channel::kColor),
      .encode_all = [](const ViewsContext& all) { return JoinWebpFrames(FramesOf(all)); },
      .encode_frame = [](Context context) { return EncodeWebp(context.frame.color); },
      .check_view = [](const auto& each) { CheckWebpHolds(each.view.width, each.view.height); }};
}

Output AnimatedPng() {
  const auto join = [](const ViewsContext& all) {
    return JoinPngFrames(FramesOf(all), std::array{Revision()});
  };
  return {.name = "animation.png",
          .channels = Only(Channel::kColor),
          .encode_all = join,
          .encode_frame = [](Context context) { return EncodePngData(context.frame.color); }};
}

std::vector<Output> ListOutputs() {
  using enum Channel;
  std::vector<Output> outputs = {
      {"color.png", Only(kColor), PngOf<&Frame::color>},
      {"color.jpg", Only(kColor), [](Context context) { return EncodeJpeg(context.frame.color); }},
      {"color.webp", Only(kColor), [](Context context) { return EncodeWebp(context.frame.color); }},
      ArrayOf(kColor),
      {"depth.png", Only(kDepth), DepthPng},
      ArrayOf(kDepth),
      PictureOf(kNormal),
      ArrayOf(kNormal),
      {"object_id.png", Only(kObjectId), ObjectIdPng},
      ArrayOf(kObjectId),
      PictureOf(kTriangleId),
      ArrayOf(kTriangleId),
      ArrayOf(kFaceId),
      ArrayOf(kPosition),
  };
  ForEachBuffer(~ChannelsOf(BufferKind::kResult), [&](const auto& row) {
    outputs.push_back(PictureOf(row.channel));
    outputs.push_back(ArrayOf(row.channel));
  });
  outputs.push_back({"labels.json", Only(kMasks), EncodeLabels});
  outputs.push_back(
      {.name = "transforms.json", .encode_all = EncodeTransforms, .check_view = CheckTrainersKnow});
  outputs.push_back(AnimatedWebp());
  outputs.push_back(AnimatedPng());
  outputs.push_back({"stages.png", SheetChannels(),
                     [](Context context) { return Png(DrawSheet(context.frame)); }});
  // With either, the manifest counts the differences.
  const Channels compared = Only(kColor) | Only(kGpu) | Only(kDiff);
  outputs.push_back({"gpu.png", compared, PngOf<&Frame::gpu>});
  outputs.push_back({"diff.png", compared, PngOf<&Frame::diff>});
  return outputs;
}

}  // namespace

std::span<const Output> AllOutputs() {
  static const std::vector<Output> outputs = ListOutputs();
  return outputs;
}

}  // namespace rasterd
