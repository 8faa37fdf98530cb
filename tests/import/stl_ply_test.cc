#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mesh_helpers.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct StlStyle {
  std::string header;
  float normal = 0;
  std::vector<uint16_t> attributes = {0};  // in turn
};

std::string BinaryStl(const std::vector<Triangle>& triangles, const StlStyle& style = {}) {
  std::string file = style.header;
  file.resize(80, ' ');
  file += BytesOf(static_cast<uint32_t>(triangles.size()));
  for (size_t i = 0; i < triangles.size(); ++i) {
    file += BytesOf(Vec3f{1, 1, 1} * style.normal) + BytesOf(triangles[i]) +
            BytesOf(style.attributes[i % style.attributes.size()]);
  }
  return file;
}

std::string TextStl(const std::vector<Triangle>& triangles) {
  std::string file = "solid part\n";
  for (const Triangle& triangle : triangles) {
    file += " facet normal 0 0 0\n  outer loop\n";
    for (const Vec3f p : triangle) file += fmt::format("   vertex {:.6f} {} {}\n", p.x, p.y, p.z);
    file += "  endloop\n endfacet\n";
  }
  return file + "endsolid part\n";
}

Model Cube() { return ImportText(BinaryStl(CubeTriangles())); }

Color CornerColor(const Model& model, size_t corner) {
  const Mesh& mesh = *OnlyPart(model).mesh;
  return mesh.colors.at(mesh.indices.at(corner));
}

TEST(Stl, IsRecognisedByContentAndStandsOnZ) {
  const Model model = ImportText(BinaryStl(CubeTriangles(), {"solid part"}), {}, "misnamed.obj");
  EXPECT_EQ(model.format, "stl");
  EXPECT_EQ(model.up, (Vec3{0, 0, 1}));
  EXPECT_EQ(CountTriangles(model), 12);
  EXPECT_EQ(AreaOf(*OnlyPart(model).mesh), 6);
  EXPECT_THAT(WarningCodes(model), ElementsAre());
}

TEST(Stl, WordsOfTheTextFormDoNotMakeAFileText) {
  const Triangle triangle = {{{0.1F, 0.1F, 0.1F}, {0.7F, 0.1F, 0.1F}, {0.1F, 0.7F, 0.1F}}};
  EXPECT_EQ(CountTriangles(ImportText(BinaryStl({triangle}, {"solid part", 0.1F, {0x2020}}))), 1);
  EXPECT_EQ(ImportText("# no facet normals\nv 0 0 0\n").format, "obj");
}

TEST(Stl, CountThatDisagreesWithTheSizeWarns) {
  const std::string file = BinaryStl(CubeTriangles(), {"solid part"});
  const auto with_count = [&](uint32_t count) {
    return std::string(file).replace(80, 4, BytesOf(count));
  };
  for (const std::string& odd : {file + std::string(92, 'x'), file + std::string(100, '\0'),
                                 with_count(0), with_count(5), with_count(UINT32_MAX)}) {
    const Model model = ImportText(odd);
    EXPECT_TRUE(DrawSame(model, Cube()));
    EXPECT_THAT(WarningCodes(model), ElementsAre("size_mismatch"));
  }
}

TEST(Stl, TruncationIsReported) {
  EXPECT_THAT(ImportError(BinaryStl(CubeTriangles()).substr(0, 400)).what(),
              HasSubstr("truncated: it ends within facet 7 of 12"));
  const std::string text = TextStl(CubeTriangles());
  EXPECT_THAT(ImportError(text.substr(0, text.rfind("vertex"))).what(), HasSubstr("truncated"));
}

TEST(Stl, FacetNormalsAreIgnored) {
  EXPECT_TRUE(DrawSame(ImportText(BinaryStl(CubeTriangles(), {.normal = NAN})), Cube()));
  for (const char* normal : {"normal nan nan nan", "normal -1.#IND00 1.#QNAN 0", "normal"}) {
    EXPECT_TRUE(
        DrawSame(ImportText(ReplaceAll(TextStl(CubeTriangles()), "normal 0 0 0", normal)), Cube()));
  }
}

TEST(Stl, TextMayBeSpelledInManyWays) {
  const std::string text = TextStl(CubeTriangles());
  std::string upper = text;
  std::ranges::transform(text, upper.begin(), toupper);
  for (const std::string& variant :
       {text, upper, "\n  " + text, "\xEF\xBB\xBF" + text, ReplaceAll(text, " part", ""),
        ReplaceAll(text, "endsolid", "end solid"), ReplaceAll(text, "part", "vertex holder"),
        ReplaceAll(text, "\n", "\r\n"), ReplaceAll(text, "\n", "\r"), ReplaceAll(text, "\n", " "),
        ReplaceAll(text, ".", ","), ReplaceAll(text, "vertex ", "vertex\t+")}) {
    EXPECT_TRUE(DrawSame(ImportText(variant), Cube())) << variant;
  }
}

