#include "core/import/obj/mtl_material.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/error.h"
#include "core/import/scanner.h"

namespace rasterd {
namespace {

constexpr Vec3f kBlack = {0, 0, 0};

// NaN becomes 0.
float Unit(double value) { return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0; }

// What follows a keyword such as map_Kd.
struct MapStatement {
  std::string_view file;
  Vec3 scale = {1, 1, 1};
  Vec3 offset = {0, 0, 0};
  Vec3 bump = {1, 0, 0};
  bool clamp = false;
};

// A file's name may start with a number, so the last word is never taken.
void ReadArguments(Scanner& scanner, int most, Vec3& values, bool has_file) {
  for (int i = 0; i < most; ++i) {
    Scanner ahead = scanner;
    double value = 0;
    if (!ahead.ReadNumber(value) || (!has_file && Trim(ahead.Rest()).empty())) return;
    if (std::isfinite(value)) values[i] = value;
    scanner = ahead;
  }
}

// False if `word` is no option.
bool ReadOption(std::string_view word, Scanner& scanner, MapStatement& map) {
  constexpr std::array<std::string_view, 8> kIgnored = {
      "-blendu", "-blendv", "-cc", "-imfchan", "-type", "-texres", "-boost", "-colorspace"};
  const bool has_file = !map.file.empty();
  Vec3 unused{};
  if (word == "-s" || word == "-o" || word == "-t") {
    ReadArguments(scanner, 3,
                  word == "-s"   ? map.scale
                  : word == "-o" ? map.offset
                                 : unused,
                  has_file);
  } else if (word == "-bm") {
    ReadArguments(scanner, 1, map.bump, has_file);
  } else if (word == "-mm") {
    ReadArguments(scanner, 2, unused, has_file);
  } else if (word == "-clamp") {
    map.clamp = IsKeyword(scanner.ReadWord(), "on");
  } else if (std::ranges::count(kIgnored, word) != 0) {
    scanner.ReadWord();
  } else {
    return false;
  }
  return true;
}

// Options may stand before or after the file's name, which may hold spaces.
MapStatement ParseMap(std::string_view text) {
  MapStatement map;
  Scanner scanner(text);
  for (std::string_view word = scanner.ReadWord(); !word.empty(); word = scanner.ReadWord()) {
    ThrowIfStopped();
    if (word == "#" && !map.file.empty()) break;
    if (ReadOption(word, scanner, map)) continue;
    map.file = {map.file.empty() ? word.data() : map.file.data(), scanner.Place()};
  }
  map.file = Unquote(map.file);
  return map;
}

class Builder {
 public:
  Builder(const MtlDefinition& definition, SideFiles& files, MapBaker& baker, Warnings& warnings)
      : definition_(definition), files_(files), baker_(baker), warnings_(warnings) {}

  Material Run() {
    material_.name = definition_.name;
    SetBaseColor();
    SetOpacity();
    SetGloss();
    SetNormalMap();
    material_.Map(MapKind::kEmissive) = Map("map_ke");
    material_.emissive = ColorOf("ke").value_or(kBlack);
    if (material_.Map(MapKind::kEmissive).image) {
      if (material_.emissive == kBlack) material_.emissive = {1, 1, 1};
    } else if (Has("map_ke")) {
      material_.emissive = kBlack;  // the factor alone would light the whole surface
    }
    const float sheen = Unit(Number("ps").value_or(0));
    material_.sheen_color = {sheen, sheen, sheen};
    material_.sheen_roughness = 0.5F;
    material_.clearcoat = Unit(Number("pc").value_or(0));
    material_.clearcoat_roughness = Unit(Number("pcr").value_or(0));
    return material_;
  }

 private:
  [[nodiscard]] bool Has(std::string_view keyword) const { return !Text(keyword).empty(); }

  [[nodiscard]] std::string_view Text(std::string_view keyword) const {
    const auto entry = definition_.statements.find(keyword);
    return entry == definition_.statements.end() ? "" : entry->second;
  }

