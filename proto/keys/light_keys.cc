#include "proto/keys/declarations.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

struct LightColorType : ColorType {
  static Vec3f Read(const Value& value) {
    const Color color = ColorType::Read(value);
    return {color.r, color.g, color.b};
  }
};

void DeclareCommon(Keys& keys, Light& light, LightType type) {
  light.type = type;
  keys.Add("color", light.color, LightColorType{}, "White by default.");
  keys.Add("intensity", light.intensity, NumberType{0, 1e15}, "Multiplies the colour.");
}

void DeclareDirection(Keys& keys, Light& light) {
  keys.Add("direction", light.direction, kDirection, "The way the light travels.");
}

void DeclarePlace(Keys& keys, Light& light) {
  std::optional<double> range;
  keys.Add("position", light.position, kVector, "Where the light is.");
  keys.Add("range", range, kPositive, "The distance at which it has faded out. None by default.");
  light.range = range.value_or(light.range);
}

void DeclareShadow(Keys& keys, Light& light) {
  keys.Add("shadow", light.shadow, BooleanType{},
           "Whether it casts one. By default, only under pbr shading.");
  if (light.type == LightType::kDirectional) {
    keys.Add("size", light.size, NumberType{0, 90},
             "Its diameter in degrees, which softens its shadow.");
  } else {
    keys.Add("size", light.size, NumberType{0, 1e30}, "Its radius, which softens its shadow.");
  }
}

void DeclareAmbient(Keys& keys, Light& light) { DeclareCommon(keys, light, LightType::kAmbient); }

void DeclareDirectional(Keys& keys, Light& light) {
  DeclareCommon(keys, light, LightType::kDirectional);
  DeclareDirection(keys, light);
  DeclareShadow(keys, light);
}

void DeclarePoint(Keys& keys, Light& light) {
  DeclareCommon(keys, light, LightType::kPoint);
  DeclarePlace(keys, light);
  DeclareShadow(keys, light);
}

void DeclareSpot(Keys& keys, Light& light) {
  DeclareCommon(keys, light, LightType::kSpot);
  DeclarePlace(keys, light);
  DeclareDirection(keys, light);
  DeclareShadow(keys, light);
  keys.Add("inner_cone_angle", light.inner_cone_degrees, NumberType{0, 90},
           "Degrees from the axis at which the light starts to fade.");
  keys.Add("outer_cone_angle", light.outer_cone_degrees,
           NumberType{.low = 0, .high = 90, .above_low = true},
           "Degrees from the axis at which it has faded out.");
  if (light.inner_cone_degrees >= light.outer_cone_degrees) {
    keys.Refuse("/inner_cone_angle", "invalid_value",
                fmt::format("must be below outer_cone_angle, {}.", light.outer_cone_degrees));
  }
}

}  // namespace

const TaggedType<Light>& LightKinds() {
  static const TaggedType<Light> kinds(TaggedType<Light>::Tag::kRequired,
                                       {{"ambient", DeclareAmbient},
                                        {"directional", DeclareDirectional},
                                        {"point", DeclarePoint},
                                        {"spot", DeclareSpot}});
  return kinds;
}

}  // namespace rasterd
