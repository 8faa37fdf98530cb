#include "core/import/obj/mtl_material.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/error.h"
#include "core/import/material_sketch.h"
#include "core/import/scanner.h"

namespace rasterd {
namespace {

constexpr Vec3f kBlack = {0, 0, 0};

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

// Some scripts write colours from 0 to 255. Other programs write a little over 1 to brighten.
bool IsInBytes(Vec3 color) {
  constexpr double kBrightest = 8;
  const auto is_byte = [](double value) { return value <= 255 && value == std::floor(value); };
  return std::max({color.x, color.y, color.z}) > kBrightest && is_byte(color.x) &&
         is_byte(color.y) && is_byte(color.z);
}

class Builder {
 public:
  Builder(const MtlDefinition& definition, SideFiles& files)
      : definition_(definition), files_(files) {}

  MaterialSketch Run() {
    Material& material = sketch_.material;
    material.name = definition_.name;
    sketch_.color = ColorOf("kd");
    sketch_.color_map = Map("map_kd");
    sketch_.names_color_map = Has("map_kd");
    sketch_.map_replaces_color = definition_.from_blender;
    sketch_.opacity = Number("d").value_or(1 - Number("tr").value_or(0));
    sketch_.opacity_map = Map("map_d");
    SetGloss();
    SetNormalMap();
    sketch_.emission = ColorOf("ke").value_or(kBlack);
    sketch_.emission_map = Map("map_ke");
    sketch_.names_emission_map = Has("map_ke");
    const float sheen = ClampToUnit(Number("ps").value_or(0));
    material.sheen_color = {sheen, sheen, sheen};
    material.sheen_roughness = 0.5F;
    material.clearcoat = ClampToUnit(Number("pc").value_or(0));
    material.clearcoat_roughness = ClampToUnit(Number("pcr").value_or(0));
    return sketch_;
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
    if (keyword == "kd" && IsInBytes(value)) value = value * (1.0 / 255);
    return LinearColorOf(value, definition_.from_blender);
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

  void SetGloss() {
    Material& material = sketch_.material;
    if (const std::optional<double> exponent = Number("ns")) {
      material.roughness = definition_.from_blender
                               ? ClampToUnit(1 - std::sqrt(std::max(*exponent, 0.0) / 1000))
                               : RoughnessOfExponent(*exponent);
    }
    if (ColorOf("ks") == kBlack) material.specular = 0;
    material.roughness = ClampToUnit(Number("pr").value_or(material.roughness));
    material.metallic = ClampToUnit(Number("pm").value_or(0));
    sketch_.roughness_map = Map(definition_.from_blender && !Has("map_pr") ? "map_ns" : "map_pr");
    sketch_.metallic_map = Map("map_pm");
  }

  void SetNormalMap() {
    for (const std::string_view keyword : {"norm", "map_kn", "map_bump", "bump"}) {
      if (!Has(keyword)) continue;
      (keyword.ends_with("bump") ? sketch_.bump_map : sketch_.normal_map) = Map(keyword);
      sketch_.material.normal_scale = static_cast<float>(ParseMap(Text(keyword)).bump.x);
      return;
    }
  }

  const MtlDefinition& definition_;
  SideFiles& files_;
  MaterialSketch sketch_;
};

}  // namespace

Material MakeMtlMaterial(const MtlDefinition& definition, SideFiles& files, MapBaker& baker,
                         Warnings& warnings) {
  return FinishMaterial(Builder(definition, files).Run(), baker, warnings);
}

}  // namespace rasterd