TEST(Stl, EverySolidIsRead) {
  const Model model = ImportText(TextStl(CubeTriangles()) + TextStl(CubeTriangles({3, 0, 0})));
  EXPECT_EQ(CountTriangles(model), 24);
  EXPECT_EQ(WorldBounds(model).high, (Vec3{4, 1, 1}));
}

TEST(Stl, LooseTrianglesAreFlatWithoutNormals) {
  const Model model = ImportText(BinaryStl({CubeTriangles()[0], CubeTriangles({5, 0, 0})[0]}));
  EXPECT_EQ(CountTriangles(model), 2);
  EXPECT_TRUE(OnlyPart(model).mesh->normals.empty());
}

TEST(Stl, ManyVoxelsAreFlatWithoutSplitVertices) {
  std::vector<Triangle> voxels;
  for (int i = 0; i < 3000; ++i) {
    for (const Triangle& triangle : CubeTriangles(Narrow({2.0 * i, 0, 0})))
      voxels.push_back(triangle);
  }
  const Part part = OnlyPart(ImportText(BinaryStl(voxels)));
  EXPECT_EQ(part.mesh->positions.size(), 8 * 3000);
  EXPECT_EQ(AreaOf(*part.mesh), 6 * 3000);
  EXPECT_TRUE(part.mesh->normals.empty());
}

TEST(Stl, LargeTextEqualsBinary) {
  EXPECT_TRUE(
      DrawSame(ImportText(TextStl(SteppedSheet(50))), ImportText(BinaryStl(SteppedSheet(50)))));
}

TEST(Stl, FacetColoursFollowEitherConvention) {
  const std::string blue_header("COLOR=\0\0\xFF\xFF", 10);
  for (const StlStyle& style :
       {StlStyle{blue_header, 0, {0x001F, 0x8000}}, StlStyle{"", 0, {0xFC00, 0x801F}}}) {
    const Model model = ImportText(BinaryStl(CubeTriangles(), style));
    EXPECT_EQ(CornerColor(model, 0), kPureRed);
    EXPECT_EQ(CornerColor(model, 3), kPureBlue);
    EXPECT_EQ(OnlyPart(model).material->base_color, kWhite);
  }
  EXPECT_EQ(OnlyPart(ImportText(BinaryStl(CubeTriangles(), {blue_header}))).material->base_color,
            kPureBlue);
  EXPECT_EQ(OnlyPart(Cube()).material->base_color, Material().base_color);
}

TEST(Stl, OneBlackOrWhiteOnEveryFacetIsNoColour) {
  const std::string black_header("COLOR=\0\0\0\xFF", 10);
  for (const std::string& header :
       {std::string(), black_header, std::string("COLOR=\xFF\xFF\xFF")}) {
    for (const uint16_t attribute : {0x0000, 0x7FFF, 0x8000, 0xFFFF}) {
      EXPECT_TRUE(
          DrawSame(ImportText(BinaryStl(CubeTriangles(), {header, 0, {attribute}})), Cube()));
    }
  }
  const auto with = [](std::vector<uint16_t> attributes) {
    return ImportText(BinaryStl(CubeTriangles(), {.attributes = std::move(attributes)}));
  };
  EXPECT_EQ(OnlyPart(with({0xFC00})).material->base_color, kPureRed);
  EXPECT_EQ(CornerColor(with({0x8000, 0xFFFF}), 0), (Color{0, 0, 0, 1}));
}

TEST(Stl, BinaryTitleMayBeInUtf16) {
  EXPECT_TRUE(DrawSame(ImportText(BinaryStl(CubeTriangles(), {"\xFF\xFE"})), Cube()));
}

TEST(Stl, HarmlessDefectsCostAWarning) {
  const std::string binary = BinaryStl(CubeTriangles());
  const std::string stump = "facet normal 0 0 0 outer loop vertex 0 0 0 endloop endfacet\nendsolid";
  for (const auto& [file, code] :
       {std::pair{binary.substr(0, binary.size() - 2), "size_mismatch"},
        {ReplaceAll(TextStl(CubeTriangles()), "endsolid", stump), "skipped_faces"}}) {
    const Model model = ImportText(file);
    EXPECT_TRUE(DrawSame(model, Cube()));
    EXPECT_THAT(WarningCodes(model), ElementsAre(code));
  }
}

