#include "core/import/threemf/object.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/recentre.h"
#include "core/import/threemf/defects.h"
#include "core/import/threemf/lattice_mesh.h"
#include "core/import/threemf/painted_mesh.h"
#include "core/import/threemf/slice_mesh.h"
#include "core/import/xml.h"
#include "core/mesh/face_numbers.h"
#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

// The filament of each triangle's volume, or 0 for one that is no solid. Empty if all have
// MeshObject::filament.
Buffer<uint8_t> VolumeFilamentsOf(const MeshObject& mesh) {
  const auto is_special = [&](const SlicerVolume& range) {
    return !range.solid || (range.filament != 0 && range.filament != mesh.filament);
  };
  if (std::ranges::none_of(mesh.ranges, is_special)) return {};
  Buffer<uint8_t> filaments(mesh.Triangles().indices.size() / 3, mesh.filament);
  size_t done = 0;
  for (const SlicerVolume& range : mesh.ranges) {
    const size_t end = std::min(size_t{range.last_triangle} + 1, filaments.size());
    for (done = std::max<size_t>(done, range.first_triangle); done < end; ++done) {
      if (is_special(range)) filaments[done] = range.solid ? range.filament : 0;
    }
  }
  return filaments;
}

// Keeps the `stride` values of each triangle whose filament is not 0.
template <class T>
void KeepSolid(Buffer<T>& values, size_t stride, const Buffer<uint8_t>& filaments) {
  size_t kept = 0;
  ForEachIndex(values.size(), [&](size_t i) {
    if (filaments[i / stride] != 0) values[kept++] = values[i];
  });
  values.resize(kept);
}

SharedFaceNumbers SolidFaces(const Buffer<uint8_t>& filaments, SharedFaceNumbers all) {
  FaceNumberer numberer;
  ForEachIndex(filaments.size(), [&](size_t i) {
    if (filaments[i] != 0) numberer.Add(i);
  });
  return numberer.Finish(std::move(all));
}

// An object's triangles as the file has them. Throws if one names a vertex that is not there.
struct TriangleList {
  TriangleList(const ModelPart& part, pugi::xml_node object)
      : vertices(part.ListOf(MeshOf(object), "vertices").vertices),
        indices(part.ListOf(MeshOf(object), "triangles").indices) {
    const size_t count = vertices.size();
    const auto bad = std::ranges::find_if(indices, [&](uint32_t i) { return i >= count; });
    if (bad == indices.end()) return;
    throw part.Failure(fmt::format("Object {} uses vertex {}, but has {}, counted from 0.",
                                   ParseId(Attribute(object, "id")), *bad, count));
  }

  [[nodiscard]] size_t Count() const { return indices.size() / 3; }
  [[nodiscard]] FaceCorners CornersOf(size_t triangle, Vec3 origin) const {
    const uint32_t* corners = &indices[3 * triangle];
    return {vertices[corners[0]] - origin, vertices[corners[1]] - origin,
            vertices[corners[2]] - origin};
  }
  [[nodiscard]] double Volume() const {
    double sum = 0;
    ForEachIndex(Count(), [&](size_t i) {
      const auto [a, b, c] = CornersOf(i, vertices[indices[0]]);
      sum += Dot(a, Cross(b, c));
    });
    return std::abs(sum) / 6;
  }

  const Buffer<Vec3>& vertices;
  const Buffer<uint32_t>& indices;
};

class Reader {
 public:
  Reader(const MeshObject& mesh, const ObjectContext& context)
      : mesh_(mesh),
        context_(context),
        triangles_(mesh.part, mesh.object),
        looks_{.fallback = {ParseId(Attribute(mesh.object, "pid")),
                            {ParseId(Attribute(mesh.object, "pindex")), kNoId, kNoId}},
               .filament = mesh.filament,
               .filament_colors = context.filament_colors} {}

  Node Run() {
    if (const std::optional<SliceStack> stack = SlicesToDraw()) {
      context_.warnings.Add(stack->warnings);
      SliceMesh sliced = MeshSlices(*stack);
      DressGenerated(std::move(sliced.surface), looks_);
      return {.transform = Translation(sliced.origin), .parts = std::move(parts_)};
    }
    Recentred placed = Recentre(triangles_.vertices);
    const pugi::xml_node lattice = Child(MeshOf(mesh_.object), "beamlattice");
    AddTriangles(lattice.empty() ? std::move(placed.positions) : placed.positions);
    if (!lattice.empty()) AddLattice(lattice, placed);
    if (!Child(mesh_.object, "displacementmesh").empty()) {
      Warn("unsupported_feature", "is drawn without the relief of its displacement map.");
    }
    return {.transform = Translation(placed.origin), .parts = std::move(parts_)};
  }

 private:
  void Warn(const char* code, std::string_view fault) const {
    context_.warnings.Add({code, fmt::format("{}: Object {} {}", mesh_.part.path,
                                             ParseId(Attribute(mesh_.object, "id")), fault)});
  }

  void Dress(BareSurface surface, const ObjectLooks& looks) {
    const std::vector<Part> parts = DressObject(std::move(surface), looks, mesh_.part.resources,
                                                context_.painter, context_.warnings);
    parts_.insert(parts_.end(), parts.begin(), parts.end());
  }

  void DressGenerated(BareSurface surface, const ObjectLooks& looks) {
    surface.mesh.faces = FacesAfter(context_.faces.BeforeGenerated(surface.mesh.PrimitiveCount()));
    Dress(std::move(surface), looks);
  }

