#include "proto/report/darkness.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/shade/resolve.h"

namespace rasterd {
namespace {

bool IsDark(Rgba8 pixel) {
  constexpr uint8_t kBrightestDark = 20;
  return std::max({pixel.r, pixel.g, pixel.b}) <= kBrightestDark;
}

bool Touches(const Image<Rgba8>& color, int x, int y, Rgba8 wanted) {
  for (int row = std::max(y - 1, 0); row <= std::min(y + 1, color.height - 1); ++row) {
    for (int column = std::max(x - 1, 0); column <= std::min(x + 1, color.width - 1); ++column) {
      if (color.At(column, row) == wanted) return true;
    }
  }
  return false;
}

bool IsAlmostBlack(const Image<Rgba8>& color, Rgba8 background) {
  constexpr size_t kDarkPerLit = 200;
  // A bright background lightens the outline, and a dark one hides the unlit pixels.
  const bool on_dark = IsDark(background);
  size_t dark = 0;
  size_t lit = 0;
  for (int row = 0; row < color.height && lit * kDarkPerLit <= color.pixels.size(); ++row) {
    // The subject is mostly in the middle, and a few lit rows settle it.
    const int y = (row + color.height / 2) % color.height;
    for (int x = 0; x < color.width; ++x) {
      const Rgba8 pixel = color.At(x, y);
      if (pixel == background) continue;
      if (IsDark(pixel)) {
        ++dark;
      } else if (on_dark || !Touches(color, x, y, background)) {
        ++lit;
      }
    }
  }
  return lit * kDarkPerLit <= dark && (dark > 0 || (on_dark && background.a > 0));
}

// Whether light would make any difference.
bool ReflectsLight(const Item& item) {
  constexpr float kDarkest = 0.02F;
  const Color& base = item.material->base_color;
  const bool has_normals =
      item.mesh->topology == Topology::kTriangles || !item.mesh->normals.empty();
  return has_normals && !item.material->unlit && std::max({base.r, base.g, base.b}) > kDarkest;
}

std::string_view Remedy(const SceneSpec& spec, const Scene& scene) {
  const bool pbr = spec.pipeline.shading == Shading::kPbr;
  const auto has = [&](LightType type) {
    return std::ranges::count(scene.lights, type, &Light::type) != 0;
  };
  if (pbr && spec.look.exposure < 1) return "Raise exposure, which is 1 by default";
  if (pbr && scene.look.environment == EnvironmentKind::kImage) {
    return "Raise exposure, or use a brighter environment";
  }
  if (spec.IsTraced() && (has(LightType::kAmbient) || has(LightType::kDirectional))) {
    return "At quality high, walls keep out ambient and directional light. Put a point light "
           "inside, "
           "or else raise the lights' intensity";
  }
  if (scene.lights.empty()) {
    return pbr ? R"(Add a light to "lights", or set "environment" to "studio")"
               : R"(Add a light to "lights", or leave that key out)";
  }
  if (has(LightType::kPoint) || has(LightType::kSpot)) {
    return "Check where the lights are and point, and raise their intensity: a point or spot light "
           "needs about its distance squared";
  }
  return has(LightType::kDirectional)
             ? "Raise the lights' intensity, or turn them: direction is the way the light travels"
             : "Raise the lights' intensity";
}

}  // namespace

std::optional<Warning> DarknessWarning(const SceneSpec& spec, const Scene& scene,
                                       const Image<Rgba8>& color) {
  const Shading shading = spec.pipeline.shading;
  const bool has_own_lighting =
      shading == Shading::kPbr
          ? scene.look.environment != EnvironmentKind::kStudio || spec.look.exposure < 1
          : shading != Shading::kUnlit && !scene.default_lights;
  if (!has_own_lighting || color.pixels.empty() ||
      std::ranges::none_of(scene.items, ReflectsLight) ||
      !IsAlmostBlack(color, ResolveEmpty(scene.background))) {
    return std::nullopt;
  }
  return Warning{"no_light",
                 fmt::format("What is drawn gets almost no light, and comes out black. {}.",
                             Remedy(spec, scene))};
}

}  // namespace rasterd
