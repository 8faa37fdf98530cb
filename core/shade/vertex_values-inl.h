// The value of each varying at a mesh's vertices.
#if defined(RASTERD_VERTEX_VALUES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_VERTEX_VALUES_INL_H
#undef RASTERD_VERTEX_VALUES_INL_H
#else
#define RASTERD_VERTEX_VALUES_INL_H
#endif

#include "core/raster/corners-inl.h"
#include "core/shade/lights-inl.h"
#include "core/shade/pbr/features.h"
#include "core/shade/pbr/tangents-inl.h"
#include "core/shade/planes.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

using VertexIndices = std::array<uint32_t, 3>;

struct CornerValues {
  Floats3 a, b, c;
};

// The top three rows of a Mat4.
class Affine {
 public:
  explicit Affine(const Mat4& m) {
    for (int column = 0; column < 4; ++column) {
      columns_[column] = Narrow({m[0][column], m[1][column], m[2][column]});
    }
    turns_ = columns_[0] != Vec3f{1, 0, 0} || columns_[1] != Vec3f{0, 1, 0} ||
             columns_[2] != Vec3f{0, 0, 1};
  }

  [[nodiscard]] HWY_INLINE Floats3 Direction(const Floats3& v) const {
    if (!turns_) return v;
    return Splat(columns_[0]) * v.x + Splat(columns_[1]) * v.y + Splat(columns_[2]) * v.z;
  }
  [[nodiscard]] HWY_INLINE Floats3 Point(const Floats3& p) const {
    return Direction(p) + Splat(columns_[3]);
  }

 private:
  std::array<Vec3f, 4> columns_;
  bool turns_;
};

class VertexValues {
 public:
  VertexValues(const ShadeFrame& frame, uint32_t item, const MeshSpace& space)
      : frame_(frame),
        mesh_(*frame.list.items[item].mesh),
        material_(*frame.list.items[item].material),
        indices_(mesh_.indices.data()),
        vertex_count_(static_cast<size_t>(mesh_.topology)),
        first_id_(frame.list.draws[item].first_primitive + 1),
        front_sign_(frame.list.draws[item].front_sign),
        to_space_(space.points),
        normals_to_space_(space.normals) {}

  [[nodiscard]] HWY_INLINE VertexIndices IndicesOf(const Primitive& primitive) const {
    return IndicesOf(primitive.id - first_id_);
  }
  [[nodiscard]] HWY_INLINE VertexIndices IndicesOf(uint32_t number_in_mesh) const {
    const uint32_t* first = indices_ + size_t{number_in_mesh} * vertex_count_;
    return {first[0], first[vertex_count_ > 1 ? 1 : 0], first[vertex_count_ > 2 ? 2 : 0]};
  }

  // For a vector of primitives with these vertices and areas.
  [[nodiscard]] HWY_INLINE CornerValues Fetch(Varying varying, const VertexIndices* vertices,
                                              Floats area) const {
    const Floats zero = Splat(0.0F);
    const Floats one = Splat(1.0F);
    switch (varying) {
      case Varying::kNormal:
        return Normals(vertices, area);
      case Varying::kPosition:
        return Positions(vertices);
      case Varying::kTangent:
      case Varying::kBitangent:
        return Tangents(varying == Varying::kBitangent, vertices, area);
      case Varying::kUv0:
      case Varying::kUv1:
        return Uvs(varying == Varying::kUv0 ? 0 : 1, vertices);
      case Varying::kColor:
        return Gather(mesh_.colors.data(), sizeof(Color), vertices);
      case Varying::kAlpha:
        return FirstTwo(Gather(&mesh_.colors[0].a, sizeof(Color), vertices));
      case Varying::kLight:
        return Light(vertices, area);
      default:
        // A line or a point repeats its first vertex, as in IndicesOf.
        const Floats3 first = {one, zero, zero};
        return {first, vertex_count_ > 1 ? Floats3{zero, one, zero} : first,
                vertex_count_ > 2 ? Floats3{zero, zero, one} : first};
    }
  }

 private:
  // Reads 16 bytes at each vertex, which a Buffer's padding allows.
  HWY_NOINLINE static CornerValues Gather(const void* values, size_t stride,
                                          const VertexIndices* vertices) {
    const auto at = [&](int corner) HWY_ATTR __attribute__((always_inline)) {
      return Xyz(LoadRows([&](int lane) {
        return static_cast<const char*>(values) + vertices[lane][corner] * stride;
      }));
    };
    return {at(0), at(1), at(2)};
  }