  // The mesh that slices were made from looks better than they do. But files also put a mere
  // placeholder there, and do not always say so.
  [[nodiscard]] std::optional<SliceStack> SlicesToDraw() const {
    if (Attribute(mesh_.object, "slicestackid").empty()) return std::nullopt;
    const bool low_resolution = Attribute(mesh_.object, "meshresolution") == "lowres";
    if (!low_resolution && mesh_.BeamCount() > 0) return std::nullopt;
    SliceStack stack;
    const std::optional<Error> defect =
        DefectOf([&] { stack = ReadSliceStack(mesh_.part, mesh_.object, context_.parts); });
    const auto is_empty = [](const Slice& slice) { return slice.outline.empty(); };
    if (defect || std::ranges::all_of(stack.slices, is_empty)) {
      Warn("skipped_slices", fmt::format("is drawn as its mesh, without its slices. {}",
                                         defect ? defect->what() : "They hold no polygons."));
      return std::nullopt;
    }
    constexpr size_t kTrianglesOfABox = 12;
    constexpr double kMostSlicingError = 0.1;
    const double volume = triangles_.Volume();
    const bool agree =
        !stack.solid || std::abs(stack.Volume() - volume) <= kMostSlicingError * volume;
    if (!low_resolution && triangles_.Count() > kTrianglesOfABox && agree) return std::nullopt;
    return stack;
  }

  void AddTriangles(Buffer<Vec3f> positions) {
    const MeshList& list = mesh_.Triangles();
    BareSurface surface;
    surface.mesh.positions = std::move(positions);
    surface.mesh.indices = list.indices;
    surface.mesh.faces = FacesAfter(context_.faces.Before(mesh_.object));
    surface.properties = list.properties;
    Buffer<PaintCode> paint = context_.filament_colors.empty() ? Buffer<PaintCode>() : list.paint;
    Buffer<uint8_t> filaments = VolumeFilamentsOf(mesh_);
    if (std::ranges::count(filaments, 0) > 0) {
      KeepSolid(surface.mesh.indices, 3, filaments);
      KeepSolid(surface.properties, 1, filaments);
      KeepSolid(paint, 1, filaments);
      surface.mesh.faces = SolidFaces(filaments, surface.mesh.faces);
      std::erase(filaments, 0);
      context_.warnings.Add(SkippedVolumesWarning());
    }
    const PaintedPieces pieces = CutAlongPaint(surface.mesh, paint);
    if (pieces.damaged) Warn("bad_paint", "has damaged paint, which is left out.");
    if (!pieces.sources.empty()) {
      surface.properties = Gather(surface.properties, pieces.sources);
      filaments = Gather(filaments, pieces.sources);
      surface.mesh.faces = ListedFaces(pieces.sources, surface.mesh.faces);
    }
    ObjectLooks looks = looks_;
    looks.volume_filaments = filaments;
    looks.painted_filaments = pieces.filaments;
    Dress(std::move(surface), looks);
  }

  void AddLattice(pugi::xml_node element, const Recentred& placed) {
    const Lattice lattice =
        ReadLattice(mesh_.part, element, placed.positions, looks_.fallback, context_.warnings);
    std::optional<LatticeClip> clip;
    if (const auto defect = DefectOf([&] { clip = ClipOf(element, placed.origin); })) {
      Warn("skipped_clipping",
           fmt::format("has a lattice that is drawn unclipped. {}", defect->what()));
    }
    ObjectLooks looks = looks_;
    looks.fallback = lattice.fallback;
    DressGenerated(MeshLattice(lattice, placed.positions, clip, context_.triangles_per_beam),
                   looks);
  }

  [[nodiscard]] std::optional<LatticeClip> ClipOf(pugi::xml_node lattice, Vec3 origin) const {
    std::string_view mode = Attribute(lattice, "clippingmode");
    if (mode.empty()) mode = Attribute(lattice, "clipping");  // as early files name it
    if (mode != "inside" && mode != "outside") return std::nullopt;
    const uint32_t id = ParseId(Attribute(lattice, "clippingmesh"));
    if (id == kNoId) throw mesh_.part.Failure("It names no clipping mesh.");
    const TriangleList list(mesh_.part, mesh_.part.Object(id));
    std::vector<SolidsMesh::Face> faces(list.Count());
    ForEachIndex(faces.size(), [&](size_t i) { faces[i] = {list.CornersOf(i, origin), 0}; });
    SolidsMesh solid(std::move(faces));
    if (solid.Box().IsEmpty()) throw mesh_.part.Failure("Its clipping mesh has no triangles.");
    return LatticeClip{std::move(solid), mode == "inside"};
  }

  const MeshObject& mesh_;
  const ObjectContext& context_;
  TriangleList triangles_;
  ObjectLooks looks_;
  std::vector<Part> parts_;
};

}  // namespace

size_t MeshObject::BeamCount() const {
  return part.ListOf(Child(MeshOf(object), "beamlattice"), "beams").beams.size();
}

std::bitset<256> FilamentsUsedBy(const MeshObject& mesh) {
  const Buffer<PaintCode>& paint = mesh.Triangles().paint;
  const Buffer<uint8_t> volumes = VolumeFilamentsOf(mesh);
  std::bitset<256> used;
  if (paint.empty() && volumes.empty()) used.set(mesh.filament);
  ForEachIndex(std::max(paint.size(), volumes.size()), [&](size_t i) {
    const uint8_t beneath = volumes.empty() ? mesh.filament : volumes[i];
    if (beneath == 0) return;
    PaintReader reader(paint.empty() ? PaintCode{} : paint[i]);
    for (size_t unread = 1; unread > 0; --unread) {
      const PaintNode node = reader.Next();
      if (node.split_sides > 0) unread += node.split_sides + 1;
      if (node.split_sides == 0) used.set(node.filament != 0 ? node.filament : beneath);
    }
  });
  return used;
}

Node ReadMeshObject(const MeshObject& mesh, const ObjectContext& context) {
  return Reader(mesh, context).Run();
}

}  // namespace rasterd
