#include "proto/keys/declarations.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

enum class Preset { kNone, kPs1 };

constexpr Pipeline kPs1 = {.subpixel_bits = 0,
                           .perspective_correct = false,
                           .filter = Filter::kNearest,
                           .antialias = Antialias::kNone,
                           .shading = Shading::kVertex,
                           .dither = true};

ChoiceType<Cull> CullType() { return {{"auto", "back", "front", "none"}}; }
ChoiceType<Filter> FilterType() { return {{"auto", "nearest", "bilinear", "trilinear"}}; }
ChoiceType<Antialias> AntialiasType() { return {{"msaa4", "ssaa4", "none"}}; }

void DeclareGpuPipeline(Keys& keys, GpuPipelineSpec& pipeline) {
  keys.Add("cull", pipeline.cull, CullType(), "By default, that of the scene's pipeline.");
  keys.Add("filter", pipeline.filter, FilterType(), "By default, that of the scene's pipeline.");
  keys.Add("antialias", pipeline.antialias, AntialiasType(),
           "By default, that of the scene's pipeline.");
}

}  // namespace

void DeclareGpu(Keys& keys, GpuSpec& gpu) {
  keys.Add("pipeline", gpu.pipeline, RecordType<GpuPipelineSpec>{DeclareGpuPipeline},
           "The driver's switches. Its other stages are always on.");
  keys.Add("rasterizer", gpu.rasterizer, ChoiceType<GpuRasterizer>{{"hardware", "shader"}},
           "With shader, the colour is rasterized by a fragment shader in place of the CPU.");
}

void DeclarePipeline(Keys& keys, PipelineSpec& pipeline) {
  Preset preset = Preset::kNone;
  keys.Add("preset", preset, ChoiceType<Preset>{{"none", "ps1"}},
           "Other defaults for the keys beside it.");
  if (preset == Preset::kPs1) pipeline = {kPs1, true};
  pipeline.sets_grid |= keys.Has("subpixel_bits");

  keys.Add("near_clip", pipeline.near_clip, BooleanType{},
           "Whether triangles are cut at the near plane.");
  keys.Add("cull", pipeline.cull, CullType(),
           "Which faces are dropped. auto drops the backs of one-sided materials.");
  keys.Add("subpixel_bits", pipeline.subpixel_bits, WholeNumber(0, 8),
           "Vertices snap to a pixel divided this many times by two.");
  keys.Add("fill_rule", pipeline.fill_rule,
           ChoiceType<FillRule>{{"top_left", "bottom_left", "inclusive"}},
           "Which triangle draws a sample that lies on an edge.");
  keys.Add("depth_test", pipeline.depth_test, BooleanType{}, "Without it, the last triangle wins.");
  keys.Add("perspective_correct", pipeline.perspective_correct, BooleanType{},
           "Without it, attributes are interpolated in screen space.");
  keys.Add("filter", pipeline.filter, FilterType(),
           "How textures are sampled. auto follows a glTF sampler, and is otherwise trilinear.");
  keys.Add("antialias", pipeline.antialias, AntialiasType(),
           "How the colour image is anti-aliased.");
  keys.Add("shading", pipeline.shading, ChoiceType<Shading>{{"pbr", "lambert", "vertex", "unlit"}},
           "How surfaces are lit.");
  keys.Add("wireframe", pipeline.wireframe, BooleanType{},
           "Draws the visible edges over the picture.");
  keys.Add("dither", pipeline.dither, BooleanType{}, "Dithers the picture to 15-bit colour.");
}

}  // namespace rasterd