TEST(Stl, SurvivesDamage) {
  for (const std::string& file : {TextStl(CubeTriangles()), BinaryStl(CubeTriangles())}) {
    ExpectSurvivesDamage(
        file, [](const std::string& damaged) { return ImportText(damaged, {}, "a.stl"); });
  }
}

constexpr std::string_view kXyz = "property float x\nproperty float y\nproperty float z\n";
constexpr std::string_view kRgb = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
constexpr std::string_view kList = "property list uchar int vertex_indices\n";

std::string Ply(std::string_view format, std::string_view declarations, std::string_view body) {
  return fmt::format("ply\nformat {} 1.0\n{}end_header\n{}", format, declarations, body);
}

// Four corners of a unit square, and then `elements`.
std::string SquarePly(std::string_view elements, std::string_view body) {
  return Ply("ascii", fmt::format("element vertex 4\n{}{}", kXyz, elements),
             fmt::format("0 0 0\n1 0 0\n1 1 0\n0 1 0\n{}", body));
}

std::string OrangeTriangle() {
  return Ply("ascii", fmt::format("element vertex 3\n{}{}element face 1\n{}", kXyz, kRgb, kList),
             "0 0 0 255 51 0\n1 0 0 255 51 0\n0 1 0 255 51 0\n3 0 1 2\n");
}

std::string BinaryOrangeTriangle(bool big_endian, std::string_view line_end) {
  const auto bytes = [&](auto value) {
    std::string text = BytesOf(value);
    if (big_endian) std::ranges::reverse(text);
    return text;
  };
  std::string file = ReplaceAll(
      Ply(big_endian ? "binary_big_endian" : "binary_little_endian",
          "element vertex 3\nproperty uint8 red\nproperty double z\nproperty float32 x\n"
          "property short y\nproperty uchar green\nproperty uchar blue\nproperty int flags\n"
          "element other 2\nproperty list uchar short things\n"
          "element face 1\nproperty list ushort uint vertex_index\n",
          ""),
      "\n", line_end);
  for (const Vec2f p : {Vec2f{0, 0}, Vec2f{1, 0}, Vec2f{0, 1}}) {
    file += "\xFF" + bytes(0.0) + bytes(p.x) + bytes(static_cast<int16_t>(p.y)) + "\x33" + '\0' +
            bytes(10);
  }
  return file + "\1ab\2abcd" + bytes(uint16_t{3}) + bytes(0) + bytes(1) + bytes(2);
}

TEST(Ply, BinaryOfAnyLayoutEqualsText) {
  const Model text = ImportText(OrangeTriangle());
  EXPECT_EQ(CornerColor(text, 0), ColorFromSrgb({255, 51, 0, 255}));
  for (const std::string& file :
       {BinaryOrangeTriangle(false, "\n"), BinaryOrangeTriangle(true, "\n"),
        BinaryOrangeTriangle(false, "\r\n"), ReplaceAll(OrangeTriangle(), "\n", "\r\n\r\n"),
        ReplaceAll(OrangeTriangle(), "\n", "\r")}) {
    EXPECT_TRUE(DrawSame(ImportText(file), text));
  }
}

TEST(Ply, FloatColoursRunToOneOr255) {
  const std::string floats = ReplaceAll(OrangeTriangle(), "property uchar", "property float");
  EXPECT_TRUE(DrawSame(ImportText(floats), ImportText(OrangeTriangle())));
  EXPECT_TRUE(
      DrawSame(ImportText(ReplaceAll(floats, "255 51", "1 0.2")), ImportText(OrangeTriangle())));
}

TEST(Ply, OneOddFaceAmongManyTrianglesIsReadOrNamed) {
  constexpr int kFaces = 40000;
  const auto with_last = [&](bool text, const std::vector<int>& last) {
    std::string body =
        text ? "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
             : BytesOf(std::array<Vec3f, 4>{{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}});
    for (int face = 1; face <= kFaces; ++face) {
      const std::vector<int> corners = face < kFaces ? std::vector{0, 1, 2} : last;
      body += text ? std::to_string(corners.size()) : BytesOf(static_cast<uint8_t>(corners.size()));
      for (const int corner : corners) body += text ? fmt::format(" {}", corner) : BytesOf(corner);
      if (text) body += "\n";
    }
    return Ply(text ? "ascii" : "binary_little_endian",
               fmt::format("element vertex 4\n{}element face {}\n{}", kXyz, kFaces, kList), body);
  };
  for (const bool text : {false, true}) {
    const std::string plain = with_last(text, {0, 2, 3});
    EXPECT_EQ(AreaOf(*OnlyPart(ImportText(plain)).mesh), 20000);
    EXPECT_EQ(AreaOf(*OnlyPart(ImportText(with_last(text, {0, 1, 2, 3}))).mesh), 20000.5);
    EXPECT_THAT(ImportError(with_last(text, {0, 1, 4})).what(), HasSubstr("39999 uses vertex 4"));
    EXPECT_THAT(ImportError(with_last(text, {0, -1, 2})).what(), HasSubstr("uses vertex -1"));
    EXPECT_THAT(ImportError(plain.substr(0, plain.size() - 8)).what(), HasSubstr("truncated"));
  }
}

