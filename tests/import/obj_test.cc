#include <fmt/core.h>

#include "core/image/decode.h"
#include "core/import/memory_files.h"
#include "core/import/side_files.h"
#include "mesh_helpers.h"
#include "tests/support/shared_copy.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kCorners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
constexpr const char* kDressed =
    "mtllib a.mtl\nv 0 0 0\nv 1.0 0 0\nv 0 1 0\nvt 0 0.25\nvn 0 0 1\nusemtl m\nf 1/1/1 2/1/1 "
    "3/1/1\n";

Model Obj(const std::string& rest) { return ImportText(kCorners + rest); }

Model WithMtl(const std::string& statements, FileContents files = {}) {
  files["a.mtl"] = "newmtl m\n" + statements;
  return ImportText(kDressed, files);
}

Material MaterialOf(const std::string& statements, const FileContents& files = {}) {
  return *OnlyPart(WithMtl(statements, files)).material;
}

Buffer<Rgba8> PixelsOf(const Material& material, MapKind kind) {
  return DecodeImage(material.Map(kind).image->bytes.view).pixels;
}

TEST(Obj, NegativeIndicesCountBackFromTheirLine) {
  std::string relative;
  std::string absolute;
  // Long enough to be parsed in several pieces.
  for (int i = 0; i < 6000; ++i) {
    const std::string lists =
        fmt::format("v 0 0 {0}\nv 1 0 {0}\nv 0 1 {0}\nvt {0} 0\nvn {0} 0 1\n", i);
    relative += lists + "f -3/-1/-1 \\\r\n-2/-1/-1 \\\n-1/-1/-1\n";
    absolute += lists + fmt::format("f {1}/{0}/{0} {2}/{0}/{0} {3}/{0}/{0}\n", i + 1, 3 * i + 1,
                                    3 * i + 2, 3 * i + 3);
  }
  const Model model = ImportText(relative);
  EXPECT_EQ(OnlyPart(model).mesh->positions.size(), 18000);
  EXPECT_TRUE(DrawSame(model, ImportText(absolute)));
}

TEST(Obj, TextMayBeSavedInManyWays) {
  const Model clean = WithMtl("Kd 1 0 0\n");
  EXPECT_EQ(OnlyPart(clean).material->base_color, kPureRed);
  EXPECT_EQ(OnlyPart(clean).mesh->uvs[0][0], (Vec2f{0, 0.75F}));
  const std::string mtl = "newmtl m\nKd 1.0 0 0\n";
  for (const auto& [from, to] :
       std::map<std::string, std::string>{{"\n", "\r\n"},
                                          {"\n", "\r"},
                                          {" ", " \t"},
                                          {"0\n", "0 # note\n"},
                                          {"1.0", "1,0"},
                                          {" 2/", " \\\n2/"},
                                          {"mtllib", "\xEF\xBB\xBFmtllib"},
                                          {"newmtl", "\xEF\xBB\xBFnewmtl"}}) {
    const Model model =
        ImportText(ReplaceAll(kDressed, from, to), {{"a.mtl", ReplaceAll(mtl, from, to)}});
    EXPECT_TRUE(DrawSame(model, clean)) << to;
  }
}

TEST(Obj, ConcaveFaceKeepsItsNotchAndItsTextureCoordinates) {
  std::string file;
  for (const char* point : {"0 0", "3 0", "3 3", "2 3", "2 1", "1 1", "1 3", "0 3"}) {
    file += fmt::format("v {0} 0\nvt {0}\n", point);
  }
  const Model model = ImportText(file + "f 1/1 2/2 3/3 4/4 5/5 6/6 7/7 8/8\n");
  const Mesh& mesh = *OnlyPart(model).mesh;
  EXPECT_EQ(AreaOf(mesh), 7);
  ASSERT_EQ(mesh.positions.size(), 8);
  for (size_t i = 0; i < 8; ++i) {
    EXPECT_EQ(mesh.uvs[0][i], (Vec2f{mesh.positions[i].x, 1 - mesh.positions[i].y}));
  }
}

