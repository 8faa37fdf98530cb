#include "core/output/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/error.h"
#include "core/image/encode.h"
#include "core/output/map_pixels.h"
#include "core/output/pictures/sheet.h"

namespace rasterd {
namespace {

constexpr uint32_t kLargestGrey = 65535;

PngText Revision() { return {"rasterd:image_revision", std::to_string(kImageRevision)}; }

// T is one or more 32-bit values, or one byte.
template <class T>
Bytes Npy(const Image<T>& image, std::string_view dtype) {
  const ByteView bytes(reinterpret_cast<const uint8_t*>(image.pixels.data()),
                       image.pixels.size() * sizeof(T));
  return EncodeNpy(bytes, dtype, image.width, image.height, (sizeof(T) + 3) / 4);
}

template <auto kImage>
Bytes Floats(const Frame& frame, const EncodeOptions& /*options*/) {
  return Npy(frame.*kImage, "<f4");
}

template <auto kImage>
Bytes Counts(const Frame& frame, const EncodeOptions& /*options*/) {
  return Npy(frame.*kImage, "<u4");
}

// Of an image with one value for each square of pixels.
template <auto kImage, auto kCellBits>
Bytes CellCounts(const Frame& frame, const EncodeOptions& /*options*/) {
  const int bits = frame.*kCellBits;
  const auto of_cell = [&](int x, int y) { return (frame.*kImage).At(x >> bits, y >> bits); };
  return Npy(MakeImage(frame.width, frame.height, of_cell), "<u4");
}

template <auto kImage>
Bytes Flags(const Frame& frame, const EncodeOptions& /*options*/) {
  const auto without_outlines = [](uint8_t bits) -> uint8_t { return bits & fate_bit::kAll; };
  return Npy(MapPixels(frame.*kImage, without_outlines), "|u1");
}

Bytes WindowDepths(const Frame& frame, const EncodeOptions& /*options*/) {
  return Npy(MapPixels(frame.zbuffer, [](float depth) { return depth + 1; }), "<f4");
}

template <auto kPaint>
Bytes Painted(const Frame& frame, const EncodeOptions& /*options*/) {
  return EncodePng(kPaint(frame).image, std::array{Revision()});
}

Bytes Sheet(const Frame& frame, const EncodeOptions& /*options*/) {
  constexpr std::array<Panel, 16> kInPipelineOrder = {{
      {"vertices", PaintVertices},
      {"clip", PaintClip},
      {"cull", PaintCull},
      {"wireframe", PaintWireframe},
      {"bins", PaintBins},
      {"blocks", PaintBlocks},
      {"overdraw", PaintOverdraw},
      {"zbuffer", PaintZbuffer},
      {"triangle_id", PaintTriangleId},
      {"barycentric", PaintBarycentric},
      {"depth", PaintDepth},
      {"normal", PaintNormal},
      {"uv", PaintUv},
      {"mip", PaintMip},
      {"albedo", PaintAlbedo},
      {"color", PaintColor},
  }};
  return EncodePng(DrawSheet(frame, kInPipelineOrder), std::array{Revision()});
}

template <auto kImage>
Bytes ColorPng(const Frame& frame, const EncodeOptions& /*options*/) {
  return EncodePng(frame.*kImage, std::array{Revision()});
}

Bytes DepthPng(const Frame& frame, const EncodeOptions& options) {
  const auto steps = [&](float depth) {
    const double rounded = std::floor(depth / options.depth_scale + 0.5);
    return static_cast<uint16_t>(depth == 0 ? 0 : std::clamp<double>(rounded, 1, kLargestGrey));
  };
  const PngText scale = {"rasterd:depth_scale", fmt::format("{}", options.depth_scale)};
  return EncodePng(MapPixels(frame.depth, steps), std::array{Revision(), scale});
}

Bytes ObjectIdPng(const Frame& frame, const EncodeOptions& /*options*/) {
  const auto grey = [](uint32_t id) {
    if (id <= kLargestGrey) return static_cast<uint16_t>(id);
    throw Error(ErrorKind::kInvalid, "id_too_large",
                fmt::format("object_id.png holds ids up to {}, and an object has {}. Ask for "
                            "object_id.npy.",
                            kLargestGrey, id));
  };
  return EncodePng(MapPixels(frame.object_id, grey), std::array{Revision()});
}

}  // namespace

std::span<const Output> AllOutputs() {
  using enum Channel;
  using Options = const EncodeOptions&;
  // A picture of a surface's values must know where there is a surface.
  const auto where_seen = [](Channel channel) { return Only(channel) | Only(kTriangleId); };
  static const std::vector<Output> outputs = {
      {"color.png", "8-bit sRGB with straight alpha", Only(kColor), ColorPng<&Frame::color>},
      {"color.jpg", "the colour, flattened onto white", Only(kColor),
       [](const Frame& frame, Options) { return EncodeJpeg(frame.color); }},
      {"color.webp", "the colour, with alpha", Only(kColor),
       [](const Frame& frame, Options) { return EncodeWebp(frame.color); }},
      {"depth.png", "16-bit steps of depth_scale along the camera's axis", Only(kDepth), DepthPng},
      {"depth.npy", "float32 distance along the camera's axis", Only(kDepth),
       Floats<&Frame::depth>},
      {"normal.png", "normals as (n + 1) / 2", Only(kNormal), Painted<PaintNormal>},
      {"normal.npy", "float32 unit normals in the camera's axes", Only(kNormal),
       Floats<&Frame::normal>},
      {"object_id.png", "16-bit object ids", Only(kObjectId), ObjectIdPng},
      {"object_id.npy", "uint32 object ids", Only(kObjectId), Counts<&Frame::object_id>},
      {"triangle_id.png", "a colour for each triangle", Only(kTriangleId),
       Painted<PaintTriangleId>},
      {"triangle_id.npy", "uint32 position in drawing order", Only(kTriangleId),
       Counts<&Frame::triangle_id>},
      {"vertices.png", "where each vertex lands", Only(kVertices), Painted<PaintVertices>},
      {"vertices.npy", "uint32 vertices that land in the pixel", Only(kVertices),
       Counts<&Frame::vertices>},
      {"clip.png", "triangles kept whole, cut or dropped", Only(kClip), Painted<PaintClip>},
      {"clip.npy", "uint8 bits: 1 whole, 2 cut, 4 dropped", Only(kClip), Flags<&Frame::clip>},
      {"cull.png", "triangles kept, facing away or with no sample", Only(kCull),
       Painted<PaintCull>},
      {"cull.npy", "uint8 bits: 1 kept, 2 faced away, 4 no sample", Only(kCull),
       Flags<&Frame::cull>},
      {"wireframe.png", "every kept triangle's edges", Only(kWireframe), Painted<PaintWireframe>},
      {"wireframe.npy", "uint8, 1 on an edge", Only(kWireframe), Flags<&Frame::wireframe>},
      {"bins.png", "triangles per tile, with the tile grid", Only(kBins), Painted<PaintBins>},
      {"bins.npy", "uint32 triangles in the pixel's tile", Only(kBins),
       CellCounts<&Frame::bins, &Frame::tile_bits>},
      {"blocks.png", "blocks accepted, tested or rejected", Only(kBlocks), Painted<PaintBlocks>},
      {"blocks.npy", "uint32 counts: accepted, tested, rejected by an edge, rejected by depth",
       Only(kBlocks), CellCounts<&Frame::blocks, &Frame::block_bits>},
      {"overdraw.png", "triangles that cover the pixel", Only(kOverdraw), Painted<PaintOverdraw>},
      {"overdraw.npy", "uint32 triangles that cover the pixel", Only(kOverdraw),
       Counts<&Frame::overdraw>},
      {"zbuffer.png", "the depth buffer, nearest brightest", Only(kZbuffer), Painted<PaintZbuffer>},
      {"zbuffer.npy", "float32, 0 at the near plane and 1 at the far one", Only(kZbuffer),
       WindowDepths},
      {"barycentric.png", "interpolation weights", Only(kBarycentric), Painted<PaintBarycentric>},
      {"barycentric.npy", "float32 weights of the triangle's vertices", Only(kBarycentric),
       Floats<&Frame::barycentric>},
      {"uv.png", "texture coordinates", where_seen(kUv), Painted<PaintUv>},
      {"uv.npy", "float32 texture coordinates", Only(kUv), Floats<&Frame::uv>},
      {"mip.png", "the mip level that is read", where_seen(kMip), Painted<PaintMip>},
      {"mip.npy", "float32 mip level, -1 with no texture", Only(kMip), Floats<&Frame::mip>},
      {"albedo.png", "sRGB base colour before lighting", where_seen(kAlbedo), Painted<PaintAlbedo>},
      {"albedo.npy", "float32 linear base colour", Only(kAlbedo), Floats<&Frame::albedo>},
      {"stages.png", "a labelled sheet of all stages", ~(Only(kObjectId) | Only(kGpu)), Sheet},
      {"gpu.png", "the colour, as an EGL driver rasterizes it", Only(kColor) | Only(kGpu),
       ColorPng<&Frame::gpu>},
      {"diff.png", "where gpu.png differs from the colour, by cause", Only(kColor) | Only(kGpu),
       ColorPng<&Frame::diff>},
  };
  return outputs;
}

}  // namespace rasterd
