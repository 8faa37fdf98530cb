#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/base/text.h"
#include "core/math/portable.h"
#include "core/scene/is_rotation.h"
#include "proto/keys/declarations.h"
#include "proto/keys/figure_keys.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

struct ScaleType {
  static Vec3 Read(const Value& value) {
    if (value.IsList()) return kVector.Read(value);
    if (const std::optional<double> factor = value.AsNumber()) return {*factor, *factor, *factor};
    throw value.NotA("a number, or a list of 3");
  }
  static Json Schema() { return AnyOf({kAnyNumber.Schema(), VectorType::Schema()}); }
};

// From sines of the whole angle, so that quarter turns are exact.
Mat4 TurnAbout(int axis, double degrees) {
  const int from = (axis + 1) % 3;
  const int to = (axis + 2) % 3;
  Mat4 turn;
  turn[from][from] = turn[to][to] = CosDegrees(degrees);
  turn[to][from] = SinDegrees(degrees);
  turn[from][to] = -turn[to][from];
  return turn;
}

struct RotationType {
  static constexpr MatrixType kMatrix = {.side = 3};

  static Mat4 ReadMatrix(const Value& value) {
    const Mat4 matrix = kMatrix.Read(value);
    if (IsRotation(matrix)) return matrix;
    throw Error(ErrorKind::kInvalid, "invalid_value",
                value.Pointer() +
                    " scales, shears or mirrors. Give rows of unit length at right "
                    R"(angles, with determinant 1, or give "matrix" four rows of four.)",
                value.Pointer());
  }

  static Mat4 Read(const Value& value) {
    const bool has_rows = value.Size() > 1 && value[0].Size() > 1;
    if (value.Size() == 9 || (value.Size() == 3 && has_rows)) return ReadMatrix(value);
    std::array<double, 4> n{};
    const bool is_matrix = value.Size() == 16 || has_rows;
    if (is_matrix || (value.Size() != 3 && value.Size() != 4)) {
      throw value.NotA("three angles, a quaternion [x, y, z, w] or a 3x3 matrix",
                       is_matrix ? R"( Give four rows of four as "matrix".)" : "");
    }
    ReadNumbers(value, std::span(n).first(value.Size()), {-1e9, 1e9});
    if (value.Size() == 3) return TurnAbout(2, n[2]) * TurnAbout(1, n[1]) * TurnAbout(0, n[0]);
    if (!std::isnormal(std::inner_product(n.begin(), n.end(), n.begin(), 0.0))) {
      throw value.NotA("a rotation", " A quaternion cannot be zero; no turn is [0, 0, 0, 1].");
    }
    return Rotation({n[0], n[1], n[2], n[3]});
  }
  static Json Schema() { return AnyOf({ListSchema(kAnyNumber.Schema(), 3, 4), kMatrix.Schema()}); }
};

struct NameOrIndexType {
  static constexpr NumberType kIndex = WholeNumber(0, 1e9);

  static NameOrIndex Read(const Value& value) {
    if (value.AsNumber()) return static_cast<size_t>(kIndex.Read(value));
    return TextType::Read(value);
  }
  static Json Schema() { return AnyOf({TextType::Schema(), kIndex.Schema()}); }
};

struct PlateType {
  static constexpr NumberType kNumber = WholeNumber(1, 1e9);
  static constexpr std::array<std::string_view, 1> kAll = {"all"};

  static uint32_t Read(const Value& value) {
    if (value.AsNumber()) return static_cast<uint32_t>(kNumber.Read(value));
    if (IsKeyword(value.AsText().value_or(""), kAll[0])) return kAllPlates;
    throw value.NotA(R"(a plate's number, from 1, or "all")");
  }
  static Json Schema() { return AnyOf({kNumber.Schema(), ChoiceSchema(kAll)}); }
};

struct UnitType {
  static constexpr std::array<std::string_view, 3> kNames = {"m", "cm", "mm"};
  static constexpr std::array kMeters = {1.0, 0.01, 0.001};

  static double Read(const Value& value) { return kMeters[ReadChoice(value, kNames)]; }
  static Json Schema() { return ChoiceSchema(kNames); }
};

struct ModelType : TextType {
  static std::string Read(const Value& value) {
    value.NoteFile(/*is_model=*/true);
    return TextType::Read(value);
  }
};

struct TextureType : TextType {
  static std::string Read(const Value& value) {
    std::string name = TextType::Read(value);
    if (!IsChecker(name)) value.NoteFile();
    return name;
  }
};