TEST(Ply, MixedPolygonsAcrossManyBlocksAreAllRead) {
  constexpr int kFaces = 5000;
  std::string body = BytesOf(std::array<Vec3f, 4>{{{0, 0, 0}, {2, 1, 0}, {4, 0, 0}, {2, 3, 0}}});
  for (int i = 0; i < kFaces; ++i) {
    body +=
        i % 5 == 0 ? "\4" + BytesOf(std::array{0, 1, 2, 3}) : "\3" + BytesOf(std::array{0, 1, 3});
  }
  const Model model = ImportText(
      Ply("binary_little_endian",
          fmt::format("element vertex 4\n{}element face {}\n{}", kXyz, kFaces, kList), body));
  EXPECT_EQ(AreaOf(*OnlyPart(model).mesh), 4 * 1000 + 2 * 4000);
}

std::string Cloud(int side, std::string_view faces) {
  std::string body;
  for (int i = 0; i < side * side; ++i)
    body += fmt::format("{} {} 0 255 0 0\n", i % side, i / side);
  return Ply("ascii", fmt::format("element vertex {}\n{}{}{}", side * side, kXyz, kRgb, faces),
             body);
}

TEST(Ply, VerticesWithoutFacesAreColouredPoints) {
  for (const std::string& faces : {std::string(), fmt::format("element face 0\n{}", kList)}) {
    const Model model = ImportText(Cloud(3, faces));
    const Mesh& mesh = *OnlyPart(model).mesh;
    EXPECT_EQ(mesh.topology, Topology::kPoints);
    EXPECT_EQ(mesh.indices.size(), 9);
    EXPECT_EQ(CornerColor(model, 8), kPureRed);
    EXPECT_THAT(mesh.point_size, testing::AllOf(testing::Gt(0.02), testing::Lt(0.5)));
  }
}

TEST(Ply, PointsOfADenseCloudCloseItsGaps) {
  EXPECT_THAT(OnlyPart(ImportText(Cloud(200, ""))).mesh->point_size,
              testing::AllOf(testing::Gt(1.2), testing::Lt(2.5)));
}

TEST(Ply, BareCloudGetsNormalsAcrossItsSurface) {
  std::string body;
  for (int i = 0; i < 3600; ++i) body += fmt::format("{0} {1} {0}\n", i % 60, i / 60);
  const Model model = ImportText(Ply("ascii", fmt::format("element vertex 3600\n{}", kXyz), body));
  ASSERT_EQ(OnlyPart(model).mesh->normals.size(), 3600);
  for (const Vec3f normal : OnlyPart(model).mesh->normals) {
    ASSERT_NEAR(std::abs(normal.x - normal.z), std::sqrt(2), 1e-4);
  }
}

TEST(Ply, SplatsTakeTheirBaseColourAndFaintOnesAreLeftOut) {
  std::string properties(kXyz);
  for (const char* name : {"nx", "ny", "nz", "f_dc_0", "f_dc_1", "f_dc_2", "opacity"}) {
    properties += fmt::format("property float {}\n", name);
  }
  const Model model = ImportText(Ply("ascii", "element vertex 2\n" + properties,
                                     "0 0 0 0 0 0 9 -9 -9 3\n1 1 1 0 0 0 0 0 0 -6\n"));
  EXPECT_THAT(OnlyPart(model).mesh->colors, ElementsAre(kPureRed));
  EXPECT_TRUE(OnlyPart(model).mesh->normals.empty());
}

TEST(Ply, AlphaMakesNoHoles) {
  const std::string file = ReplaceAll(
      ReplaceAll(OrangeTriangle(), "blue\n", "blue\nproperty uchar alpha\n"), "51 0", "51 0 7");
  EXPECT_TRUE(DrawSame(ImportText(file), ImportText(OrangeTriangle())));
}