TEST(Obj, VerticesMayHaveColours) {
  for (const Model& model : {ImportText(ReplaceAll(kCorners, "\n", " 1 0 0\n") + "f 1 2 3"),
                             ImportText(ReplaceAll(kCorners, "\n", " 255 0 0\n") + "f 1 2 3"),
                             Obj("#MRGB ffff000000ff0000\n#MRGB ffff0000\nf 1 2 3")}) {
    EXPECT_THAT(OnlyPart(model).mesh->colors, ElementsAre(kPureRed, kPureRed, kPureRed));
    EXPECT_EQ(OnlyPart(model).material->base_color, kWhite);
  }
  EXPECT_TRUE(DrawSame(ImportText(ReplaceAll(kCorners, "\n", " 1\n") + "f 1 2 3"), Obj("f 1 2 3")));
}

TEST(Obj, LinesAndPointsArePartsOfTheirOwn) {
  const std::vector<Part> parts = AllParts(Obj("p 2\nl 1 2 3\nf 1 2 3\n"));
  ASSERT_EQ(parts.size(), 3);
  EXPECT_EQ(parts[1].mesh->topology, Topology::kLines);
  EXPECT_THAT(parts[1].mesh->indices, ElementsAre(0, 1, 1, 2));
  EXPECT_THAT(parts[2].mesh->positions, ElementsAre(Vec3f{1, 0, 0}));
  EXPECT_EQ(OnlyPart(Obj("")).mesh->topology, Topology::kPoints);
}

TEST(Obj, PartsComeInOrderOfFirstUseAndShareSmoothNormals) {
  const std::vector<Part> parts = AllParts(
      ImportText(std::string(kCorners) +
                     "v 1 1 0.1\nmtllib a.mtl b.mtl\nusemtl z\nf 1 2 3\nusemtl a\nf 3 2 4\n",
                 {{"a.mtl", "newmtl a"}, {"b.mtl", "newmtl z"}}));
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts[0].material->name, "z");
  EXPECT_EQ(parts[1].mesh->positions.size(), 3);
  EXPECT_EQ(parts[0].mesh->normals[2], parts[1].mesh->normals[0]);
}

TEST(Obj, FarMeshKeepsItsShape) {
  const Model model =
      ImportText("v 500000 5000000 100\nv 500000.1 5000000 100\nv 500000 5000000.1 100\nf 1 2 3");
  EXPECT_NEAR(AreaOf(*OnlyPart(model).mesh), 0.005, 1e-8);
  EXPECT_NEAR(WorldBounds(model).high.y, 5000000.1, 1e-7);
}

TEST(Obj, ErrorsNameTheFileAndTheLine) {
  const auto error = [](const char* rest) {
    return std::string(ImportError(kCorners + std::string(rest)).what());
  };
  EXPECT_THAT(error("f 1 2 9"), HasSubstr("upload: Line 4: There is no vertex 9: the file has 3"));
  EXPECT_THAT(error("f 1 2 0"), HasSubstr("no vertex 0"));
  EXPECT_THAT(error("f 1 2 -4"), HasSubstr("no vertex -4"));
  EXPECT_THAT(error("f 1 2 4294967297"), HasSubstr("no vertex 4294967297"));
  EXPECT_THAT(error("\nv 1 two 3"),
              HasSubstr("Line 5: A vertex needs three numbers, but it has \"two\""));
  EXPECT_THAT(error("surf 0 1 0 1 1 2 3"), HasSubstr("Free-form"));
}

TEST(Obj, BadAttributesAndShortFacesAreSkipped) {
  EXPECT_TRUE(DrawSame(Obj("f 1/1/1 2/2/2 3/3/3"), Obj("f 1 2 3")));
  EXPECT_THAT(WarningCodes(Obj("vt 0 0\nf 1/1 2/2 3/3\nf 1 2\n")),
              ElementsAre("skipped_faces", "bad_index"));
}

TEST(Obj, SlipsOfScriptsCostNoPicture) {
  EXPECT_TRUE(DrawSame(Obj("f 1.0 2.000 3."), Obj("f 1 2 3")));
  EXPECT_THAT(ImportError(kCorners + std::string("f 1.5 2 3")).what(), HasSubstr("A corner"));
  EXPECT_THAT(WarningCodes(Obj("vt None None\nf 1/1 2/1 3/1\n")), ElementsAre("bad_value"));
  EXPECT_EQ(MaterialOf("Kd 255 51 0").base_color, MaterialOf("Kd 1 0.2 0").base_color);
  EXPECT_EQ(MaterialOf("Kd 2 2 2").base_color, kWhite);
}

