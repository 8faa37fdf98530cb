#include "core/scene/shapes.h"

#include <algorithm>
#include <array>
#include <functional>
#include <initializer_list>
#include <utility>

#include "core/math/portable.h"

namespace rasterd {
namespace {

struct SurfacePoint {
  Vec3 position;
  Vec3 normal;
};

// Adds a grid of quads. From the front, u runs to the right and v downwards, each from 0 to 1.
void AddSurface(Mesh& mesh, int columns, int rows,
                const std::function<SurfacePoint(double u, double v)>& point_at) {
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const double u = static_cast<double>(column) / columns;
      const double v = static_cast<double>(row) / rows;
      const SurfacePoint point = point_at(u, v);
      mesh.positions.push_back(Narrow(point.position));
      mesh.normals.push_back(Narrow(point.normal));
      mesh.uvs[0].push_back({static_cast<float>(u), static_cast<float>(v)});
    }
  }
  const auto add_triangle = [&](uint32_t a, uint32_t b, uint32_t c) {
    const Buffer<Vec3f>& p = mesh.positions;
    // At a pole, one half of each quad has no area.
    if (p[a] != p[b] && p[b] != p[c] && p[c] != p[a])
      mesh.indices.insert(mesh.indices.end(), {a, b, c});
  };
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const uint32_t top = first + row * (columns + 1) + column;
      const uint32_t bottom = top + columns + 1;
      add_triangle(top, bottom, bottom + 1);
      add_triangle(top, bottom + 1, top + 1);
    }
  }
}

void AddSquare(Mesh& mesh, Vec3 normal, Vec3 right, double offset) {
  AddSurface(mesh, 1, 1, [&](double u, double v) {
    return SurfacePoint{normal * offset + right * (u - 0.5) + Cross(right, normal) * (v - 0.5),
                        normal};
  });
}

constexpr int kStepsAround = 64;

// Away from the Y axis, after this share of a turn from the back.
Vec3 Outward(double u) { return {-SinDegrees(360 * u), 0, -CosDegrees(360 * u)}; }

// Sweeps an arc around the Y axis, with the seam at the back. The arc starts at its circle's top.
void AddRevolved(Mesh& mesh, double ring_radius, double radius, double arc_degrees) {
  AddSurface(mesh, kStepsAround, 32, [&](double u, double v) {
    const Vec3 outward = Outward(u);
    const Vec3 normal =
        outward * SinDegrees(arc_degrees * v) + Vec3{0, CosDegrees(arc_degrees * v), 0};
    return SurfacePoint{outward * ring_radius + normal * radius, normal};
  });
}

struct ProfilePoint {
  double radius, y;
};

// Sweeps a straight line around the Y axis. From `upper` to `lower`, the outside is on the left.
void AddBand(Mesh& mesh, ProfilePoint upper, ProfilePoint lower) {
  const size_t first = mesh.positions.size();
  const bool is_level = upper.y == lower.y;
  // A cone's quads are no rectangles, and long ones would bend a texture.
  const int rows = is_level || upper.radius == lower.radius ? 1 : 8;
  AddSurface(mesh, kStepsAround, rows, [&](double u, double v) {
    const auto place = [&](double radius, double y) { return Outward(u) * radius + Vec3{0, y, 0}; };
    return SurfacePoint{
        place(upper.radius * (1 - v) + lower.radius * v, upper.y * (1 - v) + lower.y * v),
        Normalize(place(upper.y - lower.y, lower.radius - upper.radius))};
  });
  if (!is_level) return;
  // A disc shows an image as the cube's top or bottom does.
  const auto across = static_cast<float>(2 * std::max(upper.radius, lower.radius));
  for (size_t i = first; i < mesh.positions.size(); ++i) {
    const Vec3f position = mesh.positions[i] / across;
    mesh.uvs[0][i] = {0.5F + position.x, 0.5F + position.z * mesh.normals[i].y};
  }
}

