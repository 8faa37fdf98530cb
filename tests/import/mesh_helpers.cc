#include "mesh_helpers.h"
#include "core/image/tga_canvas.h"
#include "core/scene/pose.h"
#include "tests/support/shared_copy.h"

#include <algorithm>
#include <cmath>

#include "core/import/memory_files.h"
#include "tests/support/errors.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

bool IsSound(const Mesh& mesh) {
  const size_t count = mesh.positions.size();
  const auto fits = [&](size_t size) { return size == 0 || size == count; };
  return fits(mesh.normals.size()) && fits(mesh.colors.size()) && fits(mesh.uvs[0].size()) &&
         std::ranges::all_of(mesh.indices, [&](uint32_t index) { return index < count; }) &&
         std::ranges::all_of(mesh.normals, [](Vec3f n) { return std::abs(Length(n) - 1) < 1e-4; });
}

}  // namespace

Model ImportText(const std::string& content, const FileContents& others, const std::string& path,
                 const std::string& member) {
  MemoryFiles files("Upload it.");
  for (const auto& [name, bytes] : others) files.Add(name, SharedCopyOf(bytes));
  Model model = ImportModel({path, SharedCopyOf(content), files, {}, member});
  for (const Part& part : AllParts(model)) EXPECT_TRUE(IsSound(*part.mesh));
  return model;
}

Error ImportError(const std::string& content, const FileContents& others) {
  return ErrorOf([&] { ImportText(content, others); });
}

std::vector<Part> AllParts(const Model& model) {
  std::vector<Part> parts;
  for (const Node& node : model.nodes) {
    for (size_t i = 0; i < std::max<size_t>(1, node.instances.size()); ++i) {
      parts.insert(parts.end(), node.parts.begin(), node.parts.end());
    }
  }
  return parts;
}

const Part& OnlyPart(const Model& model) {
  EXPECT_EQ(AllParts(model).size(), 1);
  return model.nodes.back().parts.at(0);
}

std::vector<std::string> WarningCodes(const Model& model) {
  std::vector<std::string> codes;
  for (const Warning& warning : model.warnings.List()) codes.push_back(warning.code);
  return codes;
}

size_t CountTriangles(const Model& model) {
  size_t count = 0;
  for (const Part& part : AllParts(model)) {
    if (part.mesh->topology == Topology::kTriangles) count += part.mesh->PrimitiveCount();
  }
  return count;
}

Bounds WorldBounds(const Model& model) {
  Bounds bounds;
  for (const Item& item : Pose(model).items) {
    for (const Vec3f p : item.mesh->positions) bounds.Add(TransformPoint(item.transform, Widen(p)));
  }
  return bounds;
}

double AreaOf(const Mesh& mesh) {
  double area = 0;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto at = [&](size_t corner) { return Widen(mesh.positions[mesh.indices[i + corner]]); };
    area += Length(Cross(at(1) - at(0), at(2) - at(0))) / 2;
  }
  return area;
}

testing::AssertionResult DrawSame(const Model& a, const Model& b) {
  const auto same = [](const Part& p, const Part& q) {
    return p.mesh->positions == q.mesh->positions && p.mesh->indices == q.mesh->indices &&
           p.mesh->normals == q.mesh->normals && p.mesh->uvs == q.mesh->uvs &&
           p.mesh->colors == q.mesh->colors && p.material->base_color == q.material->base_color;
  };
  if (std::ranges::equal(AllParts(a), AllParts(b), same)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the models differ";
}

std::vector<Triangle> CubeTriangles(Vec3f low) {
  std::vector<Triangle> triangles;
  for (int axis = 0; axis < 3; ++axis) {
    for (const float side : {0.0F, 1.0F}) {
      const auto corner = [&](float u, float v) {
        Vec3f p = low;
        p[axis] += side;
        p[(axis + 1) % 3] += side > 0 ? u : v;
        p[(axis + 2) % 3] += side > 0 ? v : u;
        return p;
      };
      triangles.push_back({corner(0, 0), corner(1, 0), corner(1, 1)});
      triangles.push_back({corner(0, 0), corner(1, 1), corner(0, 1)});
    }
  }
  return triangles;
}

std::vector<Triangle> SteppedSheet(int n) {
  const auto at = [](int x, int y) {
    const int step = x / 8 % 2 * 6;
    return Narrow({1.0 * x, 1.0 * y, step + std::round(16 * std::sin(x * 0.3 + y * 0.2)) / 32});
  };
  std::vector<Triangle> triangles;
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) {
      triangles.push_back({at(x, y), at(x + 1, y), at(x + 1, y + 1)});
      triangles.push_back({at(x, y), at(x + 1, y + 1), at(x, y + 1)});
    }
  }
  return triangles;
}

std::string ReplaceAll(const std::string& text, std::string_view from, std::string_view to) {
  std::string replaced;
  size_t done = 0;
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    replaced.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  return replaced.append(text, done);
}

std::string ImageFile(const std::vector<Rgba8>& pixels) {
  TgaCanvas image({static_cast<int>(pixels.size()), 1});
  std::ranges::copy(pixels, &image.At(0, 0));
  return std::string(AsText(std::move(image).TakeFile().view));
}

void ExpectSurvivesDamage(const std::string& content,
                          const std::function<Model(const std::string&)>& import) {
  constexpr int kTries = 400;
  constexpr std::string_view kTelling = "0199-/ \n\"<\xFF";
  Random random(1);
  int refused = 0;
  for (int i = 0; i < kTries; ++i) {
    std::string damaged = content;
    const int place = random.Below(static_cast<int>(content.size()));
    damaged[place] = kTelling[random.Below(kTelling.size())];
    if (i % 3 == 0) damaged.resize(place);
    try {
      import(damaged);
    } catch (const Error& error) {
      EXPECT_NE(error.kind, ErrorKind::kSystem);
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, kTries);
}

}  // namespace rasterd