TEST(Ply, FacesMayHaveColours) {
  const Model model = ImportText(SquarePly(fmt::format("element face 2\n{}{}", kList, kRgb),
                                           "3 0 1 2 255 0 0\n3 0 2 3 0 0 255\n"));
  EXPECT_EQ(CornerColor(model, 0), kPureRed);
  EXPECT_EQ(CornerColor(model, 3), kPureBlue);
}

TEST(Ply, FacesMayHaveTextureCoordinatesAndPickATexture) {
  const std::string file = SquarePly(
      fmt::format("comment TextureFile a b.png\ncomment TextureFile c.png\nelement face 2\n{}"
                  "property list uchar float texcoord\nproperty int texnumber\n",
                  kList),
      "3 0 1 2 6 0 0 1 0 1 1 0\n3 0 2 3 6 0.5 0.25 1 1 0 1 1\n");
  const std::vector<Part> parts = AllParts(ImportText(file, {{"a b.png", "a"}, {"c.png", "c"}}));
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts[0].material->Map(MapKind::kBaseColor).image->name, "a b.png");
  EXPECT_EQ(parts[1].material->Map(MapKind::kBaseColor).image->name, "c.png");
  EXPECT_EQ(parts[1].mesh->uvs[0][0], (Vec2f{0.5F, 0.75F}));
}

TEST(Ply, StripsAndEdgesAreRead) {
  const Model strips = ImportText(SquarePly(
      "element tristrips 1\nproperty list int int vertex_indices\n", "7 0 1 3 2 -1 0 1\n"));
  EXPECT_EQ(AreaOf(*OnlyPart(strips).mesh), 1);
  EXPECT_THAT(OnlyPart(strips).mesh->normals, testing::Each(Vec3f{0, 0, 1}));
  const Model edges = ImportText(
      SquarePly("element edge 2\nproperty int vertex1\nproperty int vertex2\n", "0 1\n1 2\n"));
  EXPECT_EQ(OnlyPart(edges).mesh->topology, Topology::kLines);
  EXPECT_THAT(OnlyPart(edges).mesh->indices, ElementsAre(0, 1, 1, 2));
}

TEST(Ply, HarmlessDefectsCostAWarningAndWhatIsLeftOutIsNamed) {
  struct Case {
    std::string from;
    std::string to;
    std::vector<std::string> codes;
  };
  for (const auto& [from, to, codes] :
       std::vector<Case>{{"blue\n", "blue\nproperty uchar alpha\n", {"size_mismatch"}},
                         {"3 0 1 2\n", "3 0 1 2\n3 2 1 0\n", {"size_mismatch"}},
                         {"3 0 1 2\n", "3 0 1 2\n\n# end\n", {}},
                         {"end_header", "comment TextureFile a.png\nend_header", {"no_uvs"}},
                         {"end_header", "element a 1\nproperty int a\nelement b 1\nend_header", {}},
                         {"element face", "element faces", {}}}) {
    const Model model = ImportText(ReplaceAll(OrangeTriangle(), from, to));
    EXPECT_TRUE(DrawSame(model, ImportText(OrangeTriangle()))) << to;
    EXPECT_EQ(WarningCodes(model), codes) << to;
  }
  const std::string faces = fmt::format("element face 1\n{}", kList);
  EXPECT_THAT(WarningCodes(ImportText(
                  SquarePly(faces + "property list uchar float texcoord\n", "3 0 1 2 2 0 0\n"))),
              ElementsAre("bad_value"));
  EXPECT_THAT(WarningCodes(ImportText(
                  SquarePly(faces + "element edge 1\nproperty int a\n", "3 0 1 2\n0\n"))),
              ElementsAre("unsupported_feature"));
}

TEST(Ply, ErrorsNameThePlace) {
  const auto error = [](std::string_view from, std::string_view to) {
    return std::string(ImportError(ReplaceAll(OrangeTriangle(), from, to)).what());
  };
  EXPECT_THAT(error("3 0 1 2", "3 0 1 7"),
              HasSubstr("face numbered 0 uses vertex 7, but there are 3"));
  EXPECT_THAT(error("1 0 0 255", "1 x 0 255"), HasSubstr("Line 14: The property \"y\""));
  EXPECT_THAT(error("vertex 3", "vertex 4000000000000"), HasSubstr("truncated"));
  EXPECT_THAT(error("float y", "real y"), HasSubstr("Line 5: \"real\" is no PLY type"));
}

TEST(Ply, SurvivesDamage) {
  for (const std::string& file : {OrangeTriangle(), BinaryOrangeTriangle(false, "\n")}) {
    ExpectSurvivesDamage(file, [](const std::string& damaged) { return ImportText(damaged); });
  }
}

}  // namespace
}  // namespace rasterd
