#include "core/import/ply/ply.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/bad_model.h"
#include "core/import/colors.h"
#include "core/import/number_faces.h"
#include "core/import/pieces.h"
#include "core/import/ply/faces.h"
#include "core/import/ply/vertices.h"
#include "core/import/scanner.h"
#include "core/import/side_files.h"
#include "core/import/surface.h"
#include "core/mesh/vertices.h"
#include "core/mesh/weld.h"

namespace rasterd {
namespace {

using Materials = std::vector<std::shared_ptr<const Material>>;

struct Contents {
  PlyVertices vertices;
  std::vector<PlyPiece> faces;
  std::vector<PlyPiece> edges;
};

bool HoldsFaces(const PlyElement& element) {
  return element.name == "face" || element.name == "faces" || element.name == "polygon" ||
         element.name == "tristrips";
}

void WarnOfDefects(const PlyBody& body, const Contents& contents, Warnings& warnings) {
  if (std::ranges::any_of(contents.faces, &PlyPiece::has_short_faces)) {
    warnings.Add(ShortFacesWarning());
  }
  if (std::ranges::any_of(contents.faces, &PlyPiece::has_odd_uvs)) {
    warnings.Add({"bad_value", "Lists of texcoord without two numbers a corner were ignored."});
  }
  if (body.HasShortLines()) {
    warnings.Add({"size_mismatch",
                  "Some lines have fewer values than the header declares. Those are not needed."});
  }
}

// Padding, a last line end and a comment are not records.
bool HoldsRecords(std::string_view rest, bool is_text) {
  constexpr size_t kSearched = 4096;
  constexpr size_t kLeastRecordBytes = 12;
  rest = Trim(rest.substr(0, kSearched));
  double number = 0;
  return is_text ? Scanner(rest).ReadNumber(number) : rest.size() >= kLeastRecordBytes;
}

Contents ReadElements(const ModelFile& file, const PlyHeader& header, Warnings& warnings) {
  const auto vertex = std::ranges::find_if(header.elements, [](const PlyElement& element) {
    return element.name == "vertex" || element.name == "vertices" || element.name == "point";
  });
  if (vertex == header.elements.end()) throw BadModel("The header declares no vertex element.");
  Contents contents;
  PlyBody body(file, header);
  // These are stepped over only to reach another, so the file may end before them.
  std::vector<const PlyElement*> unknown;
  for (const PlyElement& element : header.elements) {
    if (element.count == 0) continue;
    if (&element != &*vertex && !HoldsFaces(element) && element.name != "edge") {
      unknown.push_back(&element);
      continue;
    }
    for (const PlyElement* skipped : std::exchange(unknown, {})) body.Cut(*skipped);
    if (&element == &*vertex) {
      contents.vertices = ReadPlyVertices(body, element);
    } else if (HoldsFaces(element)) {
      ReadPlyFaces(body, element, vertex->count, contents.faces);
    } else if (!ReadPlyEdges(body, element, vertex->count, contents.edges)) {
      warnings.Add({"unsupported_feature", "Edges without vertex1 and vertex2 were skipped."});
    }
  }
  WarnOfDefects(body, contents, warnings);
  if (unknown.empty() && HoldsRecords(body.Rest(), body.IsText())) {
    warnings.Add({"size_mismatch",
                  "The file has more data than its header counts, and the rest is left out."});
  }
  return contents;
}

// One for each TextureFile comment, and then the default one.
Materials FindTextures(const ModelFile& file, const PlyHeader& header, Warnings& warnings) {
  SideFiles files(file, warnings);
  Materials materials(header.textures.size() + 1);
  for (size_t i = 0; i < header.textures.size(); ++i) {
    Material material = {.base_color = kWhite};
    auto& image = material.Map(MapKind::kBaseColor).image = files.FindImage(header.textures[i]);
    if (image) materials[i] = std::make_shared<const Material>(std::move(material));
  }
  return materials;
}

template <class T>
bool IsUniform(const Buffer<T>& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

std::vector<Part> MakeTriangles(const ModelFile& file, const PlyHeader& header, Mesh vertices,
                                std::vector<PlyPiece>& pieces, Warnings& warnings) {
  const auto starts = StartsOf(pieces, [](const PlyPiece& p) { return p.indices.size(); });
  const auto face_starts = StartsOf(pieces, [](const PlyPiece& p) { return p.indices.size() / 3; });
  RawSurface surface = {.mesh = std::move(vertices)};
  surface.mesh.indices = Join(pieces, &PlyPiece::indices);
  Welded<Vec3f> corner_uvs = WeldPositions(JoinPadded(pieces, &PlyPiece::uvs, starts, Vec3f{}));
  const Buffer<Vec2f> uvs = MakeBuffer(corner_uvs.keys.size(), [&](size_t i) {
    return Vec2f{corner_uvs.keys[i].x, corner_uvs.keys[i].y};
  });
  surface.uvs = {uvs, std::move(corner_uvs.ids)};
  ParallelFor(pieces.size(), [&](size_t i) {
    RecutFans(pieces[i].polygons, starts[i], surface.mesh.positions, surface.mesh.indices,
              {surface.uvs.ids});
  });
  surface.mesh.faces = NumberFaces(pieces, &PlyPiece::polygons, starts);

  // MeshLab writes both kinds of colour, and leaves the unused kind at one value.
  const Buffer<Rgba8> face_colors =
      QuantizeColors(JoinPadded(pieces, &PlyPiece::colors, face_starts, kUncolored));
  Buffer<Color> palette;
  if (!face_colors.empty() && (surface.mesh.colors.empty() ||
                               (IsUniform(surface.mesh.colors) && !IsUniform(face_colors)))) {
    surface.SetFaceColors(face_colors, palette);
  }

  Materials materials = {nullptr};
  if (!uvs.empty() || !surface.mesh.uvs[0].empty()) {
    materials = FindTextures(file, header, warnings);
    surface.material_ids = JoinPadded(pieces, &PlyPiece::texture_numbers, face_starts, kNoId);
    const auto plain = static_cast<uint32_t>(materials.size() - 1);
    for (uint32_t& id : surface.material_ids) id = std::min(id, plain);
  } else if (!header.textures.empty()) {
    warnings.Add({"no_uvs", fmt::format("The texture {} is left off a mesh that has no texture "
                                        "coordinates. Export the model with them.",
                                        Quote(header.textures[0]))});
  }
  return MakeParts(std::move(surface), materials);
}

std::vector<Part> MakePlain(Mesh mesh, Topology topology, Buffer<uint32_t> indices) {
  mesh.topology = topology;
  mesh.indices = std::move(indices);
  if (topology == Topology::kLines) mesh.normals.clear();
  return MakeParts({.mesh = std::move(mesh)});
}

Buffer<uint32_t> VisiblePoints(const PlyVertices& vertices) {
  Buffer<uint32_t> points;
  points.reserve(vertices.mesh.positions.size());
  ForEachIndex(vertices.mesh.positions.size(), [&](size_t i) {
    if (vertices.faint.empty() || vertices.faint[i] == 0) points.push_back(i);
  });
  return points;
}

}  // namespace

bool IsPly(ByteView bytes) {
  constexpr size_t kSearched = 64;
  Scanner scanner(TextOfFile(bytes).substr(0, kSearched));
  scanner.SkipSpace();
  return IsKeyword(scanner.ReadWord(), "ply") && scanner.AtLineEnd();
}

Model ReadPly(const ModelFile& file) {
  const PlyHeader header = ParsePlyHeader(TextOfFile(file.bytes.view));
  Warnings warnings;
  Contents contents = ReadElements(file, header, warnings);
  Mesh& vertices = contents.vertices.mesh;
  std::vector<Part> parts;
  if (contents.faces.empty() && contents.edges.empty()) {
    Buffer<uint32_t> points = VisiblePoints(contents.vertices);
    if (points.size() < vertices.positions.size()) vertices.faces = ListedFaces(points);
    parts = MakePlain(std::move(vertices), Topology::kPoints, std::move(points));
  } else {
    if (!contents.edges.empty()) {
      parts = MakePlain(vertices, Topology::kLines, Join(contents.edges, &PlyPiece::indices));
    }
    const auto faces = MakeTriangles(file, header, std::move(vertices), contents.faces, warnings);
    parts.insert(parts.begin(), faces.begin(), faces.end());
  }
  return MakeModel(std::move(parts), contents.vertices.origin, std::move(warnings));
}

}  // namespace rasterd
