#include "core/import/threemf/threemf.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <deque>
#include <map>
#include <tuple>
#include <utility>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/limits.h"
#include "core/import/threemf/object.h"
#include "core/import/threemf/xml.h"
#include "core/import/zip/archive.h"

namespace rasterd {
namespace {

// An object with all that it holds. Shared by its instances.
struct Assembly {
  struct Component {
    Mat4 transform;
    const Assembly* assembly;
  };

  std::optional<MeshObject> mesh;  // or else components
  Node leaf;                       // the mesh, once it is read
  std::vector<Component> components;
  bool complete = false;
  // With every instance counted.
  uint64_t instances = 1;
  uint64_t triangles = 0;
  uint64_t depth = 0;
};

// Each instance of a mesh has one part for each of its materials.
uint64_t CountParts(const Assembly& assembly) {
  uint64_t parts = assembly.leaf.parts.size();
  for (const Assembly::Component& child : assembly.components) parts += CountParts(*child.assembly);
  return parts;
}

class Reader {
 public:
  explicit Reader(const ModelFile& file)
      : archive_(file.bytes),
        package_{std::string(BaseNameOf(file.path)), {}, archive_},
        files_(package_, model_.warnings),
        slicer_(ReadSlicerProject(archive_)) {}

  Model Run() {
    root_ = &OpenPart(RootPath());
    Assembly build;
    for (const pugi::xml_node item : Children(root_->Build(), "item")) {
      AddComponent(build, *root_, item, 1, 0);
    }
    // One filament's colour says nothing of the model, and is often black or white.
    const std::span<const Rgba8> colors =
        UsesSeveralFilaments() ? slicer_.filament_colors : std::span<const Rgba8>();
    LayerPainter painter(model_.warnings);
    for (Assembly& assembly : assemblies_) {
      ThrowIfStopped();
      if (assembly.mesh)
        assembly.leaf = ReadMeshObject(*assembly.mesh, colors, painter, model_.warnings);
    }
    CheckLimit(CountParts(build), kModelInstances);
    for (const Assembly::Component& item : build.components) Place(item, Node::kRoot);
    model_.up = {0, 0, 1};
    model_.unit = root_->unit;
    return std::move(model_);
  }

 private:
  std::string RootPath() {
    if (const std::optional<SideFile> file = files_.Find("_rels/.rels")) {
      pugi::xml_document document;
      ParseXml(AsText(file->bytes.view), document);
      for (const pugi::xml_node link : Children(document.document_element(), "Relationship")) {
        if (Attribute(link, "Type").ends_with("/3dmodel"))
          return std::string(Attribute(link, "Target"));
      }
    }
    return "/3D/3dmodel.model";
  }

  ModelPart& OpenPart(std::string_view path) {
    const SideFile file = files_.Require("model part", path);
    return parts_.try_emplace(file.path, file, files_).first->second;
  }

  // `reference` is a build item or a component, in `from`.
  void AddComponent(Assembly& parent, ModelPart& from, pugi::xml_node reference, uint8_t filament,
                    uint64_t depth) {
    const std::string_view path = Attribute(reference, "path");
    ModelPart& part = path.empty() ? from : OpenPart(path);
    const Assembly& child =
        Resolve(part, ParseId(Attribute(reference, "objectid")), filament, depth + 1);
    const double scale = part.millimetres / from.millimetres;
    parent.components.push_back(
        {TransformOf(from, reference) * Scaling({scale, scale, scale}), &child});
    parent.depth = std::max(parent.depth, child.depth + 1);
    CheckLimit(parent.depth, kModelNesting);
    CheckLimit(parent.instances += child.instances, kModelInstances);
    CheckLimit(parent.triangles += child.triangles, kModelPrimitives);
  }

