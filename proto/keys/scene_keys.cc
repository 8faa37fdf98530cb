#include <algorithm>
#include <array>
#include <iterator>
#include <limits>

#include "core/base/text.h"
#include "core/image/animation.h"
#include "proto/keys/declarations.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

constexpr int kMostSamples = 16384;

struct ObjectsType {
  static constexpr ListType<RecordType<ObjectSpec>> kList = {{DeclareObject}, kSceneObjects};

  static std::vector<ObjectSpec> Read(const Value& value) {
    std::vector<ObjectSpec> objects = kList.Read(value);
    std::set<std::string_view> taken;
    for (size_t i = 0; i < objects.size(); ++i) {
      if (!objects[i].name || taken.insert(objects[i].name->text).second) continue;
      const std::string pointer = value[i].Pointer() + "/name";
      throw Error(ErrorKind::kInvalid, "duplicate_name",
                  fmt::format("{} is {}, as an earlier object's is. Give each a name of its own.",
                              pointer, Excerpt(objects[i].name->text)),
                  pointer);
    }
    return objects;
  }
  static Json Schema() { return kList.Schema(); }
};

struct UpType {
  static constexpr std::array<std::string_view, 10> kNames = {"auto", "x",  "y",  "z",  "-x",
                                                              "-y",   "-z", "+x", "+y", "+z"};

  static std::optional<Vec3> Read(const Value& value) {
    const std::string_view name = kNames[ReadChoice(value, kNames)];
    if (name == "auto") return std::nullopt;
    Vec3 up = {0, 0, 0};
    up[name.back() - 'x'] = name.front() == '-' ? -1 : 1;
    return up;
  }
  static Json Schema() { return ChoiceSchema(kNames); }
};

struct SurfaceAlphaType {
  // Even at 0, what is wholly clear is no surface.
  static float Read(const Value& value) {
    return std::max(static_cast<float>(kFraction.Read(value)), std::numeric_limits<float>::min());
  }
  static Json Schema() { return kFraction.Schema(); }
  static Json Write(float alpha) { return NumberType::Write(alpha); }
};

// True is 1.
struct StrengthType {
  static double Read(const Value& value) {
    if (value.AsNumber()) return kFraction.Read(value);
    return BooleanType::Read(value) ? 1 : 0;
  }
  static Json Schema() { return AnyOf({BooleanType::Schema(), kFraction.Schema()}); }
  static Json Write(double strength) { return strength > 0; }
};

struct OutputsType {
  static std::vector<std::string_view> Names() {
    std::vector<std::string_view> names;
    for (const Output& output : AllOutputs()) names.push_back(output.name);
    return names;
  }

  static std::vector<const Output*> Read(const Value& value) {
    const std::vector<std::string_view> names = Names();
    if (!value.IsList()) return {&AllOutputs()[ReadChoice(value, names)]};
    if (value.Size() == 0) throw value.NotA(R"(a list of outputs, such as ["color.png"])");
    std::vector<const Output*> outputs;
    for (size_t i = 0; i < value.Size(); ++i) {
      const Output* const output = &AllOutputs()[ReadChoice(value[i], names)];
      if (std::ranges::find(outputs, output) == outputs.end()) outputs.push_back(output);
    }
    return outputs;
  }
  static Json Schema() { return ListSchema(ChoiceSchema(Names()), 1); }
  static Json Write(const std::vector<const Output*>& outputs) {
    Json names = Json::array();
    for (const Output* output : outputs) names.push_back(output->name);
    return names;
  }
};

struct CodesType {
  static std::set<std::string> Read(const Value& value) {
    if (!value.IsList()) return {TextType::Read(value)};
    std::set<std::string> codes;
    for (size_t i = 0; i < value.Size(); ++i) codes.insert(TextType::Read(value[i]));
    return codes;
  }
  static Json Schema() { return ListSchema(TextType::Schema()); }
};

void DeclareStrictness(Keys& keys, Strictness& strictness) {
  keys.Add("allow", strictness.allowed, CodesType{}, "The codes of warnings that stay warnings.");
}

// False, true for the record's defaults, or the record.
template <class T>
struct SwitchType {
  RecordType<T> record;
  std::string_view example;

  [[nodiscard]] std::optional<T> Read(const Value& value) const {
    if (value.IsObject()) return record.Read(value);
    if (value.IsList()) throw value.NotA(fmt::format("true, false or {}", example));
    return BooleanType::Read(value) ? std::optional(T()) : std::nullopt;
  }
  [[nodiscard]] Json Schema() const {
    Json schema = AnyOf({BooleanType::Schema(), record.Schema()});
    schema["default"] = false;
    return schema;
  }
};

void DeclareOutline(Keys& keys, Outline& outline) {
  keys.Add("color", outline.color, ColorType{}, "Black by default.");
  keys.Add("width", outline.width, NumberType{.low = 0, .high = 32, .above_low = true},
           "In pixels.");
  keys.Add("crease", outline.crease_degrees, NumberType{0, 180},
           "An edge gets a line if its faces bend by more than these degrees.");
}

