#include "core/import/dae/materials.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/import/dae/numbers.h"
#include "core/import/material_sketch.h"

namespace rasterd::dae {
namespace {

constexpr Vec3f kBlack = {0, 0, 0};

// The elements from a <material> down to its <phong> or the like. Any may be null.
struct Effect {
  Effect(const Document& document, Element material)
      : instance(Child(material, "instance_effect")),
        root(document.Find("effect", Attribute(instance, "url"))),
        profile(Child(root, "profile_COMMON")),
        technique(Child(profile, "technique")),
        shader(technique.find_child([](Element child) {
          const std::string_view kind = KindOf(child);
          return kind == "constant" || kind == "lambert" || kind == "phong" || kind == "blinn";
        })) {}

  Element instance;
  Element root;
  Element profile;
  Element technique;
  Element shader;
};

class EffectReader {
 public:
  EffectReader(const Document& document, const Effect& effect, const Texcoords& on_second_set,
               Textures& textures, Warnings& warnings)
      : document_(document),
        effect_(effect),
        parameters_(document, {effect.root, effect.profile, effect.technique, effect.instance}),
        on_second_set_(on_second_set),
        textures_(textures),
        warnings_(warnings) {}

  MaterialSketch Read() {
    if (KindOf(effect_.shader) == "constant") {
      ReadConstant();
    } else {
      ReadBase(Term("diffuse") ? Term("diffuse") : Term("ambient"));
      ReadEmission();
      ReadGloss();
      ReadBump();
    }
    ReadOpacity();
    return std::move(sketch_);
  }

 private:
  [[nodiscard]] Element Term(std::string_view name) const { return Child(effect_.shader, name); }

  [[nodiscard]] std::vector<double> NumbersOf(Element term) const {
    if (const Element link = Child(term, "param")) term = parameters_.Find(Attribute(link, "ref"));
    const std::string_view text = TextOf(term.find_child([](Element child) {
      return KindOf(child) == "color" || KindOf(child).starts_with("float");
    }));
    document_.Spend(text.size());
    return ParseNumbers(text);
  }

  [[nodiscard]] std::optional<Vec3f> ColorOf(Element term) const {
    const std::vector<double> numbers = NumbersOf(term);
    if (numbers.size() < 3) return std::nullopt;
    // Blender writes linear colours, and other programs the ones that their users picked.
    return LinearColorOf({numbers[0], numbers[1], numbers[2]},
                         document_.WrittenBy() == Exporter::kBlender);
  }

  TextureMap MapOf(Element term) {
    const std::vector<Element> layers = Children(term, "texture");
    if (layers.empty()) return {};
    document_.Spend(16 * layers.size());
    const auto name_of = [](Element texture) { return Attribute(texture, "texture"); };
    if (std::ranges::count(layers, name_of(layers[0]), name_of) < std::ssize(layers)) {
      warnings_.Add({"skipped_map",
                     fmt::format("{} has several textures. The first is drawn.", Describe(term))});
    }
    TextureMap map = textures_.Read(layers[0], parameters_);
    map.uv_set = on_second_set_.contains(Attribute(layers[0], "texcoord")) ? 1 : 0;
    return map;
  }

  void ReadBase(Element term) {
    sketch_.color = ColorOf(term);
    sketch_.color_map = MapOf(term);
    sketch_.names_color_map = !Child(term, "texture").empty();
  }

  // Its colour is its emission, but exporters also put it elsewhere: SketchUp's edges have theirs
  // in <transparent>.
  void ReadConstant() {
    sketch_.material.unlit = true;
    const Element emission = Term("emission");
    if (Child(emission, "texture") || ColorOf(emission).value_or(kBlack) != kBlack) {
      return ReadBase(emission);
    }
    for (const Element term : {Term("diffuse"), emission, Term("transparent")}) {
      if (term) return ReadBase(term);
    }
  }

  void ReadEmission() {
    sketch_.emission = ColorOf(Term("emission")).value_or(kBlack);
    sketch_.emission_map = MapOf(Term("emission"));
    sketch_.names_emission_map = !Child(Term("emission"), "texture").empty();
  }

  void ReadGloss() {
    Material& material = sketch_.material;
    material.Map(MapKind::kSpecularColor) = MapOf(Term("specular"));
    const std::vector<double> shininess = NumbersOf(Term("shininess"));
    if (KindOf(effect_.shader) == "lambert") {
      // Blender calls every material a Lambert one.
      if (document_.WrittenBy() != Exporter::kBlender) material.roughness = kMatteRoughness;
    } else if (ColorOf(Term("specular")) == kBlack) {
      material.roughness = kMatteRoughness;
    } else if (!shininess.empty() && shininess[0] > 1) {  // a lower one is no exponent
      material.roughness = RoughnessOfExponent(shininess[0]);
    }
  }