TEST(Obj, SurvivesDamage) {
  ExpectSurvivesDamage(std::string(kDressed) + "f -1 -2 -3 1 2\nl 1 2\n",
                       [](const std::string& damaged) {
                         return ImportText(damaged, {{"a.mtl", "newmtl m"}});
                       });
}

TEST(Mtl, WhatIsMissingIsNamed) {
  const Model no_library = ImportText(kDressed);
  ASSERT_THAT(WarningCodes(no_library), ElementsAre("missing_file"));
  EXPECT_THAT(no_library.warnings.List()[0].message, testing::MatchesRegex(".*a.mtl.*Upload it."));
  EXPECT_EQ(OnlyPart(no_library).material->base_color, Material().base_color);
  EXPECT_THAT(ImportText(kDressed, {{"a.mtl", "newmtl n"}}).warnings.List().at(0).message,
              HasSubstr("\"m\""));
  EXPECT_THAT(WarningCodes(WithMtl("map_Kd gone.png\nnewmtl unused\nmap_Kd other.png")),
              ElementsAre("missing_texture"));
}

TEST(Mtl, NamesMatchLooselyOnlyIfNoneMatchesExactly) {
  const auto color = [](const std::string& used) {
    const Model model =
        ImportText(ReplaceAll(kDressed, "usemtl m", "usemtl " + used),
                   {{"a.mtl", "newmtl Old_oak\nKd 1 0 0\nnewmtl old_oak\nKd 0 0 1"}});
    return OnlyPart(model).material->base_color;
  };
  EXPECT_EQ(color("old_oak"), kPureBlue);
  for (const char* used : {"Old_oak", "Old oak", "\"Old_oak\"", "Old_oak # the top"}) {
    EXPECT_EQ(color(used), kPureRed) << used;
  }
}

TEST(Mtl, NumberSignInANameStartsNoComment) {
  const Model model =
      ImportText(ReplaceAll(kDressed, "usemtl m", "usemtl m #2"), {{"a.mtl", "newmtl m #1"}});
  EXPECT_THAT(WarningCodes(model), ElementsAre("missing_material"));
}

TEST(Mtl, LibraryWithTheModelsNameStandsInOnlyFromBesideIt) {
  const std::string red = "newmtl m\nKd 1 0 0";
  for (const std::string& obj : {std::string(kDressed), ReplaceAll(kDressed, "mtllib", "#")}) {
    const Model model = ImportText(obj, {{"kit/Chair.MTL", red}}, "kit/chair.obj");
    EXPECT_EQ(OnlyPart(model).material->base_color, kPureRed);
    EXPECT_THAT(WarningCodes(model), ElementsAre("substituted_file"));
    EXPECT_EQ(
        OnlyPart(ImportText(obj, {{"other/chair.mtl", red}}, "kit/chair.obj")).material->base_color,
        Material().base_color);
  }
  const Model named =
      ImportText(kDressed, {{"a.mtl", "newmtl m\nKd 0 0 1"}, {"b.mtl", red}}, "b.obj");
  EXPECT_EQ(OnlyPart(named).material->base_color, kPureBlue);
}

TEST(Mtl, PathsMayHoldSpacesAndComeFromWindows) {
  const Model model =
      ImportText(ReplaceAll(kDressed, "a.mtl", "my model.mtl"),
                 {{"my model.mtl", "newmtl m\nmap_Kd Tex\\My Wood.PNG"}, {"tex/my wood.png", "x"}});
  EXPECT_EQ(OnlyPart(model).material->Map(MapKind::kBaseColor).image->name, "tex/my wood.png");
}

TEST(Mtl, MapOptionsAreNotTheFileName) {
  const FileContents files = {{"2 a.png", "x"}, {"n.png", ImageFile({{128, 128, 255, 255}})}};
  const TextureMap map =
      MaterialOf("map_Kd -s 2 2 1 -clamp on -o 0.5 0 0 2 a.png", files).Map(MapKind::kBaseColor);
  ASSERT_TRUE(map.image);
  EXPECT_THAT(map.uv_transform, ElementsAre(Vec3f{2, 0, 0.5F}, Vec3f{0, 2, -1}));
  EXPECT_EQ(map.sampler.wrap_u, Wrap::kClamp);
  for (const char* line : {"bump -bm 0.5 n.png", "bump n.png -bm 0.5"}) {
    const Material material = MaterialOf(line, files);
    EXPECT_EQ(AsText(material.Map(MapKind::kNormal).image->bytes.view), files.at("n.png"));
    EXPECT_EQ(material.normal_scale, 0.5F);
  }
}

