#include <array>

#include "core/base/text.h"
#include "proto/keys/declarations.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

void DeclareBackgroundImage(Keys& keys, Background& background) {
  keys.AddRequired("image", background.image, FileType{},
                   "It is an image file, which is centred and scaled to cover the picture.");
}

struct BackgroundType {
  static constexpr std::array<std::string_view, 1> kEnvironment = {"environment"};
  static constexpr RecordType<Background> kImage = {DeclareBackgroundImage};

  static Background Read(const Value& value) {
    if (value.IsObject()) return kImage.Read(value);
    const std::string text = LowerCase(value.AsText().value_or(""));
    if (text == kEnvironment[0]) return {.environment = true};
    if (text.ends_with(".png") || text.ends_with(".jpg") || text.ends_with(".jpeg")) {
      throw value.NotA("a colour", R"( Give a picture as {"image": FILE}.)");
    }
    return {ColorType::Read(value)};
  }
  static Json Schema() {
    return AnyOf({ColorType::Schema(), ChoiceSchema(kEnvironment), kImage.Schema()});
  }
};

struct EnvironmentNameType : TextType {
  static EnvironmentSpec Read(const Value& value) {
    const std::string text = LowerCase(TextType::Read(value));
    if (text == "studio") return {EnvironmentKind::kStudio};
    if (text == "none") return {EnvironmentKind::kNone};
    return {EnvironmentKind::kImage, FileType::Read(value)};
  }
};

void DeclareTurnedEnvironment(Keys& keys, EnvironmentSpec& environment) {
  keys.Add("file", environment, EnvironmentNameType{},
           "An equirectangular HDR, EXR, PNG or JPEG file. By default, the studio.");
  keys.Add("rotation", environment.rotation, NumberType{-1e9, 1e9},
           "Degrees about up, counter-clockwise as seen from above.");
}

struct EnvironmentType {
  static constexpr RecordType<EnvironmentSpec> kTurned = {DeclareTurnedEnvironment};

  static EnvironmentSpec Read(const Value& value) {
    return value.IsObject() ? kTurned.Read(value) : EnvironmentNameType::Read(value);
  }
  static Json Schema() { return AnyOf({TextType::Schema(), kTurned.Schema()}); }
};

}  // namespace

void DeclareSurroundings(Keys& keys, Surroundings& surroundings) {
  auto& [background, lights, environment, names_environment] = surroundings;
  keys.Add("background", background, BackgroundType{},
           "A colour, the environment or an image. transparent by default.");
  std::optional<std::vector<Light>> given;
  keys.Add("lights", given, ListType<const TaggedType<Light>&>{LightKinds(), kSceneLights},
           "By default, pbr shading has the environment, and the others a pair of lights.");
  if (given) lights = std::make_shared<const std::vector<Light>>(std::move(*given));
  if (lights && !names_environment) environment.kind = EnvironmentKind::kNone;
  keys.Add("environment", environment, EnvironmentType{},
           "studio, none, or an equirectangular image file. studio unless there are lights.");
  names_environment |= keys.Has("environment");
  if (background.environment && environment.kind == EnvironmentKind::kNone) {
    keys.Refuse(
        "/background", "conflicting_keys",
        R"(is the environment, and there is none. Set "environment" to "studio" or a file.)");
  }
}

}  // namespace rasterd