void DeclareGeometry(Keys& keys, ObjectSpec& object) {
  keys.Add("model", object.model, ModelType{}, "A model file or an asset id.");
  keys.Add(
      "shape", object.shape,
      ChoiceType<Shape>{
          {"cube", "sphere", "plane", "torus", "cylinder", "cone", "arrow", "axes", "grid"}},
      "A built-in shape, one unit across. Arrows start at the origin, and the rest are centred.");
  keys.Add("mesh", object.mesh, MeshType{}, "Vertices given in the scene itself.");
  keys.Exclude("shape", "model");
  keys.Exclude("mesh", "model");
  keys.Exclude("mesh", "shape");
  if (!object.model && !object.shape && !object.mesh) {
    keys.Refuse("", "missing_key", R"(needs one of "model", "shape" and "mesh".)");
  }

  keys.Add("time", object.pose.time, kAnyNumber,
           "Seconds into the model's animation. Without it or an animation, the model is at rest.");
  keys.Add("animation", object.pose.animation, NameOrIndexType{},
           "By name or index. With only a time, the first.");
  keys.Add("variant", object.pose.variant, NameOrIndexType{},
           "One of the model's material variants, by name or index.");
  keys.Add("plate", object.pose.plate, PlateType{},
           "The plate of a slicer project to draw. By default, the first that holds anything.");
  for (const std::string_view key : {"time", "animation", "variant", "plate"}) {
    keys.Exclude(key, "shape");
    keys.Exclude(key, "mesh");
  }
}

void DeclareSize(Keys& keys, ObjectSpec& object) {
  keys.Add("unit", object.unit, UnitType{},
           "Scales the model to this unit from the one that its file states.");
  keys.Exclude("unit", "shape");
  keys.Exclude("unit", "mesh");
  keys.Add("fit", object.fit, kPositive,
           "Centres the model and scales its longest side to this, before its transform.");
}

}  // namespace

void DeclareMaterial(Keys& keys, MaterialSpec& material) {
  keys.Add("color", material.color, ColorType{},
           "The base colour, in place of the model's colours and base texture.");
  keys.Add("texture", material.texture, TextureType{},
           "An image file, or \"checker\". The colour multiplies it.");
  keys.Add("metallic", material.metallic, kFraction, "For pbr shading: 1 is a metal.");
  keys.Add("roughness", material.roughness, kFraction, "For pbr shading: 0 is polished.");
  keys.Add("double_sided", material.double_sided, BooleanType{},
           "If false, back faces are culled while pipeline.cull is auto.");
}

void DeclareTransform(Keys& keys, TransformParts& parts) {
  keys.Add("scale", parts.scale, ScaleType{}, "Applied first.");
  keys.Add("rotation", parts.rotation, RotationType{},
           "Degrees about the fixed X, Y and Z axes in turn, a quaternion [x, y, z, w], or a 3x3 "
           "matrix.");
  keys.Add("translation", parts.translation, kVector, "Applied last.");
  keys.Add("matrix", parts.matrix, kAffineMatrix, "In place of scale, rotation and translation.");
  for (const std::string_view key : {"scale", "rotation", "translation"}) {
    keys.Exclude(key, "matrix");
    if (!parts.matrix || !keys.Has(key)) continue;
    keys.Refuse(PointerStep(key), "conflicting_keys",
                R"(cannot change an object that has a "matrix". Give the view a matrix too.)");
  }
}

void DeclareObject(Keys& keys, ObjectSpec& object) {
  DeclareGeometry(keys, object);
  DeclareSize(keys, object);
  ObjectName name;
  DeclareTransform(keys, name.transform);
  object.pose.transform = name.transform.Product();
  keys.Add("name", name.text, TextType{}, "By which views change it, and labels.json calls it.");
  if (!name.text.empty()) object.name = std::make_shared<const ObjectName>(std::move(name));
  keys.Add("visible", object.visible, BooleanType{}, "Whether it is drawn.");
  keys.Add("normals", object.normals, ChoiceType<NormalsMode>{{"auto", "flat", "smooth"}},
           "auto keeps the model's own, and generates missing ones with sharp creases kept.");
  keys.Add("id", object.id, WholeNumber(1, std::numeric_limits<uint32_t>::max()),
           "The object's value in object_id. By default, its position in the list, from 1.");
  keys.Add("material", object.material, RecordType<MaterialSpec>{DeclareMaterial},
           "Overrides the model's own.");
  DeclareFigure(keys, object);
}

}  // namespace rasterd
