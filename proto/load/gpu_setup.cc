#include "proto/load/gpu_setup.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/shade/pbr/features.h"

namespace rasterd {
namespace {

Pipeline DriversPipeline(const SceneSpec& spec) {
  return {.cull = spec.gpu.pipeline.cull.value_or(spec.pipeline.cull),
          .filter = spec.gpu.pipeline.filter.value_or(spec.pipeline.filter),
          .antialias = spec.gpu.pipeline.antialias.value_or(spec.pipeline.antialias),
          .shading = spec.pipeline.shading};
}

void CheckShaderLimit(const Scene& scene) {
  uint64_t triangles = 0;
  for (const Item& item : scene.items) triangles += item.mesh->PrimitiveCount();
  if (triangles <= kMostShaderTriangles) return;
  throw Error(ErrorKind::kTooLarge, "too_many_triangles",
              fmt::format("The scene has {} triangles, and the shader rasterizer draws up to {}. "
                          R"(Use a smaller model, or set gpu.rasterizer to "hardware".)",
                          triangles, kMostShaderTriangles),
              "/gpu/rasterizer");
}

// Returns whether there was any.
bool MakeBlendedOpaque(Scene& scene) {
  std::map<std::shared_ptr<const Material>, std::shared_ptr<Material>> copies;
  for (Item& item : scene.items) {
    if (item.material->alpha_mode != AlphaMode::kBlend) continue;
    std::shared_ptr<Material>& copy = copies[item.material];
    if (!copy) copy = std::make_shared<Material>(*item.material);
    copy->alpha_mode = AlphaMode::kOpaque;
    item.material = copy;
  }
  return !copies.empty();
}

// Returns whether there were any. Their vertices stay, so that the camera frames the same view.
bool DropLinesAndPoints(Scene& scene) {
  std::map<std::shared_ptr<const Mesh>, std::shared_ptr<const Mesh>> copies;
  for (Item& item : scene.items) {
    if (item.mesh->topology == Topology::kTriangles) continue;
    std::shared_ptr<const Mesh>& copy = copies[item.mesh];
    if (!copy)
      copy = FinishMesh({.topology = item.mesh->topology, .positions = item.mesh->positions});
    item.mesh = copy;
  }
  return !copies.empty();
}

bool HasOtherMaps(const Material& material) {
  return !material.unlit && std::ranges::any_of(material.maps, [&](const TextureMap& map) {
    return map.texture && &map != &material.Map(MapKind::kBaseColor);
  });
}

int LongestSide(const SceneSpec& spec) {
  int longest = 0;
  for (const ViewSize size : spec.ViewSizes())
    longest = std::max({longest, size.width, size.height});
  return longest;
}

}  // namespace

std::optional<GpuLimits> LimitsOfDriver(const Request& request, GpuDriver* gpu) {
  if (!request.DependsOnDriver()) return std::nullopt;
  if (request.Spec().IsTraced()) {
    throw Error(
        ErrorKind::kInvalid, "conflicting_keys",
        R"(A GPU comparison is of two rasterizers, and traces no rays. Set quality to "fast".)",
        "/quality");
  }
  if (gpu != nullptr) return gpu->Open()->Limits();
  throw Error(ErrorKind::kInvalid, "gpu_comparison",
              "gpu.png, diff.png and the shader rasterizer depend on the machine's GPU driver, so "
              "this command does not make them. Use rasterd render.");
}

Pipeline ComparedPipeline(const SceneSpec& spec, const GpuLimits& limits) {
  Pipeline pipeline = spec.pipeline;
  if (!spec.pipeline.sets_grid)
    pipeline.subpixel_bits = std::min(limits.subpixel_bits, kSubpixelBits);
  return pipeline;
}

GpuOptions GpuOptionsOf(const SceneSpec& spec, GpuDriver& driver) {
  return {&driver, DriversPipeline(spec), spec.gpu.rasterizer};
}

void PrepareForGpu(const SceneSpec& spec, const GpuLimits& limits, Scene& scene,
                   Warnings& warnings) {
  const auto warn_if = [&](bool applies, const char* code, const std::string& message) {
    if (applies) warnings.Add({code, message});
  };
  const auto any_item = [&](const auto& test) { return std::ranges::any_of(scene.items, test); };
  warn_if(
      MakeBlendedOpaque(scene), "gpu_blending",
      "A GPU comparison holds one triangle for each sample, so both sides draw blended surfaces "
      "opaque.");
  warn_if(DropLinesAndPoints(scene), "gpu_lines_and_points",
          "Drivers share no exact rule for lines and points, so both sides of a GPU comparison "
          "leave them out.");
  if (spec.gpu.rasterizer == GpuRasterizer::kShader) CheckShaderLimit(scene);
  const bool is_pbr = spec.pipeline.shading == Shading::kPbr;
  warn_if(is_pbr && any_item([](const Item& item) { return HasOtherMaps(*item.material); }),
          "gpu_material_maps",
          "The GPU filters only the base colour. The CPU filters the other maps for both sides.");
  warn_if(is_pbr && any_item([](const Item& item) { return Transmits(*item.material); }),
          "gpu_transmission", "The CPU draws what is seen through glass, for both sides.");
  if (!Has(spec.NeededChannels(), Channel::kGpu)) return;
  warn_if(limits.subpixel_bits > kSubpixelBits, "gpu_subpixel_bits",
          fmt::format("The driver snaps vertices to {} bits and rasterd to at most {}, so edges "
                      "will differ.",
                      limits.subpixel_bits, kSubpixelBits));
  warn_if(!limits.standard_samples && DriversPipeline(spec).antialias == Antialias::kMsaa4,
          "gpu_sample_positions",
          "The driver's four samples are not at the standard positions, so edges will differ. "
          R"(Set pipeline.antialias to "ssaa4" or "none".)");
  warn_if(LongestSide(spec) > limits.viewport_side, "gpu_viewport",
          fmt::format("The driver's viewport holds {} pixels a side, so it draws the image in "
                      "parts, whose rounding moves a few edges.",
                      limits.viewport_side));
}

}  // namespace rasterd