// The profile runs from the top of the axis to its bottom, and has sharp corners.
void AddTurned(Mesh& mesh, std::initializer_list<ProfilePoint> profile) {
  for (const ProfilePoint* lower = profile.begin() + 1; lower != profile.end(); ++lower) {
    AddBand(mesh, lower[-1], lower[0]);
  }
}

void AddArrow(Mesh& mesh) {
  constexpr double kShaft = 0.025;
  constexpr double kHead = 0.07;
  constexpr double kNeck = 0.8;
  AddTurned(mesh, {{0, 1}, {kHead, kNeck}, {kShaft, kNeck}, {kShaft, 0}, {0, 0}});
}

void AddAxes(Mesh& mesh) {
  constexpr std::array<Rgba8, 3> kColors = {
      {{220, 40, 40, 255}, {40, 170, 50, 255}, {40, 90, 230, 255}}};
  for (int axis = 0; axis < 3; ++axis) {
    // Takes Y to the axis by moving the coordinates round, which mirrors nothing.
    const auto turned = [axis](Vec3f v) {
      return Vec3f{v[(4 - axis) % 3], v[(5 - axis) % 3], v[(6 - axis) % 3]};
    };
    const size_t first = mesh.positions.size();
    AddArrow(mesh);
    for (size_t i = first; i < mesh.positions.size(); ++i) {
      mesh.positions[i] = turned(mesh.positions[i]);
      mesh.normals[i] = turned(mesh.normals[i]);
      mesh.colors.push_back(ColorFromSrgb(kColors[axis]));
    }
  }
}

void AddGrid(Mesh& mesh) {
  constexpr int kCells = 10;
  mesh.topology = Topology::kLines;
  for (int line = 0; line <= kCells; ++line) {
    const float at = static_cast<float>(line) / kCells;
    for (const Vec2f uv : {Vec2f{at, 0}, Vec2f{at, 1}, Vec2f{0, at}, Vec2f{1, at}}) {
      mesh.indices.push_back(static_cast<uint32_t>(mesh.positions.size()));
      mesh.positions.push_back({uv.x - 0.5F, 0, uv.y - 0.5F});
      mesh.normals.push_back({0, 1, 0});
      mesh.uvs[0].push_back(uv);
    }
  }
}

}  // namespace

std::shared_ptr<const Mesh> MakeShape(Shape shape) {
  Mesh mesh;
  switch (shape) {
    case Shape::kCube:
      for (const double sign : {1, -1}) {
        AddSquare(mesh, {0, 0, sign}, {sign, 0, 0}, 0.5);
        AddSquare(mesh, {sign, 0, 0}, {0, 0, -sign}, 0.5);
        AddSquare(mesh, {0, sign, 0}, {1, 0, 0}, 0.5);
      }
      break;
    case Shape::kSphere:
      AddRevolved(mesh, 0, 0.5, 180);
      break;
    case Shape::kPlane:
      AddSquare(mesh, {0, 1, 0}, {1, 0, 0}, 0);
      break;
    default:
      AddRevolved(mesh, 0.35, 0.15, 360);
      break;
    case Shape::kCylinder:
      AddTurned(mesh, {{0, 0.5}, {0.5, 0.5}, {0.5, -0.5}, {0, -0.5}});
      break;
    case Shape::kCone:
      AddTurned(mesh, {{0, 0.5}, {0.5, -0.5}, {0, -0.5}});
      break;
    case Shape::kArrow:
      AddArrow(mesh);
      break;
    case Shape::kAxes:
      AddAxes(mesh);
      break;
    case Shape::kGrid:
      AddGrid(mesh);
      break;
  }
  return FinishMesh(std::move(mesh));
}

std::shared_ptr<const Texture> MakeChecker() {
  constexpr int kSquare = 32;
  Image<Rgba8> image(8 * kSquare, 8 * kSquare);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const uint8_t grey = (x / kSquare + y / kSquare) % 2 == 0 ? 255 : 110;
      image.At(x, y) = {grey, grey, grey, 255};
    }
  }
  return std::make_shared<const Texture>(MakeTexture(image, ColorSpace::kSrgb));
}

}  // namespace rasterd
