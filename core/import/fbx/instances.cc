#include "core/import/fbx/instances.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/import/fbx/geometry.h"
#include "core/import/fbx/materials.h"
#include "core/import/limits.h"

namespace rasterd::fbx {
namespace {

struct SharedGeometry {
  const Object* object;
  std::vector<std::string_view> uv_sets;
  std::string_view second_uv_set;
  Geometry read;
};

struct Instance {
  int32_t node;
  size_t geometry;
};

bool IsDrawn(const Object& geometry) {
  return geometry.subkind == "Mesh" || geometry.subkind == "Line";
}

// Curves are a rig's handles, and are never rendered.
bool IsSmoothSurface(const Object& geometry) {
  return geometry.subkind == "Nurb" || geometry.subkind == "Patch" ||
         geometry.subkind.ends_with("NurbsSurface") || geometry.subkind == "TrimNurbSurface";
}

class Builder {
 public:
  Builder(const Document& document, const ModelFile& file, const Hierarchy& hierarchy, Model& model)
      : document_(document),
        hierarchy_(hierarchy),
        model_(model),
        materials_(document, file, model.warnings) {}

  WeightPlaces Run(std::span<const Take> takes) {
    FindInstances(NodesThatCanShow(takes));
    if (instances_.empty()) ShowHiddenNodes();
    ParallelFor(geometries_.size(), [&](size_t i) {
      SharedGeometry& geometry = geometries_[i];
      geometry.read = ReadGeometry(document_, hierarchy_, *geometry.object, geometry.second_uv_set);
    });
    for (const SharedGeometry& geometry : geometries_) model_.warnings.Add(geometry.read.warnings);
    NumberFaces();
    for (const Instance& instance : instances_) Add(instance.node, geometries_[instance.geometry]);
    return std::move(weights_);
  }

 private:
  [[nodiscard]] std::vector<bool> NodesThatCanShow(std::span<const Take> takes) const {
    std::vector<bool> shows(hierarchy_.sources.size());
    for (const Take& take : takes) {
      for (const Track& track : take.tracks) {
        const int32_t node = hierarchy_.nodes[document_.IndexOf(*track.object)];
        if (node == Node::kRoot || track.property != "Visibility") continue;
        shows[node] = !hierarchy_.sources[node].is_level;
      }
    }
    for (size_t i = 0; i < shows.size(); ++i) {
      const Node& node = model_.nodes[i];
      shows[i] = (shows[i] || node.visible) &&
                 (node.parent == Node::kRoot || !node.hidden_with_parent || shows[node.parent]);
    }
    for (size_t i = 0; i < shows.size(); ++i) {
      shows[i] = shows[i] && hierarchy_.sources[i].shows_geometry;
    }
    return shows;
  }

  // Rather than nothing at all.
  void ShowHiddenNodes() {
    for (size_t i = 0; i < hierarchy_.sources.size(); ++i) {
      model_.nodes[i].visible |= !hierarchy_.sources[i].is_level;
    }
    FindInstances(std::vector(hierarchy_.sources.size(), true));
    if (instances_.empty()) return;
    model_.warnings.Add({"all_hidden", "The file hides every mesh, so they are all drawn."});
  }

  void FindInstances(const std::vector<bool>& wanted) {
    for (int32_t node = 0; node < std::ssize(wanted); ++node) {
      if (!wanted[node]) continue;
      const Object& object = *hierarchy_.sources[node].object;
      std::vector<const Object*> geometries = object.Sources("Geometry");
      // In version 6 a node holds its own geometry.
      if (geometries.empty() && document_.Version() < 7000) geometries = {&object};
      for (const Object* geometry : geometries) {
        if (IsDrawn(*geometry)) Use(node, object, *geometry);
        if (!IsSmoothSurface(*geometry)) continue;
        model_.warnings.Add(
            {"skipped_surface", fmt::format("The NURBS or patch surface {} is left out. Export it "
                                            "as polygons.",
                                            Quote(object.name))});
      }
    }
  }