  void ReadBump() {
    for (const Element bump :
         {Term("bump"), Extension(effect_.shader, "bump"), Extension(effect_.technique, "bump"),
          Extension(effect_.profile, "bump"), Extension(effect_.root, "bump")}) {
      if (!Child(bump, "texture")) continue;
      const bool has_normals = Attribute(bump, "bumptype") == "NORMALMAP";
      (has_normals ? sketch_.normal_map : sketch_.bump_map) = MapOf(bump);
      return;
    }
  }

  // "Determining Transparency" in chapter 7 of the specification. The mode says which channels of
  // <transparent> count, and whether their 1 or their 0 is opaque.
  void ReadOpacity() {
    const Element transparent = Term("transparent");
    const std::vector<double> factors = NumbersOf(Term("transparency"));
    const std::string_view mode = Attribute(transparent, "opaque");
    const Exporter exporter = document_.WrittenBy();
    if (Child(transparent, "texture")) {
      if (mode == "A_ZERO") {
        return warnings_.Add({"skipped_map", fmt::format("The texture in {} is left out: A_ZERO is "
                                                         "read only for colours.",
                                                         Describe(transparent))});
      }
      sketch_.opacity_map = MapOf(transparent);
      // The FBX SDK marks maps so whose white is opaque.
      sketch_.opacity_map_is_inverted = mode == "RGB_ZERO" && exporter != Exporter::kFbxSdk;
      if (mode.ends_with("_ONE") && !factors.empty() && factors[0] > 0)
        sketch_.opacity = factors[0];
      return;
    }
    const std::vector<double> color = NumbersOf(transparent);
    if (color.size() < 3 && factors.empty()) return;
    const double factor = factors.empty() ? 1 : factors[0];
    const double alpha = color.size() > 3 ? color[3] : 1;
    const double luminance =
        color.size() < 3 ? 1 : 0.212671 * color[0] + 0.71516 * color[1] + 0.072169 * color[2];
    // Before 1.4.1 there was no mode, and programs took the word "transparency" at its word.
    if (mode.empty() && exporter == Exporter::kOldSketchUp) {
      sketch_.opacity = 1 - (factors.empty() ? 0 : factor);
    } else if (mode == "RGB_ZERO" || (mode.empty() && exporter == Exporter::kFbxSdk)) {
      sketch_.opacity = 1 - luminance * factor;
    } else if (mode == "RGB_ONE") {
      sketch_.opacity = luminance * factor;
    } else if (mode == "A_ZERO") {
      sketch_.opacity = 1 - alpha * factor;
    } else if (!mode.empty() || alpha * factor > 0) {
      sketch_.opacity = alpha * factor;
    }
    // The three weights of the luminance add up to 1 only roughly.
    if (sketch_.opacity > 0.999) sketch_.opacity = 1;
  }

  const Document& document_;
  const Effect& effect_;
  Parameters parameters_;
  const Texcoords& on_second_set_;
  Textures& textures_;
  Warnings& warnings_;
  MaterialSketch sketch_;
};

}  // namespace

const Texcoords& Materials::TexcoordsOf(Element material) {
  constexpr size_t kMostNames = 16;
  const auto [known, is_new] = texcoords_.try_emplace(material);
  Texcoords& names = known->second;
  if (!is_new) return names;
  Effect(document_, material).root.find_node([&](Element element) {
    document_.Spend(16);
    if (KindOf(element) == "texture") names.insert(Attribute(element, "texcoord"));
    return names.size() == kMostNames;
  });
  return names;
}

std::shared_ptr<const Material> Materials::Get(Element material, const Texcoords& on_second_set) {
  const auto [known, is_new] = materials_.try_emplace({material, on_second_set});
  if (!is_new) return known->second;
  const Effect effect(document_, material);
  if (!effect.root) {
    warnings_.Add(
        Document::Missing("missing_material", material, Attribute(effect.instance, "url")));
  } else if (!effect.shader) {
    warnings_.Add({"missing_material",
                   fmt::format("{} is left out: its effect has no common profile, and shader "
                               "programs are not run.",
                               Describe(material))});
  } else {
    MaterialSketch sketch =
        EffectReader(document_, effect, on_second_set, textures_, warnings_).Read();
    sketch.material.name = LabelOf(material);
    known->second =
        std::make_shared<const Material>(FinishMaterial(std::move(sketch), baker_, warnings_));
  }
  return known->second;
}

}  // namespace rasterd::dae
