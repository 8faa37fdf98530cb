#include "core/import/fbx/textures.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/base/uri.h"
#include "core/import/material_sketch.h"
#include "core/scene/placement.h"

// NOLINTBEGIN(misc-no-recursion): the depth is limited
namespace rasterd::fbx {
namespace {

constexpr int kMostDepth = 16;

std::string_view FullPathOf(const Record& record) {
  const std::string_view path = record["FileName"].String();
  return path.empty() ? record["Filename"].String() : path;
}

std::string_view PathOf(const Record& record) {
  const std::string_view path = record["RelativeFilename"].String();
  return path.empty() ? FullPathOf(record) : path;
}

// What tells an embedded file from others.
std::string_view IdentityOf(const Record& record) {
  return FullPathOf(record).empty() ? PathOf(record) : FullPathOf(record);
}

bool HasContent(const Object& video) { return !(*video.record)["Content"].String().empty(); }

// 3ds Max's shader graphs name their images in a parameter.
std::string_view ParameterPath(const Properties& properties) {
  for (const Property& property : properties.Own()) {
    if (LowerCase(property.name).ends_with("|filename")) return property.String();
  }
  return "";
}

std::array<Vec3f, 2> UvTransform(const Properties& properties, bool from_blender) {
  const Vec3 turn_pivot = properties.Vector("TextureRotationPivot");
  const Vec3 scale_pivot = properties.Vector("TextureScalingPivot");
  // Blender writes radians, and the inverse of its turn and its scale.
  const double degrees =
      properties.Vector("Rotation").z * (from_blender ? -180 / std::numbers::pi : 1);
  const Vec3 scale = properties.Vector("Scaling", {1, 1, 1});
  const auto factor = [&](double written) {
    if (written == 0) return 1.0;
    return from_blender ? 1 / written : written;
  };
  NodePlacement steps;
  steps.Add(StepKind::kTranslation, properties.Vector("Translation") + turn_pivot);
  steps.Add(StepKind::kTurn, {0, 0, 1, degrees});
  steps.Add(StepKind::kTranslation, scale_pivot - turn_pivot);
  steps.Add(StepKind::kScale, {factor(scale.x), factor(scale.y), 1});
  steps.Add(StepKind::kTranslation, -scale_pivot);
  Mat4 m = steps.Matrix();
  if (properties.Number("UVSwap", 0) != 0) m = m * FromAxes({0, 1, 0}, {1, 0, 0}, {0, 0, 1});
  // The file's v runs upwards, and ours downwards.
  const Mat4 flip = Translation({0, 1, 0}) * Scaling({1, -1, 1});
  m = flip * m * flip;
  return {Narrow({m[0][0], m[0][1], m[0][3]}), Narrow({m[1][0], m[1][1], m[1][3]})};
}

// The numbers are those of the FBX SDK's FbxLayeredTexture::EBlendMode.
std::optional<LayerBlend> LayerBlendOf(int32_t mode) {
  static const std::map<int32_t, LayerBlend> kModes = {
      {0, LayerBlend::kOver},          {1, LayerBlend::kAdd},         {2, LayerBlend::kMultiply},
      {3, LayerBlend::kMultiplyTwice}, {4, LayerBlend::kOver},        {5, LayerBlend::kOver},
      {7, LayerBlend::kDarken},        {11, LayerBlend::kLighten},    {12, LayerBlend::kScreen},
      {14, LayerBlend::kAdd},          {22, LayerBlend::kDifference}, {24, LayerBlend::kSubtract},
      {30, LayerBlend::kOverlay}};
  const auto found = kModes.find(mode);
  return found != kModes.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

Textures::Textures(const Document& document, const ModelFile& file, MapBaker& baker,
                   Warnings& warnings)
    : document_(document),
      file_(file),
      side_files_(file, warnings),
      baker_(baker),
      warnings_(warnings) {
  for (const Object& object : document.Objects()) {
    if (object.kind != "Video" || !HasContent(object)) continue;
    ThrowIfStopped();
    holders_.try_emplace(IdentityOf(*object.record), &object);
  }
  holders_.erase("");
}

TextureMap Textures::Read(const Object& texture, int depth) {
  ThrowIfStopped();
  // A texture that holds itself finds an empty map here.
  const auto [entry, is_new] = maps_.try_emplace(&texture);
  if (is_new && depth < kMostDepth) {
    entry->second =
        texture.kind == "LayeredTexture" ? ReadLayers(texture, depth) : ReadPlain(texture, depth);
  }
  return entry->second;
}

TextureMap Textures::ReadPlain(const Object& texture, int depth) {
  const Properties properties = texture.ReadProperties();
  const Object* video = texture.Source("Video");
  const Record& named =
      video != nullptr && PathOf(*texture.record).empty() ? *video->record : *texture.record;
  if (video == nullptr || !HasContent(*video)) {
    auto holder = holders_.find(IdentityOf(named));
    if (holder == holders_.end() && video != nullptr) {
      holder = holders_.find(IdentityOf(*video->record));
    }
    video = holder != holders_.end() ? holder->second : nullptr;
  }
  const std::string_view path = PathOf(named).empty() ? ParameterPath(properties) : PathOf(named);
  // A path of "." is what Blender writes for an image that was never saved.
  if (video == nullptr && (path.empty() || path == ".")) return ReadWrapped(texture, depth);

  const auto wrap = [&](std::string_view name) {
    return properties.Number(name, 0) == 0 ? Wrap::kRepeat : Wrap::kClamp;
  };
  const auto [uv_set, is_new] = uv_sets_.try_emplace(properties.String("UVSet"), uv_sets_.size());
  if (is_new) uv_set_names_.push_back(uv_set->first);
  return {.image = video != nullptr ? Embedded(video) : side_files_.FindImage(path),
          .sampler = {wrap("WrapModeU"), wrap("WrapModeV")},
          .uv_set = uv_set->second,
          .uv_transform = UvTransform(properties, document_.IsFromBlender())};
}

// A colour correction or a normal-map node, say, stands for the texture that goes into it.
TextureMap Textures::ReadWrapped(const Object& texture, int depth) {
  const Object* inner = nullptr;
  for (const Link& link : texture.sources) {
    if (!IsTexture(*link.object)) continue;
    if (inner == nullptr || LowerCase(link.property).ends_with("normal_map")) inner = link.object;
  }
  if (inner != nullptr) return Read(*inner, depth + 1);
  warnings_.Add({"skipped_map", fmt::format("The texture {} has no image, and is left out. Bake a "
                                            "procedural texture before you export it.",
                                            Quote(texture.name))});
  return {};
}

TextureMap Textures::ReadLayers(const Object& texture, int depth) {
  const Buffer<int32_t> modes = document_.List<int32_t>((*texture.record)["BlendModes"]);
  const Buffer<double> alphas = document_.List<double>((*texture.record)["Alphas"]);
  TextureMap below;
  size_t layer = 0;
  for (const Link& link : texture.sources) {
    if (!IsTexture(*link.object)) continue;
    const std::optional<LayerBlend> blend = LayerBlendOf(layer < modes.size() ? modes[layer] : 0);
    const float alpha = layer < alphas.size() ? ClampToUnit(alphas[layer]) : 1;
    ++layer;
    const TextureMap above = Read(*link.object, depth + 1);
    if (!above.image) continue;
    if (!below.image) {
      below = above;
    } else if (blend && above.uv_set == below.uv_set && above.uv_transform == below.uv_transform) {
      if (SharedImage baked = baker_.Layered(below.image, above.image, *blend, alpha)) {
        below.image = std::move(baked);
      }
    } else {
      warnings_.Add(
          {"skipped_map",
           fmt::format(
               "The layer {} of the texture {} is left out, as {}. Bake the layers into one "
               "image.",
               Quote(above.image->name), Quote(texture.name),
               blend ? "it is mapped in another way" : "its blend mode is not supported")});
    }
  }
  return below;
}

SharedImage Textures::Embedded(const Object* video) {
  SharedImage& image = embedded_[video];
  if (image) return image;
  const Record& content = (*video->record)["Content"];
  const std::string_view first = content.String();
  SharedBytes bytes;
  if (content.binary && !content.At(1)) {
    bytes = file_.bytes.Slice(AsBytes(first).data() - file_.bytes.view.data(), first.size());
  } else {
    // Long content comes in pieces, which text encodes one by one.
    Bytes joined;
    ValueReader pieces(content);
    while (const std::optional<Value> piece = pieces.Next()) {
      ThrowIfStopped();
      const std::string_view text = piece->string.value_or("");
      AppendBytes(joined, content.binary ? AsBytes(text) : ByteView(DecodeBase64(text)));
    }
    bytes = SharedBytes::Own(std::move(joined));
  }
  const std::string_view path = PathOf(*video->record);
  return image = std::make_shared<const EncodedImage>(
             EncodedImage{std::string(path.empty() ? video->name : path), std::move(bytes)});
}

}  // namespace rasterd::fbx
// NOLINTEND(misc-no-recursion)
