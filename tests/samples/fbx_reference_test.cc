#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/import/import.h"
#include "core/import/memory_files.h"
#include "core/scene/pose.h"

// Runs in the folder of samples. Each line of fbx-reference/pairs.tsv names an FBX file, the OBJ
// that its authoring program exported, and an animation and a time, or "-" for the rest state.
namespace rasterd {
namespace {

struct Surface {
  std::vector<Vec3> vertices;
  size_t triangles = 0;
};

Surface Read(const std::string& name, const PoseOptions& options) {
  std::ostringstream content;
  content << std::ifstream("fbx-reference/" + name, std::ios::binary).rdbuf();
  const std::string bytes = content.str();
  const Model model = ImportModel({name, {AsBytes(bytes)}, MemoryFiles()});
  Surface surface;
  for (const Item& item : Pose(model, options).items) {
    if (item.mesh->topology != Topology::kTriangles) continue;
    surface.triangles += item.mesh->PrimitiveCount();
    for (const Vec3f position : item.mesh->positions) {
      surface.vertices.push_back(TransformPoint(item.transform, Widen(position)));
    }
  }
  std::ranges::sort(surface.vertices, {}, &Vec3::x);
  return surface;
}

size_t CountFarVertices(const Surface& from, const Surface& to, double tolerance) {
  return std::ranges::count_if(from.vertices, [&](Vec3 vertex) {
    return std::none_of(std::ranges::lower_bound(to.vertices, vertex.x - tolerance, {}, &Vec3::x),
                        std::ranges::upper_bound(to.vertices, vertex.x + tolerance, {}, &Vec3::x),
                        [&](Vec3 other) { return Length(other - vertex) <= tolerance; });
  });
}

TEST(FbxReference, EachSceneMatchesItsProgramsExport) {
  std::ifstream pairs("fbx-reference/pairs.tsv");
  std::string line;
  ASSERT_TRUE(std::getline(pairs, line));
  int count = 0;
  for (; std::getline(pairs, line); ++count) {
    SCOPED_TRACE(line);
    std::istringstream row(line);
    std::array<std::string, 4> fields;
    for (std::string& field : fields) std::getline(row, field, '\t');
    PoseOptions options;
    if (fields[2] != "-") options = {std::stod(fields[3]), fields[2]};
    const Surface scene = Read(fields[0], options);
    const Surface exported = Read(fields[1], {});
    Bounds bounds;
    for (const Vec3 vertex : exported.vertices) bounds.Add(vertex);
    const double tolerance = 1e-4 * Length(bounds.Size());
    EXPECT_EQ(scene.triangles, exported.triangles);
    EXPECT_EQ(CountFarVertices(scene, exported, tolerance), 0);
    EXPECT_EQ(CountFarVertices(exported, scene, tolerance), 0);
  }
  EXPECT_GT(count, 0);
  std::cout << count << " pairs compared\n";
}

}  // namespace
}  // namespace rasterd
