#include "core/compare/submit.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/raster/transform.h"
#include "core/scene/face_marks.h"
#include "core/shade/texture_filter.h"

namespace rasterd {
namespace {

constexpr size_t kBatchCorners = 3 << 15;

// From the image's clip space to that of a part of it.
Mat4 Zoom(const Viewport& viewport, const Box& part) {
  const double width = part.Width();
  const double height = part.Height();
  return Translation({(viewport.width - 2 * part.left) / width - 1,
                      (viewport.height - 2 * part.top) / height - 1, 0}) *
         Scaling({viewport.width / width, viewport.height / height, 1});
}

GpuCorner CornerOf(const Item& item, const Mat4& to_clip, size_t index, uint32_t first_id) {
  const Mesh& mesh = *item.mesh;
  const uint32_t vertex = mesh.indices[index];
  const TextureMap& map = item.material->Map(MapKind::kBaseColor);
  const Vec2f uv = mesh.uvs[map.uv_set].empty() ? Vec2f{0, 0} : mesh.uvs[map.uv_set][vertex];
  const Vec3f point = {uv.x, uv.y, 1};
  const float alpha =
      item.material->base_color.a * (mesh.colors.empty() ? 1 : mesh.colors[vertex].a);
  return {ToClipSpace(to_clip, mesh.positions[vertex]),
          {Dot(map.uv_transform[0], point), Dot(map.uv_transform[1], point)},
          item.material->alpha_mode == AlphaMode::kMask ? alpha : 1,
          first_id + static_cast<uint32_t>(index / 3)};
}

void Collapse(std::span<GpuCorner, 3> triangle) {
  for (GpuCorner& corner : triangle) corner.clip = {0, 0, 0, 1};
}

// GL does not say what a driver makes of these.
void CollapseIfNotFinite(std::span<GpuCorner, 3> triangle) {
  const auto is_finite = [](const GpuCorner& corner) {
    return std::isfinite(corner.clip.x + corner.clip.y + corner.clip.z + corner.clip.w);
  };
  if (!std::ranges::all_of(triangle, is_finite)) Collapse(triangle);
}

// A driver culls all of a mesh or none of it, so the twins among other triangles are culled here.
void CollapseIfFacingAway(std::span<GpuCorner, 3> triangle, int front_sign) {
  const auto point = [&](int k) {
    return Vec3{triangle[k].clip.x, triangle[k].clip.y, triangle[k].clip.w};
  };
  if (Dot(point(0), Cross(point(1), point(2))) * front_sign < 0) Collapse(triangle);
}

}  // namespace

std::array<Vec4f, 3> ClipCorners(const DrawList& list, const Viewport& viewport, uint32_t id) {
  const size_t item = list.ItemOfPrimitive(id - 1);
  const Mesh& mesh = *list.items[item].mesh;
  const Mat4 to_clip = viewport.ToClip(list.items[item].transform);
  const uint32_t* indices = &mesh.indices[size_t{3} * (id - 1 - list.draws[item].first_primitive)];
  const auto corner = [&](int k) { return ToClipSpace(to_clip, mesh.positions[indices[k]]); };
  return {corner(0), corner(1), corner(2)};
}

Submitter::Submitter(GpuSession& session, std::span<const Item> items)
    : session_(session), items_(items) {
  for (const Item& item : items) {
    const Texture* texture = item.material->Map(MapKind::kBaseColor).texture.get();
    if (texture == nullptr || texture_numbers_.contains(texture)) continue;
    if (const int most = session.Limits().texture_side;
        std::max(texture->width, texture->height) > most) {
      throw Error(ErrorKind::kTooLarge, "texture_too_large",
                  fmt::format("A texture is {}x{}, and this GPU driver takes {} texels a side.",
                              texture->width, texture->height, most));
    }
    texture_numbers_.emplace(texture, texture_numbers_.size());
    session.AddTexture(*texture);
  }
}

GpuMaterial Submitter::MaterialOf(const Material& material, int culled_sign, Filter filter) const {
  const TextureMap& map = material.Map(MapKind::kBaseColor);
  return {culled_sign, material.alpha_mode == AlphaMode::kMask ? material.alpha_cutoff : 0,
          map.texture ? texture_numbers_.at(map.texture.get()) : GpuMaterial::kNoTexture,
          WithFilter(map.sampler, filter)};
}

SampleImage<GpuSample> Submitter::Draw(GpuRasterizer rasterizer, const Viewport& viewport,
                                       const Box& window) {
  // Zooming rounds the vertices differently, so it is the last resort.
  const bool zooms = rasterizer == GpuRasterizer::kHardware &&
                     std::max(viewport.width, viewport.height) > session_.Limits().viewport_side;
  session_.Begin({rasterizer, viewport.pipeline, zooms ? window : viewport.Pixels(), window});

  const DrawList list(items_, viewport.pipeline.cull);
  Buffer<GpuCorner> corners;
  for (size_t number = 0; number < items_.size(); ++number) {
    const Item& item = items_[number];
    Mat4 to_clip = viewport.ToClip(item.transform);
    if (zooms) to_clip = Zoom(viewport, window) * to_clip;
    const rasterd::Draw& draw = list.draws[number];
    const uint32_t first_id = draw.first_primitive + 1;
    const GpuMaterial material =
        MaterialOf(*item.material, draw.culled_sign, viewport.pipeline.filter);
    for (size_t first = 0; first < item.mesh->indices.size(); first += kBatchCorners) {
      corners.resize(std::min(kBatchCorners, item.mesh->indices.size() - first));
      ParallelRanges(corners.size(), kBatchCorners / 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
          corners[i] = CornerOf(item, to_clip, first + i, first_id);
          if (i % 3 != 2) continue;
          const auto triangle = std::span(corners).subspan(i - 2).first<3>();
          CollapseIfNotFinite(triangle);
          if (draw.culls_twins && Has(item.marks.get(), (first + i) / 3, FaceMarks::kTwin)) {
            CollapseIfFacingAway(triangle, draw.front_sign);
          }
        }
      });
      session_.Draw(material, corners);
    }
  }
  SampleImage<GpuSample> samples(window, *viewport.layout);
  session_.Finish(samples.values);

  const uint32_t last_id = list.draws.back().first_primitive;
  if (std::ranges::any_of(samples.values, [&](const GpuSample& s) { return s.Id() > last_id; })) {
    throw Error(ErrorKind::kSystem, "gpu_failed",
                "The GPU driver drew a triangle that the scene does not have. Try another driver.");
  }
  return samples;
}

}  // namespace rasterd