  HWY_INLINE static CornerValues FirstTwo(CornerValues values) {
    values.a.z = values.b.z = values.c.z = Splat(0.0F);
    return values;
  }

  [[nodiscard]] HWY_INLINE CornerValues Uvs(int set, const VertexIndices* vertices) const {
    const Floats3 zero = Splat(Vec3f{0, 0, 0});
    if (mesh_.uvs[set].empty()) return {zero, zero, zero};
    return FirstTwo(Gather(mesh_.uvs[set].data(), sizeof(Vec2f), vertices));
  }

  [[nodiscard]] HWY_INLINE CornerValues Positions(const VertexIndices* vertices) const {
    const CornerValues p = Gather(mesh_.positions.data(), sizeof(Vec3f), vertices);
    return {to_space_.Point(p.a), to_space_.Point(p.b), to_space_.Point(p.c)};
  }

  [[nodiscard]] HWY_NOINLINE CornerValues FaceNormals(const VertexIndices* vertices) const {
    Floats3 normal = Splat(frame_.forward);
    if (mesh_.topology == Topology::kTriangles) {
      const CornerValues p = Gather(mesh_.positions.data(), sizeof(Vec3f), vertices);
      normal = normals_to_space_.Direction(
          ScaledToAboutOne(Cross(ScaledToAboutOne(p.b - p.a), ScaledToAboutOne(p.c - p.a))));
    }
    return {normal, normal, normal};
  }

  // Turned to the viewer's side.
  [[nodiscard]] HWY_INLINE CornerValues Normals(const VertexIndices* vertices, Floats area) const {
    CornerValues n;
    if (mesh_.normals.empty()) {
      n = FaceNormals(vertices);
    } else {
      n = Gather(mesh_.normals.data(), sizeof(Vec3f), vertices);
      n = {normals_to_space_.Direction(n.a), normals_to_space_.Direction(n.b),
           normals_to_space_.Direction(n.c)};
    }
    const Floats facing = mesh_.topology == Topology::kTriangles
                              ? area * Splat(front_sign_)
                              : hn::Neg(Dot(n.a, Splat(frame_.forward)));
    const Floats sign = hn::IfThenElse(facing < Splat(0.0F), Splat(-1.0F), Splat(1.0F));
    return {n.a * sign, n.b * sign, n.c * sign};
  }

  // The mesh's own, else each triangle's. On a back face they turn round with the normal.
  [[nodiscard]] HWY_NOINLINE CornerValues Tangents(bool up, const VertexIndices* vertices,
                                                   Floats area) const {
    CornerValues t;
    if (mesh_.tangents.empty() || mesh_.normals.empty()) {
      const TextureMap& map = *TangentMap(material_);
      const CornerValues p = Gather(mesh_.positions.data(), sizeof(Vec3f), vertices);
      const CornerValues uv = Uvs(map.uv_set, vertices);
      t.a = t.b = t.c = ImageAxis(map, up, p.b - p.a, p.c - p.a, uv.b - uv.a, uv.c - uv.a);
    } else if (t = Gather(mesh_.tangents.data(), sizeof(Vec4f), vertices); up) {
      const CornerValues n = Gather(mesh_.normals.data(), sizeof(Vec3f), vertices);
      const CornerValues w = Gather(&mesh_.tangents[0].w, sizeof(Vec4f), vertices);
      t = {Cross(n.a, t.a) * w.a.x, Cross(n.b, t.b) * w.b.x, Cross(n.c, t.c) * w.c.x};
    }
    const Floats sign =
        hn::IfThenElse(area * Splat(front_sign_) < Splat(0.0F), Splat(-1.0F), Splat(1.0F));
    const auto place = [&](const Floats3& v) HWY_ATTR {
      return Normalize(ScaledToAboutOne(to_space_.Direction(v))) * sign;
    };
    return {place(t.a), place(t.b), place(t.c)};
  }

  [[nodiscard]] HWY_NOINLINE CornerValues Light(const VertexIndices* vertices, Floats area) const {
    const CornerValues n = Normals(vertices, area);
    const CornerValues p = frame_.lights.need_positions ? Positions(vertices) : n;
    return {DiffuseLight(frame_.lights, Normalize(n.a), p.a),
            DiffuseLight(frame_.lights, Normalize(n.b), p.b),
            DiffuseLight(frame_.lights, Normalize(n.c), p.c)};
  }

  const ShadeFrame& frame_;
  const Mesh& mesh_;
  const Material& material_;
  const uint32_t* indices_;
  size_t vertex_count_;
  uint32_t first_id_;
  float front_sign_;
  Affine to_space_, normals_to_space_;
};

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
