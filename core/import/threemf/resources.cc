#include "core/import/threemf/resources.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/import/colors.h"
#include "core/import/scanner.h"
#include "core/import/threemf/defects.h"
#include "core/import/xml.h"

namespace rasterd {
namespace {

using Kind = PropertyGroup::Kind;

Wrap WrapOf(std::string_view style) {
  if (style == "mirror") return Wrap::kMirror;
  return style == "clamp" || style == "none" ? Wrap::kClamp : Wrap::kRepeat;
}

float Coordinate(pugi::xml_node node, std::string_view name) {
  return static_cast<float>(NumberOf(node, name).value_or(0));
}

class Reader {
 public:
  Reader(SideFiles& files, Warnings& warnings) : files_(files), warnings_(warnings) {}

  Resources Run(pugi::xml_node parent) {
    const auto read_all = [&](std::string_view name, const auto& read) {
      for (const pugi::xml_node node : Children(parent, name)) {
        resources_.groups.try_emplace(ParseId(Attribute(node, "id")), read(node));
      }
    };
    for (const pugi::xml_node node : Children(parent, "texture2d")) {
      textures_[ParseId(Attribute(node, "id"))] = node;
    }
    read_all("basematerials", [&](auto node) { return ReadColors(node, "base", "displaycolor"); });
    read_all("colorgroup", [&](auto node) { return ReadColors(node, "color", "color"); });
    read_all("texture2dgroup", [&](auto node) { return ReadTexture(node); });
    read_all("compositematerials", [&](auto node) { return ReadMixtures(node); });
    read_all("multiproperties", [&](auto node) { return ReadLayers(node); });
    return std::move(resources_);
  }

 private:
  PropertyGroup ReadColors(pugi::xml_node node, std::string_view child, std::string_view name) {
    PropertyGroup group = {.is_material = child == "base", .first = resources_.colors.size()};
    for (const pugi::xml_node entry : Children(node, child)) {
      const std::string_view text = Attribute(entry, name);
      const std::optional<Rgba8> color = ParseColor(text);
      if (!color && !text.empty() && !std::exchange(has_bad_colors_, true)) {
        warnings_.Add(
            {"bad_color", fmt::format("Colours that are not #RRGGBB or #RRGGBBAA, such as "
                                      "{}, are drawn grey.",
                                      Quote(text))});
      }
      resources_.colors.push_back(ColorFromSrgb(color.value_or(kPlainColor)));
      ++group.count;
    }
    return group;
  }

  PropertyGroup ReadTexture(pugi::xml_node node) {
    PropertyGroup group = {.kind = Kind::kTexture, .first = resources_.uvs.size()};
    for (const pugi::xml_node entry : Children(node, "tex2coord")) {
      resources_.uvs.push_back({Coordinate(entry, "u"), 1 - Coordinate(entry, "v")});
      ++group.count;
    }
    const pugi::xml_node texture = textures_[ParseId(Attribute(node, "texid"))];
    const auto find = [&] { group.texture.image = files_.FindImage(Attribute(texture, "path")); };
    if (const std::optional<Error> defect = DefectOf(find)) {
      warnings_.Add({"bad_texture", fmt::format("A texture is left out. {}", defect->what())});
    }
    Sampler& sampler = group.texture.sampler;
    sampler.wrap_u = WrapOf(Attribute(texture, "tilestyleu"));
    sampler.wrap_v = WrapOf(Attribute(texture, "tilestylev"));
    if (Attribute(texture, "filter") == "nearest") sampler.magnify = TexelFilter::kNearest;
    group.transparent_outside = Attribute(texture, "tilestyleu") == "none";
    return group;
  }

  PropertyGroup ReadMixtures(pugi::xml_node node) {
    PropertyGroup group = {.is_material = true, .first = resources_.colors.size()};
    const PropertyGroup* bases = resources_.Find(ParseId(Attribute(node, "matid")));
    if (bases == nullptr || bases->kind != Kind::kColors) return group;
    const std::vector<uint32_t> entries = ParseIds(Attribute(node, "matindices"));
    for (const pugi::xml_node mixture : Children(node, "composite")) {
      const std::vector<double> shares = ParseNumbers(Attribute(mixture, "values"));
      Vec3 sum = {0, 0, 0};
      double total = 0;
      for (size_t i = 0; i < std::min(shares.size(), entries.size()); ++i) {
        if (entries[i] >= bases->count) continue;
        const Color color = resources_.colors[bases->first + entries[i]];
        const double share = std::clamp(shares[i], 0.0, 1.0);
        sum += Vec3{color.r, color.g, color.b} * share;
        total += share;
      }
      const Vec3f mixed = total > 0 ? Narrow(sum / total) : Vec3f{0.5F, 0.5F, 0.5F};
      resources_.colors.push_back({mixed.x, mixed.y, mixed.z, 1});
      ++group.count;
    }
    return group;
  }

  PropertyGroup ReadLayers(pugi::xml_node node) {
    constexpr size_t kMostLayers = 16;
    PropertyGroup group = {.kind = Kind::kLayers};
    Scanner methods(Attribute(node, "blendmethods"));
    for (const uint32_t id : ParseIds(Attribute(node, "pids"))) {
      const PropertyGroup* layer = resources_.Find(id);
      if (layer == nullptr || layer->kind == Kind::kLayers || layer->count == 0) break;
      if (group.layers.size() == kMostLayers) break;
      group.layers.push_back({layer, !group.layers.empty() && methods.ReadWord() == "multiply"});
    }
    if (group.layers.empty()) return group;
    for (const pugi::xml_node multi : Children(node, "multi")) {
      std::vector<uint32_t> entries = ParseIds(Attribute(multi, "pindices"));
      entries.resize(group.layers.size());
      for (size_t i = 0; i < entries.size(); ++i) {
        group.layer_entries.push_back(entries[i] < group.layers[i].group->count ? entries[i] : 0);
      }
      ++group.count;
    }
    return group;
  }

  SideFiles& files_;
  Warnings& warnings_;
  Resources resources_;
  bool has_bad_colors_ = false;
  std::map<uint32_t, pugi::xml_node> textures_;
};

}  // namespace

Resources ReadResources(pugi::xml_node node, SideFiles& files, Warnings& warnings) {
  return Reader(files, warnings).Run(node);
}

}  // namespace rasterd
