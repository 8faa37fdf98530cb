#include "core/image/decode.h"
#include "scenes.h"

namespace rasterd {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

using Textures = std::map<std::string, std::string>;  // the file on each property

const FileContents& Images() {
  static const FileContents kImages = {
      {"red.png", ImageFile({{255, 0, 0, 255}, {255, 0, 0, 255}})},
      {"grey.png", ImageFile({{0, 0, 0, 255}, {102, 102, 102, 255}})},
      {"stamp.png", ImageFile({{0, 0, 255, 0}, {0, 0, 255, 255}})}};
  return kImages;
}

std::vector<Rgba8> Texels(const TextureMap& map) {
  if (!map.image) return {};
  const Image<Rgba8> image = DecodeImage(map.image->bytes.view);
  return {image.pixels.begin(), image.pixels.end()};
}

Material MaterialOf(const std::string& properties, const Textures& textures = {},
                    const std::string& header = "") {
  FbxScene scene;
  scene.header = header;
  const int node = scene.Node();
  scene.Triangle(node);
  const int material = scene.Material(node, properties);
  for (const auto& [property, file] : textures) scene.Link(scene.Texture(file), material, property);
  const Model model = scene.Import(Images());
  EXPECT_THAT(WarningCodes(model), IsEmpty());
  return *OnlyPart(model).material;
}

std::string ColorTextureOf(const std::string& properties, const std::string& property) {
  const auto image = MaterialOf(properties, {{property, "red.png"}}).Map(MapKind::kBaseColor).image;
  return image ? image->name : "";
}

std::string UvSet(std::string_view name, std::string_view uv) {
  return "LayerElementUV: 0 {\nName: \"" + std::string(name) +
         "\"\nMappingInformationType: \"AllSame\"\n" + FbxArray("UV", uv) + "}\n";
}

TEST(FbxMaterial, PhongIsInSrgbAndBlendersIsLinear) {
  const std::string phong =
      FbxProperty("DiffuseColor", "1,0,0") + FbxProperty("DiffuseFactor", "0.5") +
      FbxProperty("TransparentColor", "0.5,0.5,0.5") + FbxProperty("TransparencyFactor", "0.5") +
      FbxProperty("ShininessExponent", "30") + FbxProperty("ReflectionFactor", "1");
  const Material maya = MaterialOf(phong);
  EXPECT_NEAR(maya.base_color.r, 0.214, 1e-3);
  EXPECT_EQ(maya.base_color.a, 0.75F);
  EXPECT_EQ(maya.alpha_mode, AlphaMode::kBlend);
  EXPECT_EQ(maya.roughness, 0.5F);
  EXPECT_EQ(maya.metallic, 0);
  const Material blender = MaterialOf(phong, {}, "Creator: \"Blender (stable FBX IO)\"\n");
  EXPECT_EQ(blender.base_color, (Color{0.5, 0, 0, 0.5}));
  EXPECT_NEAR(blender.roughness, 0.4523, 1e-3);
  EXPECT_EQ(blender.metallic, 1);
}

TEST(FbxMaterial, AnOpacityMapBecomesTheColoursAlpha) {
  const Material leaf =
      MaterialOf("", {{"DiffuseColor", "red.png"}, {"TransparentColor", "grey.png"}});
  EXPECT_EQ(leaf.alpha_mode, AlphaMode::kBlend);
  EXPECT_THAT(Texels(leaf.Map(MapKind::kBaseColor)),
              ElementsAre(Rgba8{255, 0, 0, 0}, Rgba8{255, 0, 0, 102}));
  EXPECT_TRUE(MaterialOf("", {{"DiffuseColor", "stamp.png"}}).masked_if_cut_out);
}

TEST(FbxMaterial, EachProgramsColourMapIsFoundUnlessItIsOff) {
  for (const char* property :
       {"Maya|TEX_color_map", "Maya|baseColor", "3dsMax|Parameters|base_color_map",
        "3dsMax|main|base_color_map", "3dsMax|maps|texmap_diffuse", "3dsMax|main|baseColorMap"}) {
    EXPECT_EQ(ColorTextureOf("", property), "red.png") << property;
  }
  EXPECT_EQ(ColorTextureOf(FbxProperty("Maya|baseColor", "1,1,1"), "DiffuseColor"), "red.png");
  EXPECT_EQ(ColorTextureOf(FbxProperty("Maya|use_color_map", "0"), "Maya|TEX_color_map"), "");
  EXPECT_EQ(ColorTextureOf(FbxProperty("3dsMax|Parameters|base_color_map_on", "0"),
                           "3dsMax|Parameters|base_color_map"),
            "");
}

TEST(FbxMaterial, PhysicalShadersKeepTheirValues) {
  const Material standard =
      MaterialOf(FbxProperty("DiffuseColor", "0,0,0") + FbxProperty("Maya|baseColor", "1,0.5,0") +
                 FbxProperty("Maya|base", "0.5") + FbxProperty("Maya|metalness", "1") +
                 FbxProperty("Maya|specularRoughness", "0.25") + FbxProperty("Maya|coat", "0.75") +
                 FbxProperty("Maya|emissionColor", "1,1,1") + FbxProperty("Maya|emission", "0"));
  EXPECT_EQ(standard.base_color, (Color{0.5, 0.25, 0, 1}));
  EXPECT_EQ(standard.metallic, 1);
  EXPECT_EQ(standard.roughness, 0.25F);
  EXPECT_EQ(standard.clearcoat, 0.75F);
  EXPECT_EQ(standard.emissive, (Vec3f{0, 0, 0}));

  const Material open = MaterialOf(
      FbxProperty("Maya|baseColor", "0,0,0") + FbxProperty("Maya|transmissionWeight", "1") +
      FbxProperty("Maya|transmissionColor", "0,0,1") + FbxProperty("Maya|emissionColor", "1,0,0") +
      FbxProperty("Maya|emissionLuminance", "500"));
  EXPECT_EQ(open.transmission, 1);
  EXPECT_EQ(open.base_color, kPureBlue);
  EXPECT_EQ(open.emissive, (Vec3f{0.5, 0, 0}));

  const std::string vray = FbxProperty("3dsMax|basic|diffuse", "1,0,0") +
                           FbxProperty("3dsMax|basic|reflection_glossiness", "0.75");
  EXPECT_EQ(MaterialOf(vray).roughness, 0.25F);
  EXPECT_EQ(MaterialOf(vray + FbxProperty("3dsMax|BRDF|brdf_useRoughness", "1")).roughness, 0.75F);
  const Material glossy =
      MaterialOf(vray, {{"3dsMax|maps|texmap_reflectionGlossiness", "grey.png"}});
  EXPECT_EQ(Texels(glossy.Map(MapKind::kMetallicRoughness)).at(1).g, 153);
}

TEST(FbxMaterial, EachInstanceHasItsOwnByPolygon) {
  FbxScene scene;
  const int first = scene.Node();
  const int second = scene.Node();
  scene.Link(
      scene.Triangle(first, "LayerElementMaterial: 0 {\n" + FbxArray("Materials", "1") + "}\n"),
      second);
  scene.Link(scene.Material(first, FbxProperty("DiffuseColor", "1,0,0")), second);
  scene.Material(first, FbxProperty("DiffuseColor", "0,0,1"));
  const std::vector<Part> parts = AllParts(scene.Import());
  EXPECT_EQ(parts.at(0).material->base_color, kPureBlue);
  EXPECT_EQ(parts.at(1).material->base_color, kPureRed);
}

TEST(FbxMaterial, VertexColoursReplaceAGreyAndUnpaintedOnesAreDropped) {
  const auto part = [](const char* painted, const char* color) {
    FbxScene scene;
    const int node = scene.Node();
    scene.Triangle(node, "LayerElementColor: 0 {\nMappingInformationType: \"AllSame\"\n" +
                             FbxArray("Colors", painted) + "}\n");
    scene.Material(node, FbxProperty("DiffuseColor", color));
    return OnlyPart(scene.Import());
  };
  EXPECT_EQ(part("0,0,1,1", "0.5,0.5,0.5").material->base_color, kWhite);
  EXPECT_EQ(part("0,0,1,1", "0.5,0.5,0.5").mesh->colors.at(0), kPureBlue);
  EXPECT_EQ(part("1,1,1,1", "1,0,0").material->base_color, kPureRed);
  EXPECT_THAT(part("0,0,0,1", "1,0,0").mesh->colors, IsEmpty());
}

TEST(FbxMaterial, VertexColoursAreSrgbInBlendersFilesToo) {
  for (const char* header : {"", "Creator: \"Blender (stable FBX IO)\"\n"}) {
    FbxScene scene;
    scene.header = header;
    scene.Triangle(scene.Node(), "LayerElementColor: 0 {\nMappingInformationType: \"AllSame\"\n" +
                                     FbxArray("Colors", "0.6,0,0,1") + "}\n");
    EXPECT_NEAR(OnlyPart(scene.Import()).mesh->colors.at(0).r, 0.3185, 1e-3) << header;
  }
}

TEST(FbxMaterial, AColourTextureIsFoundOrNamed) {
  for (const char* property : {"Maya|DiffuseTexture", "Maya|diffuse_color", "DiffuseFactor"}) {
    EXPECT_EQ(ColorTextureOf("", property), "red.png") << property;
  }
  FbxScene scene;
  const int node = scene.Node();
  scene.Triangle(node, UvSet("first", "0,0"));
  scene.Link(scene.Texture("red.png"), scene.Material(node, ""), "Maya|paint");
  EXPECT_THAT(WarningCodes(scene.Import(Images())), ElementsAre("skipped_map"));
}

TEST(FbxMaterial, AnAnimatedColourIsNamed) {
  const auto warnings = [](const char* values) {
    FbxScene scene;
    const int node = scene.Node();
    scene.Triangle(node);
    scene.Animate(scene.Material(node, ""), "DiffuseColor", "X", {0, 1}, values);
    return WarningCodes(scene.Import());
  };
  EXPECT_THAT(warnings("0,1"), ElementsAre("skipped_animation"));
  EXPECT_THAT(warnings("1,1"), IsEmpty());
}

TEST(FbxTexture, BlenderWritesTheInverseOfItsScale) {
  FbxScene scene;
  scene.header = "Creator: \"Blender (stable FBX IO)\"\n";
  const int node = scene.Node();
  scene.Triangle(node, UvSet("first", "0,0"));
  const int texture = scene.Texture("red.png", FbxProperty("Scaling", "0.25,1,1"));
  scene.Link(texture, scene.Material(node, ""), "DiffuseColor");
  const Part part = OnlyPart(scene.Import(Images()));
  EXPECT_EQ(part.material->Map(MapKind::kBaseColor).uv_transform[0].x, 4);
}

TEST(FbxTexture, UsesTheUvSetThatItNamesAndItsTransform) {
  FbxScene scene;
  const int node = scene.Node();
  scene.Triangle(node, UvSet("first", "0,0") + UvSet("lightmap", "1,0") + UvSet("third", "2,0"));
  const int texture = scene.Texture(
      "red.png", FbxProperty("UVSet", "\"third\"") + FbxProperty("Scaling", "2,3,1") +
                     FbxProperty("Translation", "0.5,0.25,0") + FbxProperty("WrapModeV", "1"));
  scene.Link(texture, scene.Material(node, ""), "DiffuseColor");
  const Part part = OnlyPart(scene.Import(Images()));
  const TextureMap& map = part.material->Map(MapKind::kBaseColor);
  EXPECT_EQ(part.mesh->uvs.at(map.uv_set).at(0), (Vec2f{2, 1}));
  EXPECT_THAT(map.uv_transform, ElementsAre(Vec3f{2, 0, 0.5}, Vec3f{0, 3, 1 - 3 - 0.25}));
  EXPECT_EQ(map.sampler, (Sampler{Wrap::kRepeat, Wrap::kClamp}));
}

TEST(FbxTexture, EmbeddedOnesAreToldApartByTheirWholePaths) {
  FbxScene scene;
  for (const auto& [path, content] : std::vector<std::pair<std::string, std::string>>{
           {"body\\skin.png", "Content: ,\n\"Ym8=\",\n\"ZHk=\"\n"},
           {"head\\skin.png", "Content: ,\n\"aGVhZA==\"\n"},
           {"head\\skin.png", ""}}) {
    const int node = scene.Node();
    scene.Triangle(node);
    const int texture = scene.Link(scene.Texture(path), scene.Material(node, ""), "DiffuseColor");
    scene.Link(scene.Add("Video", "Clip", "Filename: \"C:\\" + path + "\"\n" + content), texture);
  }
  for (const std::string& file : {scene.Text(), BinaryFbx(scene.Text(), 7500)}) {
    std::vector<std::string> contents;
    for (const Part& part : AllParts(ImportText(file, {{"skin.png", "on disk"}}))) {
      contents.emplace_back(AsText(part.material->Map(MapKind::kBaseColor).image->bytes.view));
    }
    EXPECT_THAT(contents, ElementsAre("body", "head", "head"));
  }
}

TEST(FbxTexture, LayersAreBakedIntoOne) {
  const auto layered = [](const char* top, const std::string& records,
                          const std::string& properties = "") {
    FbxScene scene;
    const int node = scene.Node();
    scene.Triangle(node);
    const int layers = scene.Add("LayeredTexture", "", records);
    scene.Link(layers, scene.Material(node, ""), "DiffuseColor");
    // The lower one lies inside a colour correction.
    scene.Link(scene.Texture("red.png"), scene.Link(scene.Texture(""), layers), "3dsMax|map");
    scene.Link(scene.Texture(top, properties), layers);
    return scene.Import(Images());
  };
  const auto texels = [](const Model& model) {
    return Texels(OnlyPart(model).material->Map(MapKind::kBaseColor));
  };
  EXPECT_THAT(texels(layered("stamp.png", "BlendModes: 5,4\nAlphas: 1,0.4\n")),
              ElementsAre(Rgba8{255, 0, 0, 255}, Rgba8{153, 0, 102, 255}));
  EXPECT_THAT(texels(layered("grey.png", "BlendModes: 5,2\n")),
              ElementsAre(Rgba8{0, 0, 0, 255}, Rgba8{102, 0, 0, 255}));
  const Model tiled = layered("grey.png", "", FbxProperty("Scaling", "4,4,1"));
  EXPECT_THAT(texels(tiled), ElementsAre(Rgba8{255, 0, 0, 255}, Rgba8{255, 0, 0, 255}));
  EXPECT_THAT(WarningCodes(tiled), ElementsAre("skipped_map"));
}

}  // namespace
}  // namespace rasterd