TEST(Mtl, DissolveWinsOverTransparency) {
  for (const char* lines : {"d 1\nTr 0", "d 1\nTr 1", "Tr 1\nd 1", "Tr 1"}) {
    EXPECT_EQ(MaterialOf(lines).base_color.a, 1);
    EXPECT_EQ(MaterialOf(lines).alpha_mode, AlphaMode::kOpaque);
  }
  EXPECT_THAT(WarningCodes(WithMtl("Tr 1")), ElementsAre("invisible_material"));
  EXPECT_EQ(MaterialOf("Tr 0.25").base_color.a, 0.75F);
  EXPECT_EQ(MaterialOf("d -halo 0.5").alpha_mode, AlphaMode::kBlend);
}

TEST(Mtl, TextureIsNotDarkenedByAPlaceholderColour) {
  for (const std::string color : {"Kd 0 0 0\n", "Kd 0.6 0.6 0.6\n", ""}) {
    EXPECT_EQ(MaterialOf(color + "map_Kd a.png", {{"a.png", "x"}}).base_color, kWhite);
  }
  EXPECT_EQ(MaterialOf("Kd 1 0 0\nmap_Kd a.png", {{"a.png", "x"}}).base_color, kPureRed);
  EXPECT_EQ(MaterialOf("Kd 0 0 0\nmap_Kd gone.png").base_color, Material().base_color);
}

TEST(Mtl, ColoursAreSrgbUnlessBlenderWroteThem) {
  EXPECT_EQ(MaterialOf("Kd 0.5 0.5 0.5").base_color, ColorFromSrgb(0.5, 0.5, 0.5));
  const Model blender =
      ImportText(kDressed, {{"a.mtl", "# Blender 4.2\nnewmtl m\nKd 0.25 0 0\nNs 250"}});
  EXPECT_EQ(OnlyPart(blender).material->base_color.r, 0.25F);
  EXPECT_EQ(OnlyPart(blender).material->roughness, 0.5F);
}

TEST(Mtl, SeparateMapsArePacked) {
  const Material material =
      MaterialOf("map_Kd c.tga\nmap_d g.tga\nmap_Pr g.tga\nmap_Pm c.tga\nPc 0.5\nKe 1 0 0",
                 {{"c.tga", ImageFile({{1, 2, 3, 255}})},
                  {"g.tga", ImageFile({{0, 0, 0, 255}, {99, 99, 99, 255}})}});
  EXPECT_THAT(PixelsOf(material, MapKind::kBaseColor),
              ElementsAre(Rgba8{1, 2, 3, 0}, Rgba8{1, 2, 3, 99}));
  EXPECT_EQ(material.alpha_mode, AlphaMode::kBlend);
  EXPECT_EQ(PixelsOf(material, MapKind::kMetallicRoughness)[1], (Rgba8{255, 99, 3, 255}));
  EXPECT_THAT(
      (std::array{material.metallic, material.roughness, material.clearcoat, material.emissive.x}),
      ElementsAre(1, 1, 0.5F, 1));
}

TEST(Mtl, HeightMapBecomesNormalsThatLeanDownhill) {
  std::vector<Rgba8> step(256, {0, 0, 0, 255});
  std::fill(step.begin() + 128, step.end(), Rgba8{255, 255, 255, 255});
  const Buffer<Rgba8> normals =
      PixelsOf(MaterialOf("bump h.tga", {{"h.tga", ImageFile(step)}}), MapKind::kNormal);
  EXPECT_EQ(normals[10], (Rgba8{128, 128, 255, 255}));
  EXPECT_LT(normals[128].r, 100);
}

// The path found from "kit/model.obj", or "none".
std::string Lookup(std::string_view reference, const std::vector<std::string>& paths) {
  MemoryFiles files;
  for (const std::string& path : paths) files.Add(path, SharedCopyOf("x"));
  const ModelFile model = {"kit/model.obj", {}, files};
  Warnings warnings;
  return SideFiles(model, warnings).Find(reference).value_or(SideFile{"none"}).path;
}

