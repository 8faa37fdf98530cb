#include "dae_text.h"

namespace rasterd::dae_text {
namespace {

using testing::ElementsAre;

const std::string kTexture = R"(<texture texture="i" texcoord="uv"/>)";
const std::string kTextured = "<lambert><diffuse>" + kTexture + "</diffuse></lambert>";

std::string Image(const std::string& content = "<init_from>a b.tga</init_from>") {
  return R"(<library_images><image id="i">)" + content + "</image></library_images>";
}

Model ModelWith(const std::string& libraries) {
  return ImportText(File(libraries + Geometry(), Bound()),
                    {{"maps/a b.tga", ImageFile({{9, 9, 9, 255}})}});
}

Material MaterialWith(const std::string& libraries) {
  const Model model = ModelWith(libraries);
  EXPECT_THAT(WarningCodes(model), ElementsAre()) << libraries;
  return *OnlyPart(model).material;
}

std::string Plain(const std::string& color) {
  return "<lambert><diffuse><color>" + color + "</color></diffuse></lambert>";
}

std::string Transparent(const std::string& mode, const std::string& color, double factor) {
  return Effect(
      fmt::format("<phong><transparent {}><color>{}</color></transparent><transparency>"
                  "<float>{}</float></transparency></phong>",
                  mode.empty() ? "" : "opaque=\"" + mode + "\"", color, factor));
}

TEST(DaeMaterial, ColoursAreSrgbButInBlendersFiles) {
  EXPECT_NEAR(MaterialWith(Effect(Plain(" 0.5 0 0 0"))).base_color.r, 0.214, 1e-3);
  EXPECT_EQ(MaterialWith(Tool("Blender 3.4") + Effect(Plain("0.5 0 0 1"))).base_color.r, 0.5);
}

TEST(DaeMaterial, EachInstanceBindsItsOwn) {
  const std::vector<Part> parts = AllParts(ImportText(File(
      Effect(Plain("1 0 0")) + Effect(Plain("0 0 1"), "b") + Geometry(), Bound() + Bound("b"))));
  EXPECT_EQ(parts.at(0).material->base_color, kPureRed);
  EXPECT_EQ(parts.at(1).material->base_color, kPureBlue);
  EXPECT_EQ(parts[0].mesh, parts[1].mesh);
  EXPECT_THAT(WarningCodes(ModelWith("")), ElementsAre("missing_material"));
}

TEST(DaeMaterial, AMaterialSetsItsEffectsParameters) {
  const std::string effect = Effect(R"(<phong><diffuse><param ref="c"/></diffuse></phong>)", "m",
                                    R"(<newparam sid="c"><float4>1 0 0 1</float4></newparam>)");
  EXPECT_EQ(MaterialWith(effect).base_color, kPureRed);
  EXPECT_EQ(MaterialWith(ReplaceAll(effect, R"(url="#m"/>)", R"(url="#m"><setparam ref="c">
<float4>0 0 1 1</float4></setparam></instance_effect>)"))
                .base_color,
            kPureBlue);
}

TEST(DaeMaterial, ConstantIsUnlit) {
  const Material material =
      MaterialWith(Effect("<constant><emission><color>1 0 0 1</color></emission></constant>"));
  EXPECT_TRUE(material.unlit);
  EXPECT_EQ(material.base_color, kPureRed);
}

TEST(DaeMaterial, OpacityFollowsTheModeAndTheExporter) {
  const auto alpha = [](const std::string& text) { return MaterialWith(text).base_color.a; };
  EXPECT_FLOAT_EQ(alpha(Transparent("A_ONE", "1 1 1 0.5", 0.5)), 0.25);
  EXPECT_FLOAT_EQ(alpha(Transparent("A_ZERO", "1 1 1 0.5", 0.5)), 0.75);
  EXPECT_FLOAT_EQ(alpha(Transparent("RGB_ONE", "0.5 0.5 0.5 1", 0.5)), 0.25);
  EXPECT_FLOAT_EQ(alpha(Transparent("RGB_ZERO", "0.5 0.5 0.5 1", 0.5)), 0.75);
  EXPECT_EQ(alpha(Transparent("", "0 0 0 1", 0)), 1);
  const std::string modeless = Transparent("", "1 1 1 1", 0.25);
  EXPECT_FLOAT_EQ(alpha(modeless), 0.25);
  EXPECT_FLOAT_EQ(alpha(Tool("Google SketchUp 8.0") + modeless), 0.25);
  EXPECT_FLOAT_EQ(alpha(Tool("Google SketchUp 6.4") + modeless), 0.75);
  EXPECT_FLOAT_EQ(alpha(Tool("FBX COLLADA exporter") + modeless), 0.75);
  const Model invisible = ModelWith(Transparent("A_ONE", "1 1 1 1", 0));
  EXPECT_EQ(OnlyPart(invisible).material->base_color.a, 1);
  EXPECT_THAT(WarningCodes(invisible), ElementsAre("invisible_material"));
}

TEST(DaeMaterial, ATexturesAlphaBlendsOnlyIfTheFileSaysSo) {
  EXPECT_TRUE(MaterialWith(Image() + Effect(kTextured)).masked_if_cut_out);
  const std::string blended =
      ReplaceAll(kTextured, "</diffuse>", "</diffuse><transparent>" + kTexture + "</transparent>");
  EXPECT_EQ(MaterialWith(Image() + Effect(blended)).alpha_mode, AlphaMode::kBlend);
}

TEST(DaeMaterial, ImagesAreFoundByAnyUriOrEmbedded) {
  const auto image = [](const std::string& content) {
    const auto found =
        MaterialWith(Image(content) + Effect(kTextured)).Map(MapKind::kBaseColor).image;
    return found ? std::string(AsText(found->bytes.view)) : "";
  };
  for (const std::string uri : {"./maps/a%20b.tga", "file:///C:/maps/a%20b.tga", "file://a b.tga",
                                "file://C:\\maps\\a b.tga", "<ref>maps/a b.tga</ref>"}) {
    EXPECT_EQ(image("<init_from>" + uri + "</init_from>"), ImageFile({{9, 9, 9, 255}})) << uri;
  }
  EXPECT_EQ(image("<data>4a 6B\n4c</data>"), "JkL");
  EXPECT_EQ(image("<init_from><hex>4a6B</hex></init_from>"), "Jk");
  EXPECT_EQ(ImagesOf(ModelWith(Effect(ReplaceAll(kTextured, "\"i\"", "\"a b.tga\"")))).size(), 1);
  EXPECT_THAT(WarningCodes(ModelWith(Effect(kTextured))), ElementsAre("missing_texture"));
}

TEST(DaeMaterial, SamplersWrapAndPlaceTheirTextures) {
  const std::string shader = R"(<blinn><diffuse><texture texture="sampler"><extra><technique>
<repeatU>2</repeatU><repeatV>3</repeatV><offsetV>0.5</offsetV></technique></extra></texture>
</diffuse></blinn><extra><technique><bump bumptype="NORMALMAP">)" +
                             kTexture + "</bump></technique></extra>";
  for (const std::string link : {"<source>surface</source>", R"(<instance_image url="#i"/>)"}) {
    const Material material = MaterialWith(Image() + Effect(shader, "m",
                                                            R"(<newparam sid="surface">
<surface><init_from>i</init_from></surface></newparam><newparam sid="sampler"><sampler2D>)" +
                                                                link + R"(
<wrap_s>CLAMP</wrap_s><wrap_t>MIRROR</wrap_t></sampler2D></newparam>)"));
    const TextureMap& map = material.Map(MapKind::kBaseColor);
    EXPECT_EQ(map.image, material.Map(MapKind::kNormal).image);
    EXPECT_EQ(map.sampler, (Sampler{Wrap::kClamp, Wrap::kMirror}));
    EXPECT_THAT(map.uv_transform, ElementsAre(Vec3f{2, 0, 0}, Vec3f{0, 3, -2.5}));
  }
}

TEST(DaeMaterial, ATextureTakesTheSetThatIsBoundToIt) {
  std::string sources;
  std::string inputs;
  for (const int set : {1, 2, 3}) {
    sources += Source(std::to_string(set), fmt::format("{} 0.25", set), 2);
    inputs += Input("TEXCOORD", std::to_string(set), 1, set);
  }
  const std::string libraries =
      Image("<data>00</data>") + Effect(kTextured) +
      Geometry(sources + Primitive("triangles", inputs + "<p>0 0 1 0 2 0</p>"));
  for (const float set : {1.0F, 2.0F, 3.0F}) {
    const Model model = ImportText(File(
        libraries,
        Bound("m", fmt::format(R"(<bind_vertex_input semantic="uv" input_set="{:g}"/>)", set))));
    const Part& part = OnlyPart(model);
    EXPECT_EQ(part.mesh->uvs[part.material->Map(MapKind::kBaseColor).uv_set].at(0),
              (Vec2f{set, 0.75}));
  }
}

TEST(DaeMaterial, TexturedFacesAreDrawnBeforeTheirPlainDoubles) {
  const std::vector<Part> parts = AllParts(ImportText(
      File(Image("<data>00</data>") + Effect(Plain("1 0 0")) + Effect(kTextured, "t") + Geometry(),
           Bound() + Bound("t"))));
  EXPECT_NE(parts.at(0).material->Map(MapKind::kBaseColor).image, nullptr);
  EXPECT_EQ(parts.at(1).material->Map(MapKind::kBaseColor).image, nullptr);
}

}  // namespace
}  // namespace rasterd::dae_text
