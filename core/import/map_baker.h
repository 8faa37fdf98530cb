#pragma once
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "core/base/error.h"
#include "core/image/tga_canvas.h"
#include "core/scene/material.h"

namespace rasterd {

using SharedImage = std::shared_ptr<const EncodedImage>;

// Pixels made by a reader, in a form that costs next to nothing to decode.
SharedImage WrapPixels(std::string name, TgaCanvas pixels);

// Empty, with a warning, if the image cannot be decoded.
TgaCanvas DecodeOrWarn(const EncodedImage& image, Warnings& warnings);

// How a layer's stored values meet those below it, as in a paint program.
enum class LayerBlend {
  kOver,
  kAdd,
  kSubtract,
  kMultiply,
  kMultiplyTwice,
  kDarken,
  kLighten,
  kScreen,
  kDifference,
  kOverlay
};

// Turns maps that formats keep apart into those of glTF's material model, each combination once.
// An absent input counts as white. The result is null, with a warning, if one cannot be decoded.
class MapBaker {
 public:
  explicit MapBaker(Warnings& warnings) : warnings_(warnings) {}

  // The opacity is the mask's alpha if it has any, and else its brightness or its darkness.
  SharedImage ColorWithOpacity(const SharedImage& color, const SharedImage& mask,
                               bool white_is_clear = false);
  // `above` counts by its own alpha times `alpha`.
  SharedImage Layered(const SharedImage& below, const SharedImage& above, LayerBlend blend,
                      float alpha);
  // Turns gloss into roughness.
  SharedImage Inverted(const SharedImage& image);
  SharedImage RoughnessWithMetallic(const SharedImage& roughness, const SharedImage& metallic);
  // Exporters give both height maps and normal maps as bump maps; the latter come back unchanged.
  SharedImage NormalsOfBump(const SharedImage& bump);

 private:
  enum class Kind { kOpacity, kTransparency, kInverted, kMetallic, kBump, kLayered };
  // Works in the memory of an input where it can. Returns an empty image to keep the first input.
  using Recipe = std::function<TgaCanvas(TgaCanvas, TgaCanvas)>;

  SharedImage Bake(Kind kind, const SharedImage& first, const SharedImage& second,
                   const Recipe& recipe, int setting = 0);

  Warnings& warnings_;
  std::map<std::tuple<Kind, int, SharedImage, SharedImage>, SharedImage> baked_;
  uint64_t baked_bytes_ = 0;
};

}  // namespace rasterd