TEST(SideFiles, ExactMatchBeatsLetterCaseWhichBeatsBaseName) {
  EXPECT_EQ(Lookup("t/A.png", {"kit/t/A.png", "kit/t/a.png", "kit/A.png"}), "kit/t/A.png");
  EXPECT_EQ(Lookup(".\\T\\A.png", {"kit/t/a.png", "kit/A.png"}), "kit/t/a.png");
  EXPECT_EQ(Lookup("../t/a.png", {"t/a.png", "kit/t/a.png"}), "t/a.png");
  EXPECT_EQ(Lookup("C:\\Users\\me\\A.png", {"kit/maps/a.png"}), "kit/maps/a.png");
  EXPECT_EQ(Lookup("/home/me/hi/a.png", {"kit/hi/a.png", "kit/lo/a.png"}), "kit/hi/a.png");
  EXPECT_EQ(Lookup("D:/a.png", {"kit/maps/a.png", "other/a.png"}), "kit/maps/a.png");
}

TEST(SideFiles, AmbiguousBaseNameIsMissing) {
  EXPECT_EQ(Lookup("a.png", {"kit/hi/a.png", "kit/lo/a.png"}), "none");
}

TEST(SideFiles, NamesMatchInAnyUnicodeFormAndCase) {
  EXPECT_EQ(Lookup("\u00E9.png", {"kit/e\u0301.png", "kit/e.png"}), "kit/e\u0301.png");
  EXPECT_EQ(Lookup("\u304B\u3099/\u00C9.png", {"kit/\u304C/\u00E9.png", "kit/x/\u00E9.png"}),
            "kit/\u304C/\u00E9.png");
}

// The image that is used, or "none".
std::string ImageFor(const std::string& reference, const std::vector<std::string>& paths) {
  FileContents files;
  for (const std::string& path : paths) files[path] = "x";
  const auto image = MaterialOf("map_Kd " + reference, files).Map(MapKind::kBaseColor).image;
  return image ? image->name : "none";
}

TEST(SideFiles, AbsentImageIsFoundByItsStem) {
  EXPECT_EQ(ImageFor("C:\\work\\Atlas.psd", {"maps/atlas.PNG"}), "maps/atlas.PNG");
  EXPECT_EQ(ImageFor("a.tga", {"a.png", "maps/a.tga"}), "maps/a.tga");
  EXPECT_EQ(ImageFor("a.psd", {"a.jpg", "a.png"}), "a.png");
  EXPECT_EQ(ImageFor("hi/a.psd", {"hi/a.jpg", "lo/a.png"}), "hi/a.jpg");
  EXPECT_EQ(ImageFor("a.001", {"a.png", "a.001.png"}), "a.001.png");
  EXPECT_EQ(ImageFor("a.psd", {"hi/a.png", "lo/a.png", "a.txt"}), "none");
  EXPECT_THAT(WarningCodes(WithMtl("map_Kd a.tga", {{"a.png", "x"}})),
              ElementsAre("substituted_file"));
  EXPECT_THAT(WarningCodes(WithMtl(
                  "map_Kd a.tga",
                  {{"a.png", "x"}, {"a.tga", "version https://git-lfs.github.com/spec/v1\n"}})),
              ElementsAre("lfs_pointer"));
}

TEST(SideFiles, OneFileIsOneImage) {
  const Material material = MaterialOf("map_Kd a.png\nmap_Ke ./A.PNG", {{"a.png", "x"}});
  ASSERT_TRUE(material.Map(MapKind::kBaseColor).image);
  EXPECT_EQ(material.Map(MapKind::kBaseColor).image, material.Map(MapKind::kEmissive).image);
}

TEST(Formats, AreKnownByNameInAnyLetterCase) {
  EXPECT_EQ(FormatOfName("a/Part.STL")->name, "stl");
  EXPECT_EQ(FormatOfName("part.mtl"), nullptr);
  EXPECT_EQ(SplitModelReference("no#1/Kit.ZIP#a#b.stl").member, "a#b.stl");
  EXPECT_EQ(SplitModelReference("part#2.stl").path, "part#2.stl");
}

TEST(Formats, WhatIsNoModelSaysWhy) {
  EXPECT_EQ(ImportError("").code, "empty_model");
  EXPECT_THAT(ImportError("<html>Not found</html>").what(), HasSubstr(".stl"));
  EXPECT_THAT(ImportError("version https://git-lfs.github.com/spec/v1\n").what(),
              HasSubstr("git lfs pull"));
}

}  // namespace
}  // namespace rasterd
