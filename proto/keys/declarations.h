#pragma once
#include "proto/keys/keys.h"
#include "proto/keys/tagged_type.h"
#include "proto/scene_spec.h"

// The keys of each part of a scene.
namespace rasterd {

void DeclareScene(Keys& keys, SceneSpec& scene);
void DeclareObject(Keys& keys, ObjectSpec& object);
void DeclareMaterial(Keys& keys, MaterialSpec& material);
// What the parts hold beforehand stays, unless the keys replace it.
void DeclareTransform(Keys& keys, TransformParts& parts);
// Likewise, for a view's surroundings over the scene's.
void DeclareSurroundings(Keys& keys, Surroundings& surroundings);
void DeclarePipeline(Keys& keys, PipelineSpec& pipeline);
void DeclareGpu(Keys& keys, GpuSpec& gpu);

inline constexpr RecordType<SceneSpec> kSceneType = {DeclareScene};

// Its kinds are in the order of Camera's alternatives.
const TaggedType<Camera>& CameraKinds();
const TaggedType<Light>& LightKinds();

struct MeshType {
  static InlineMesh Read(const Value& value);
  static Json Schema();
};

struct SizeType {
  static ViewSize Read(const Value& value);
  static Json Schema();
  static Json Write(ViewSize size);
};

struct ViewsType {
  const SceneSpec& scene;  // with its objects and surroundings

  [[nodiscard]] ViewsSpec Read(const Value& value) const;
  [[nodiscard]] Json Schema() const;
};

}  // namespace rasterd
