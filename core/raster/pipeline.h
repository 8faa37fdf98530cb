#pragma once

namespace rasterd {

enum class Cull { kAuto, kBack, kFront, kNone };
enum class FillRule { kTopLeft, kBottomLeft, kInclusive };
enum class Filter { kAuto, kNearest, kBilinear, kTrilinear };
enum class Antialias { kMsaa4, kSsaa4, kNone };
enum class Shading { kPbr, kLambert, kVertex, kUnlit };

// The switches of the pipeline's stages, as docs/scene.md describes them.
struct Pipeline {
  bool near_clip = true;
  Cull cull = Cull::kAuto;
  int subpixel_bits = 8;  // 0 to 8
  FillRule fill_rule = FillRule::kTopLeft;
  bool depth_test = true;
  bool perspective_correct = true;
  Filter filter = Filter::kAuto;
  Antialias antialias = Antialias::kMsaa4;
  Shading shading = Shading::kPbr;
  bool wireframe = false;
  bool dither = false;  // to 15-bit colour
};

}  // namespace rasterd