  // Passes over a word such as -halo.
  [[nodiscard]] std::optional<double> Number(std::string_view keyword) const {
    double value = 0;
    for (Scanner scanner(Text(keyword)); !scanner.AtLineEnd(); scanner.ReadWord()) {
      ThrowIfStopped();
      if (scanner.ReadNumber(value) && std::isfinite(value)) return value;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Vec3f> ColorOf(std::string_view keyword) const {
    Scanner scanner(Text(keyword));
    Vec3 value{};
    if (!scanner.ReadNumber(value.x)) return std::nullopt;
    if (!scanner.ReadNumber(value.y) || !scanner.ReadNumber(value.z)) value.y = value.z = value.x;
    const Vec3f color = {Unit(value.x), Unit(value.y), Unit(value.z)};
    if (definition_.from_blender) return color;
    const Color linear = ColorFromSrgb(color.x, color.y, color.z);
    return Vec3f{linear.r, linear.g, linear.b};
  }

  TextureMap Map(std::string_view keyword) {
    const MapStatement statement = ParseMap(Text(keyword));
    TextureMap map;
    if (statement.file.empty() || statement.file == ".") return map;
    map.image = files_.FindImage(statement.file, definition_.library);
    if (statement.clamp) map.sampler.wrap_u = map.sampler.wrap_v = Wrap::kClamp;
    // The file's v runs upwards, and ours downwards.
    const Vec3f scale = Narrow(statement.scale);
    const Vec3f offset = Narrow(statement.offset);
    map.uv_transform = {{{scale.x, 0, offset.x}, {0, scale.y, 1 - scale.y - offset.y}}};
    return map;
  }

  void SetBaseColor() {
    material_.Map(MapKind::kBaseColor) = Map("map_kd");
    std::optional<Vec3f> color = ColorOf("kd");
    // Most exporters mean the texture to replace the colour, and leave black or a grey there.
    const bool grey = !color || (color->x == color->y && color->y == color->z);
    if (material_.Map(MapKind::kBaseColor).image) {
      if (grey || definition_.from_blender) color = {1, 1, 1};
    } else if (Has("map_kd") && color == kBlack) {
      color.reset();
    }
    if (color) material_.base_color = {color->x, color->y, color->z, 1};
  }

  void SetOpacity() {
    float opacity = Unit(Number("d").value_or(1 - Number("tr").value_or(0)));
    if (opacity == 0) {
      opacity = 1;
      warnings_.Add({"invisible_material",
                     fmt::format("The material {} would be invisible, so it is drawn opaque.",
                                 Quote(definition_.name))});
    }
    material_.base_color.a = opacity;
    if (opacity < 1) material_.alpha_mode = AlphaMode::kBlend;
    const TextureMap mask = Map("map_d");
    if (!mask.image) return;
    TextureMap& base = material_.Map(MapKind::kBaseColor);
    if (base.image != mask.image) {
      auto baked = baker_.ColorWithOpacity(base.image, mask.image);
      if (!baked) return;
      if (!base.image) base = mask;
      base.image = std::move(baked);
    }
    material_.alpha_mode = AlphaMode::kBlend;
  }

  void SetGloss() {
    if (const std::optional<double> exponent = Number("ns")) {
      const double shine = std::max(*exponent, 0.0);
      // Else the GGX lobe as wide as Blinn-Phong's (Walter et al. 2007).
      material_.roughness = Unit(definition_.from_blender ? 1 - std::sqrt(shine / 1000)
                                                          : std::sqrt(std::sqrt(2 / (shine + 2))));
    }
    if (ColorOf("ks") == kBlack) material_.specular = 0;
    material_.roughness = Unit(Number("pr").value_or(material_.roughness));
    material_.metallic = Unit(Number("pm").value_or(0));
    const TextureMap rough = Map(definition_.from_blender && !Has("map_pr") ? "map_ns" : "map_pr");
    const TextureMap metal = Map("map_pm");
    TextureMap& packed = material_.Map(MapKind::kMetallicRoughness);
    packed = metal.image ? metal : rough;
    if (metal.image || (rough.image && material_.metallic > 0)) {
      packed.image = baker_.RoughnessWithMetallic(rough.image, metal.image);
    }
    if (packed.image && rough.image) material_.roughness = 1;
    if (packed.image && metal.image) material_.metallic = 1;
  }

  void SetNormalMap() {
    for (const std::string_view keyword : {"norm", "map_kn", "map_bump", "bump"}) {
      if (!Has(keyword)) continue;
      TextureMap& map = material_.Map(MapKind::kNormal) = Map(keyword);
      material_.normal_scale = static_cast<float>(ParseMap(Text(keyword)).bump.x);
      if (map.image && keyword.ends_with("bump")) map.image = baker_.NormalsOfBump(map.image);
      return;
    }
  }

  const MtlDefinition& definition_;
  SideFiles& files_;
  MapBaker& baker_;
  Warnings& warnings_;
  Material material_;
};

}  // namespace

Material MakeMtlMaterial(const MtlDefinition& definition, SideFiles& files, MapBaker& baker,
                         Warnings& warnings) {
  return Builder(definition, files, baker, warnings).Run();
}

}  // namespace rasterd
