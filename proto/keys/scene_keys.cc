#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "proto/keys/declarations.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

struct BackgroundType {
  static constexpr std::array<std::string_view, 1> kEnvironment = {"environment"};

  static Background Read(const Value& value) {
    if (LowerCase(value.AsText().value_or("")) == kEnvironment[0]) return {.environment = true};
    return {ColorType::Read(value)};
  }
  static Json Schema() { return AnyOf({ColorType::Schema(), ChoiceSchema(kEnvironment)}); }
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

struct EnvironmentType : TextType {
  static EnvironmentSpec Read(const Value& value) {
    const std::string text = TextType::Read(value);
    if (LowerCase(text) == "studio") return {EnvironmentKind::kStudio};
    if (LowerCase(text) == "none") return {EnvironmentKind::kNone};
    return {EnvironmentKind::kImage, text};
  }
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

void DeclareViews(Keys& keys, SceneSpec& scene) {
  keys.Add("camera", scene.camera, CameraKinds(), "By default, an orbit camera.");
  keys.Add("views", scene.views, ViewsType{},
           "Several pictures of the scene. Outputs become NAME/color.png.");
  if (!scene.views.list.empty() && keys.Has("camera")) {
    keys.Refuse("/camera", "conflicting_keys",
                "cannot stand beside a list of views. Give each view its own camera.");
  }
  if (scene.views.turntable > 0 && !std::holds_alternative<OrbitCamera>(scene.camera)) {
    keys.Refuse("/camera/type", "conflicting_keys", R"(must be "orbit" for a turntable.)");
  }
  keys.Add("up", scene.up, UpType{},
           "Turns the orbit camera and the default lighting. auto follows the first model.");
}

void DeclareLighting(Keys& keys, SceneSpec& scene) {
  keys.Add("lights", scene.lights, ListType<const TaggedType<Light>&>{LightKinds(), kSceneLights},
           "By default, pbr shading has the environment, and the others a pair of lights.");
  if (scene.lights) scene.environment.kind = EnvironmentKind::kNone;
  keys.Add("environment", scene.environment, EnvironmentType{},
           "studio, none, or an equirectangular .hdr file. studio unless there are lights.");
  if (scene.background.environment && scene.environment.kind == EnvironmentKind::kNone) {
    keys.Refuse(
        "/background", "conflicting_keys",
        R"(is the environment, and there is none. Set "environment" to "studio" or a file.)");
  }
  Look& look = scene.look;
  keys.Add("exposure", look.exposure, NumberType{0, 1e15},
           "For pbr shading: multiplies the light before tone mapping.");
  keys.Add("tone_map", look.tone_map, ChoiceType<ToneMap>{{"neutral", "aces", "none"}},
           "For pbr shading: how bright colours are brought into range.");
  keys.Add("ambient_occlusion", look.ambient_occlusion, BooleanType{},
           "For pbr shading: darkens creases.");
  keys.Add("shadow", look.shadow, BooleanType{},
           "For pbr shading: a soft shadow on the ground under the scene.");
}

void DeclareOutputs(Keys& keys, SceneSpec& scene) {
  scene.outputs = {&ColorOutput()};
  keys.Add("outputs", scene.outputs, OutputsType{}, "The files to make, as BUFFER.EXTENSION.");
  keys.Add("depth_scale", scene.depth_scale, kPositive,
           "Scene units per step of depth.png. By default, one that fits every view.");
}

}  // namespace

void DeclareScene(Keys& keys, SceneSpec& scene) {
  std::string schema_address;
  keys.Add("size", scene.size, SizeType{}, "In pixels.");
  keys.Add("background", scene.background, BackgroundType{},
           "A colour, or the environment. transparent by default.");
  keys.AddRequired("objects", scene.objects,
                   ListType<RecordType<ObjectSpec>>{{DeclareObject}, kSceneObjects},
                   R"(It lists what to draw, in order, such as [{"model": "chair.glb"}].)");
  DeclareViews(keys, scene);
  DeclareLighting(keys, scene);
  keys.Add("pipeline", scene.pipeline, RecordType<PipelineSpec>{DeclarePipeline},
           "The switches of the rasterizer's stages.");
  keys.Add("gpu", scene.gpu, RecordType<GpuSpec>{DeclareGpu}, "How gpu.png and diff.png are made.");
  DeclareOutputs(keys, scene);
  keys.Add("strict", scene.strict, BooleanType{}, "Turns every warning into an error.");
  keys.Add("$schema", schema_address, TextType{}, "For editors. It is not read.");
}

}  // namespace rasterd
