#pragma once
#include <fmt/core.h>

#include "../zip_file.h"
#include "core/scene/pose.h"

// Writes 3MF files, and measures what is read from them.
namespace rasterd {

// `looks` are further attributes of the first triangles.
inline std::string MeshObject(std::string_view attributes,
                              const std::vector<Triangle>& triangles = CubeTriangles(),
                              std::vector<std::string> looks = {}) {
  looks.resize(triangles.size());
  std::string vertices;
  std::string faces;
  for (size_t i = 0; i < triangles.size(); ++i) {
    for (const Vec3f p : triangles[i]) {
      vertices += fmt::format("<vertex x=\"{}\" y=\"{}\" z=\"{}\"/>\n", p.x, p.y, p.z);
    }
    faces += fmt::format("<triangle v1=\"{}\" v2=\"{}\" v3=\"{}\" {}/>\n", 3 * i, 3 * i + 1,
                         3 * i + 2, looks[i]);
  }
  return fmt::format(
      "<object {}><mesh><vertices>{}</vertices><triangles>{}</triangles></mesh></object>",
      attributes, vertices, faces);
}

inline std::string Group(int id, std::string_view components) {
  return fmt::format("<object id='{}'><components>{}</components></object>", id, components);
}

inline std::string PartXml(std::string_view resources,
                           std::string_view build = "<item objectid='1'/>",
                           std::string_view attributes = "") {
  return fmt::format(
      "<?xml version='1.0'?>\n<model {}><resources>{}</resources><build>{}</build></model>",
      attributes, resources, build);
}

inline std::string Package(const std::string& root, FileContents files = {}) {
  files["_rels/.rels"] =
      "<Relationships><Relationship Target='/3D/root.model' Type='x/3dmodel'/></Relationships>";
  files["3D/root.model"] = root;
  return Zip(files);
}

inline std::vector<Color> BaseColors(const Model& model) {
  std::vector<Color> colors;
  for (const Part& part : AllParts(model)) colors.push_back(part.material->base_color);
  return colors;
}

inline std::vector<Triangle> BoxTriangles(Vec3f low, Vec3f high) {
  std::vector<Triangle> triangles = CubeTriangles();
  for (Triangle& triangle : triangles) {
    for (Vec3f& corner : triangle) corner = low + corner * (high - low);
  }
  return triangles;
}

// Calls visit(item, a, b, c) with the corners of each triangle, in the model's space.
template <class Visit>
void ForEachTriangle(const Model& model, const Visit& visit) {
  for (const Item& item : Pose(model).items) {
    for (size_t i = 0; i < item.mesh->indices.size(); i += 3) {
      const auto at = [&](size_t corner) {
        return TransformPoint(item.transform,
                              Widen(item.mesh->positions[item.mesh->indices[i + corner]]));
      };
      visit(item, at(0), at(1), at(2));
    }
  }
}

// Where closed surfaces overlap, each counts. The test fails if they are not closed.
inline double VolumeOf(const Model& model) {
  double volume = 0;
  double area = 0;
  Vec3 opening = {0, 0, 0};
  ForEachTriangle(model, [&](const Item& /*item*/, Vec3 a, Vec3 b, Vec3 c) {
    volume += Dot(a, Cross(b, c)) / 6;
    area += Length(Cross(b - a, c - a));
    opening += Cross(b - a, c - a);
  });
  EXPECT_LE(Length(opening), 1e-4 * area);
  return volume;
}

// Of all the triangles, or of those whose material has this colour.
inline double SurfaceArea(const Model& model, std::optional<Color> color = {}) {
  double area = 0;
  ForEachTriangle(model, [&](const Item& item, Vec3 a, Vec3 b, Vec3 c) {
    if (!color || item.material->base_color == *color) area += Length(Cross(b - a, c - a)) / 2;
  });
  return area;
}

inline void ExpectBounds(const Model& model, Vec3 low, Vec3 high, double tolerance = 1e-5) {
  const Bounds bounds = WorldBounds(model);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(bounds.low[axis], low[axis], tolerance) << axis;
    EXPECT_NEAR(bounds.high[axis], high[axis], tolerance) << axis;
  }
}

inline void ExpectPartSurvivesDamage(const std::string& xml, const FileContents& others = {}) {
  ExpectSurvivesDamage(
      xml, [&](const std::string& damaged) { return ImportText(Package(damaged, others)); });
}

}  // namespace rasterd
