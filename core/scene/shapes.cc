#include "core/scene/shapes.h"

#include <functional>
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

// Sweeps an arc around the Y axis, with the seam at the back. The arc starts at its circle's top.
void AddRevolved(Mesh& mesh, double ring_radius, double radius, double arc_degrees) {
  AddSurface(mesh, 64, 32, [&](double u, double v) {
    const Vec3 outward = {-SinDegrees(360 * u), 0, -CosDegrees(360 * u)};
    const Vec3 normal =
        outward * SinDegrees(arc_degrees * v) + Vec3{0, CosDegrees(arc_degrees * v), 0};
    return SurfacePoint{outward * ring_radius + normal * radius, normal};
  });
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
