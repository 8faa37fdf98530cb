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

}  // namespace

void DeclarePipeline(Keys& keys, Pipeline& pipeline) {
  Preset preset = Preset::kNone;
  keys.Add("preset", preset, ChoiceType<Preset>{{"none", "ps1"}},
           "Other defaults for the keys beside it.");
  if (preset == Preset::kPs1) pipeline = kPs1;

  keys.Add("near_clip", pipeline.near_clip, BooleanType{},
           "Whether triangles are cut at the near plane.");
  keys.Add("cull", pipeline.cull, ChoiceType<Cull>{{"auto", "back", "front", "none"}},
           "Which faces are dropped. auto drops the backs of one-sided materials.");
  keys.Add("subpixel_bits", pipeline.subpixel_bits, WholeNumber(0, 8),
           "Vertices snap to a pixel divided this many times by two.");
  keys.Add("fill_rule", pipeline.fill_rule,
           ChoiceType<FillRule>{{"top_left", "bottom_left", "inclusive"}},
           "Which triangle draws a sample that lies on an edge.");
  keys.Add("depth_test", pipeline.depth_test, BooleanType{}, "Without it, the last triangle wins.");
  keys.Add("perspective_correct", pipeline.perspective_correct, BooleanType{},
           "Without it, attributes are interpolated in screen space.");
  keys.Add("filter", pipeline.filter,
           ChoiceType<Filter>{{"auto", "nearest", "bilinear", "trilinear"}},
           "How textures are sampled. auto follows a glTF sampler, and is otherwise trilinear.");
  keys.Add("antialias", pipeline.antialias, ChoiceType<Antialias>{{"msaa4", "ssaa4", "none"}},
           "How the colour image is anti-aliased.");
  keys.Add("shading", pipeline.shading, ChoiceType<Shading>{{"pbr", "lambert", "vertex", "unlit"}},
           "How surfaces are lit.");
  keys.Add("wireframe", pipeline.wireframe, BooleanType{},
           "Draws the visible edges over the picture.");
  keys.Add("dither", pipeline.dither, BooleanType{}, "Dithers the picture to 15-bit colour.");
}

}  // namespace rasterd