  void Use(int32_t node, const Object& object, const Object& geometry) {
    const auto [entry, is_new] = indices_.try_emplace(&geometry, geometries_.size());
    if (is_new) geometries_.push_back({&geometry, UvSetNames(geometry)});
    CheckLimit(instances_.size() + 1, kModelInstances);
    instances_.push_back({node, entry->second});
    document_.Spend(sizeof(Link) * object.sources.size());
    SharedGeometry& shared = geometries_[entry->second];
    for (const Object* material : object.Sources("Material")) {
      if (!shared.second_uv_set.empty()) break;
      shared.second_uv_set = materials_.SecondUvSet(*material, shared.uv_sets);
    }
  }

  // The addresses of the document's objects rise in the file's order.
  void NumberFaces() {
    FaceCounts earlier;
    for (const auto& [object, index] : indices_) {
      Geometry& geometry = geometries_[index].read;
      for (MeshPiece& piece : geometry.pieces) piece.NumberFacesAfter(earlier);
      earlier += geometry.face_counts;
    }
  }

  std::vector<Part> PartsOf(const Object& object, SharedGeometry& geometry) {
    const std::vector<const Object*> materials = object.Sources("Material");
    const std::vector<const Object*> textures = object.Sources("Texture");
    std::vector<Part> parts;
    for (MeshPiece& piece : geometry.read.pieces) {
      const SlotSource& slot = geometry.read.slots[piece.Slot()];
      std::vector<Link> added;
      for (const auto& [property, texture] : slot.textures) {
        if (texture < std::ssize(textures)) added.push_back({textures[texture], property});
      }
      // The authoring programs take the first material for a number that names none.
      const bool listed = slot.material >= 0 && slot.material < std::ssize(materials);
      const Object* material = materials.empty() ? nullptr : materials[listed ? slot.material : 0];
      parts.push_back(piece.WithMaterial(materials_.Read(material, added, geometry.second_uv_set)));
      const Mesh& mesh = *parts.back().mesh;
      CheckLimit(++parts_, kModelInstances);
      CheckLimit(primitives_ += mesh.PrimitiveCount(), kModelPrimitives);
      // Posing makes a copy for each node.
      if (parts.back().deformation) document_.Spend(mesh.positions.size() * 2 * sizeof(Vec3f));
    }
    return parts;
  }

  // In a node of its own, as the geometric transform does not reach the children.
  void Add(int32_t owner, SharedGeometry& geometry) {
    const NodeSource& source = hierarchy_.sources[owner];
    const auto index = static_cast<int32_t>(model_.nodes.size());
    Node node = {.parent = owner,
                 .transform = source.geometric * Translation(geometry.read.origin),
                 .parts = PartsOf(*source.object, geometry)};
    document_.Spend(geometry.read.joints.size() * sizeof(Joint) * node.parts.size() +
                    geometry.read.controls.size() * sizeof(ShapeControl));
    if (!geometry.read.joints.empty()) {
      node.skin = model_.skins.size();
      Skin& skin = model_.skins.emplace_back(geometry.read.joints);
      for (Joint& joint : skin) joint.inverse_bind = joint.inverse_bind * node.transform;
      skin.push_back({index, Mat4{}});
    }
    for (const ShapeControl& control : geometry.read.controls) {
      weights_[{control.object, control.property}].push_back({index, node.morph_weights.size()});
      node.morph_weights.push_back(control.rest);
    }
    model_.nodes.push_back(std::move(node));
  }

  const Document& document_;
  const Hierarchy& hierarchy_;
  Model& model_;
  Materials materials_;
  std::vector<SharedGeometry> geometries_;
  std::map<const Object*, size_t> indices_;  // in `geometries_`
  std::vector<Instance> instances_;
  WeightPlaces weights_;
  uint64_t parts_ = 0;
  uint64_t primitives_ = 0;
};

}  // namespace

WeightPlaces AddInstances(const Document& document, const ModelFile& file,
                          const Hierarchy& hierarchy, std::span<const Take> takes, Model& model) {
  return Builder(document, file, hierarchy, model).Run(takes);
}

}  // namespace rasterd::fbx