  const Assembly& Resolve(ModelPart& part, uint32_t id, uint8_t filament, uint64_t depth) {
    CheckLimit(depth, kModelNesting);
    static const SlicerObject kNoSettings;
    const auto listed = &part == root_ ? slicer_.objects.find(id) : slicer_.objects.end();
    const SlicerObject& settings = listed == slicer_.objects.end() ? kNoSettings : listed->second;
    if (listed != slicer_.objects.end()) filament = settings.filament;
    Assembly*& known = by_object_[{part.path, id, filament}];
    if (known != nullptr && !known->complete) {
      throw part.Failure(
          fmt::format("Object {} contains itself: its components form a cycle.", id));
    }
    if (known != nullptr) return *known;

    Assembly& assembly = *(known = &assemblies_.emplace_back());
    const pugi::xml_node object = part.Object(id);
    if (const pugi::xml_node mesh = Child(object, "mesh")) {
      assembly.mesh.emplace(MeshObject{part, object, filament, settings.ranges});
      assembly.triangles = part.ListOf(mesh, "triangles").indices.size() / 3;
      assembly.complete = true;
      return assembly;
    }
    std::map<uint32_t, size_t> uses;
    for (const pugi::xml_node component : Children(Child(object, "components"), "component")) {
      const uint32_t child = ParseId(Attribute(component, "objectid"));
      const SlicerVolume volume = settings.VolumeOf(child, uses[child]++);
      if (volume.solid) {
        AddComponent(assembly, part, component, volume.filament == 0 ? filament : volume.filament,
                     depth);
      } else {
        model_.warnings.Add(SkippedVolumesWarning());
      }
    }
    assembly.complete = true;
    return assembly;
  }

  // 3MF's matrices act on row vectors.
  static Mat4 TransformOf(const ModelPart& part, pugi::xml_node reference) {
    const std::string_view text = Trim(Attribute(reference, "transform"));
    Mat4 transform;
    if (text.empty()) return transform;
    const std::vector<double> numbers = ParseNumbers(text);
    if (numbers.size() != 12) {
      throw part.Failure(fmt::format("The transform {} must be twelve numbers.", Quote(text)));
    }
    for (size_t i = 0; i < numbers.size(); ++i) transform[i % 3][i / 3] = numbers[i];
    return transform;
  }

  [[nodiscard]] bool UsesSeveralFilaments() const {
    std::bitset<256> used;
    for (const Assembly& assembly : assemblies_) {
      if (!assembly.mesh) continue;
      ThrowIfStopped();
      const Buffer<uint8_t> filaments = FilamentsOf(*assembly.mesh);
      if (filaments.empty()) used.set(assembly.mesh->filament);
      for (const uint8_t filament : filaments) used.set(filament);
    }
    return used.reset(0).count() > 1;
  }

  // Whether the last node can hold one more instance, which takes a third of a node's memory. With
  // several parts, that would change the order of drawing.
  [[nodiscard]] bool Repeats(const Node& leaf, int32_t parent) const {
    if (leaf.parts.size() != 1 || model_.nodes.empty()) return false;
    const Node& last = model_.nodes.back();
    return last.parent == parent && last.parts.size() == 1 &&
           last.parts[0].mesh == leaf.parts[0].mesh;
  }

  void Place(const Assembly::Component& component, int32_t parent) {
    const Assembly& assembly = *component.assembly;
    ThrowIfStopped();
    const Mat4 transform = component.transform * assembly.leaf.transform;
    if (Repeats(assembly.leaf, parent)) {
      Node& node = model_.nodes.back();
      if (node.instances.empty()) node.instances.push_back(std::exchange(node.transform, {}));
      node.instances.push_back(transform);
      return;
    }
    const auto index = static_cast<int32_t>(model_.nodes.size());
    model_.nodes.push_back({parent, transform, assembly.leaf.parts});
    for (const Assembly::Component& child : assembly.components) Place(child, index);
  }

  Model model_;
  Archive archive_;
  ModelFile package_;
  SideFiles files_;
  SlicerProject slicer_;
  std::map<std::string, ModelPart> parts_;
  ModelPart* root_ = nullptr;
  std::deque<Assembly> assemblies_;
  std::map<std::tuple<std::string_view, uint32_t, uint8_t>, Assembly*> by_object_;
};

}  // namespace

bool IsThreeMf(ByteView bytes) {
  if (!IsZip(bytes)) return false;
  try {
    return std::ranges::any_of(Archive({bytes}).List(), [](const std::string& path) {
      const std::string lower = LowerCase(path);
      return lower.ends_with(".model") && (lower.starts_with("3d/") || FolderOf(lower).empty());
    });
  } catch (const Error& error) {
    if (error.kind == ErrorKind::kStopped) throw;
    return false;  // ReadZip reports it
  }
}

Model ReadThreeMf(const ModelFile& file) { return Reader(file).Run(); }

}  // namespace rasterd