void DeclareViews(Keys& keys, SceneSpec& scene) {
  keys.Add("camera", scene.camera, CameraKinds(), "By default, an orbit camera.");
  keys.Add("views", scene.views, ViewsType{scene},
           "Several pictures of the scene. Outputs become NAME/color.png.");
  const auto* orbit = std::get_if<OrbitCamera>(&scene.camera);
  if (scene.views.MovesOrbit() && orbit == nullptr) {
    keys.Refuse("/camera/type", "conflicting_keys",
                R"(must be "orbit" for a turntable, a sphere or six sides.)");
  } else if (scene.views.MovesOrbit() && scene.views.round != Round::kTurntable &&
             orbit->elevation) {
    keys.Refuse("/camera/elevation", "conflicting_keys",
                "cannot stand beside a sphere or six sides, whose views each have their own.");
  }
  keys.Add("fps", scene.fps, NumberType{kLeastFps, kMostFps},
           "Frames a second, for views.frames, animation.webp and animation.png.");
  keys.Add("up", scene.up, UpType{},
           "Turns the orbit camera and the default lighting. auto follows the first model.");
}

void DeclareLook(Keys& keys, Look& look) {
  keys.Add("quality", look.quality, ChoiceType<Quality>{{"fast", "high"}},
           "For pbr shading: high traces rays, for true shadows, bounced light and reflections.");
  keys.Add("samples", look.samples, WholeNumber(1, kMostSamples),
           "Rays for each pixel, at quality high.");
  keys.Add("exposure", look.exposure, NumberType{0, 1e15},
           "For pbr shading: multiplies the light before tone mapping.");
  keys.Add("tone_map", look.tone_map, ChoiceType<ToneMap>{{"studio", "neutral", "aces", "none"}},
           "For pbr shading: how bright colours are brought into range.");
  keys.Add("ambient_occlusion", look.ambient_occlusion, BooleanType{},
           "For pbr shading: darkens creases.");
  keys.Add("shadow", look.shadow, StrengthType{},
           "For pbr shading: a soft shadow on the ground under the scene, or its strength.");
}

void RefuseUnevenFrames(Keys& keys, const SceneSpec& scene, const Output& animation) {
  const std::vector<ViewSize> sizes = scene.ViewSizes();
  const auto [width, height] = sizes.front();
  for (size_t i = 1; i < sizes.size(); ++i) {
    if (sizes[i].width == width && sizes[i].height == height) continue;
    return keys.Refuse(
        fmt::format("/views/{}/size", i), "conflicting_keys",
        fmt::format("is {}x{}, but the first view's is {}x{}. Give the frames of {} one size.",
                    sizes[i].width, sizes[i].height, width, height, animation.name));
  }
}

void DeclareOutputs(Keys& keys, SceneSpec& scene) {
  scene.outputs = {&ColorOutput()};
  keys.Add("outputs", scene.outputs, OutputsType{}, "The files to make, as BUFFER.EXTENSION.");
  const auto spans_views = [](const Output* output) { return output->encode_all != nullptr; };
  std::ranges::copy_if(scene.outputs, std::back_inserter(scene.spanning_outputs), spans_views);
  std::erase_if(scene.outputs, spans_views);
  for (const Output* output : scene.spanning_outputs) {
    if (output->encode_frame) RefuseUnevenFrames(keys, scene, *output);
    for (size_t i = 0; i < scene.views.list.size(); ++i) {
      if (LowerCase(scene.views.list[i].name) != output->name) continue;
      keys.Refuse(fmt::format("/views/{}/name", i), "conflicting_keys",
                  "is also an output's name. Give the view another.");
    }
  }
  keys.Add("surface_alpha", scene.surface_alpha, SurfaceAlphaType{},
           "The least alpha at which a blended surface counts in depth, normals and ids.");
  keys.Add("depth_scale", scene.depth_scale, kPositive,
           "Scene units per step of depth.png. By default, one that fits every view.");
}

}  // namespace

void DeclareScene(Keys& keys, SceneSpec& scene) {
  std::string schema_address;
  keys.Add("size", scene.size, SizeType{}, "In pixels.");
  keys.AddRequired("objects", scene.objects, ObjectsType{},
                   R"(It lists what to draw, in order, such as [{"model": "chair.glb"}].)");
  keys.Add("default_material", scene.default_material, RecordType<MaterialSpec>{DeclareMaterial},
           "As an object's material, but only for surfaces that have no colour of their own.");
  DeclareSurroundings(keys, scene.surroundings);
  DeclareViews(keys, scene);
  DeclareLook(keys, scene.look);
  keys.Add("light_shadows", scene.light_shadows, BooleanType{},
           "If false, no light casts a shadow, not even the studio's.");
  keys.Add("outline", scene.outline,
           SwitchType<Outline>{{DeclareOutline}, R"({"width": PIXELS, ...})"},
           "Lines along silhouettes, borders and creases.");
  keys.Add("pipeline", scene.pipeline, RecordType<PipelineSpec>{DeclarePipeline},
           "The switches of the rasterizer's stages.");
  if (scene.IsTraced() && !scene.pipeline.perspective_correct) {
    keys.Refuse(
        "/quality", "conflicting_keys",
        R"(must be "fast" without pipeline.perspective_correct, as rays need true places.)");
  }
  keys.Add("gpu", scene.gpu, RecordType<GpuSpec>{DeclareGpu}, "How gpu.png and diff.png are made.");
  DeclareOutputs(keys, scene);
  keys.Add("strict", scene.strict,
           SwitchType<Strictness>{{DeclareStrictness}, R"({"allow": [CODE, ...]})"},
           "Turns every warning into an error, but those that it allows.");
  keys.Add("$schema", schema_address, TextType{}, "For editors. It is not read.");
}

}  // namespace rasterd
