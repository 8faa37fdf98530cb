#include "core/import/threemf/build.h"

#include <fmt/core.h>

#include <set>

#include "core/base/text.h"
#include "core/import/limits.h"
#include "core/import/threemf/defects.h"
#include "core/import/xml.h"

namespace rasterd {
namespace {

// 3MF's matrices act on row vectors.
Mat4 TransformOf(const ModelPart& part, pugi::xml_node reference) {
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

uint32_t ObjectIdOf(pugi::xml_node reference) { return ParseId(Attribute(reference, "objectid")); }

// Components with a slice stack stand in for it only if they say so.
bool HasOwnSurface(pugi::xml_node object) {
  if (!MeshOf(object).empty()) return true;
  return !Attribute(object, "slicestackid").empty() &&
         (Attribute(object, "meshresolution") == "lowres" || Child(object, "components").empty());
}

}  // namespace

Build::Build(ModelPart& root, ModelParts& parts, const SlicerProject& slicer, Warnings& warnings)
    : root_(root), parts_(parts), slicer_(slicer), warnings_(warnings) {
  Child(root.Build(), "item").empty() ? AddUnusedObjects() : AddItems();
}

void Build::AddItems() {
  std::map<uint32_t, uint32_t> uses;
  for (const pugi::xml_node item : Children(root_.Build(), "item")) {
    const ObjectInstance instance = {ObjectIdOf(item), uses[ObjectIdOf(item)]++};
    if (AddComponent(whole, root_, item, 1, 0)) instances.push_back(instance);
  }
}

void Build::AddUnusedObjects() {
  std::set<uint32_t> used;
  const auto note = [&](pugi::xml_node reference) {
    if (Attribute(reference, "path").empty()) used.insert(ObjectIdOf(reference));
  };
  for (const auto& [id, object] : root_.Objects()) {
    const pugi::xml_node shape = Child(object, "booleanshape");
    note(shape);
    std::ranges::for_each(Children(shape, "boolean"), note);
    std::ranges::for_each(Children(Child(object, "components"), "component"), note);
    for (const char* role : {"clippingmesh", "representationmesh"}) {
      used.insert(ParseId(Attribute(Child(MeshOf(object), "beamlattice"), role)));
    }
  }
  for (const auto& [id, object] : root_.Objects()) {
    if (used.contains(id)) continue;
    whole.Add({Mat4(), &Resolve(root_, id, 1, 1)});
    instances.emplace_back(id, 0);
    warnings_.Add({"empty_build", "The file's build has no items, so all its objects are drawn."});
  }
}

bool Build::AddComponent(Assembly& parent, ModelPart& from, pugi::xml_node reference,
                         uint8_t filament, uint64_t depth) {
  ModelPart* part = nullptr;
  Mat4 transform;
  const std::optional<Error> defect = DefectOf([&] {
    part = &parts_.Follow(from, Attribute(reference, "path"));
    static_cast<void>(part->Object(ObjectIdOf(reference)));
    transform = TransformOf(from, reference);
  });
  if (defect) {
    warnings_.Add({"skipped_part", fmt::format("An object is left out. {}", defect->what())});
    if (!first_defect) first_defect = defect;
    return false;
  }
  const double scale = part->millimetres / from.millimetres;
  parent.Add({transform * Scaling({scale, scale, scale}),
              &Resolve(*part, ObjectIdOf(reference), filament, depth + 1)});
  return true;
}

const Assembly& Build::Resolve(ModelPart& part, uint32_t id, uint8_t filament, uint64_t depth) {
  CheckLimit(depth, kModelNesting);
  static const SlicerObject kNoSettings;
  const auto listed = &part == &root_ ? slicer_.objects.find(id) : slicer_.objects.end();
  const SlicerObject& settings = listed == slicer_.objects.end() ? kNoSettings : listed->second;
  if (listed != slicer_.objects.end()) filament = settings.filament;
  Assembly*& known = by_object_[{part.path, id, filament}];
  if (known != nullptr && !known->complete) {
    throw part.Failure(fmt::format("Object {} contains itself: its components form a cycle.", id));
  }
  if (known != nullptr) return *known;

  Assembly& assembly = *(known = &assemblies_.emplace_back());
  const pugi::xml_node object = part.Object(id);
  if (HasOwnSurface(object)) {
    assembly.mesh.emplace(MeshObject{part, object, filament, settings.ranges});
    assembly.triangles = assembly.mesh->Triangles().indices.size() / 3;
    assembly.beams = assembly.mesh->BeamCount();
  } else if (const pugi::xml_node shape = Child(object, "booleanshape")) {
    AddBooleans(assembly, part, shape, filament, depth);
  } else if (const pugi::xml_node components = Child(object, "components")) {
    std::map<uint32_t, size_t> uses;
    for (const pugi::xml_node component : Children(components, "component")) {
      const uint32_t child = ObjectIdOf(component);
      const SlicerVolume volume = settings.VolumeOf(child, uses[child]++);
      if (volume.solid) {
        AddComponent(assembly, part, component, volume.filament == 0 ? filament : volume.filament,
                     depth);
      } else {
        warnings_.Add(SkippedVolumesWarning());
      }
    }
  } else {
    WarnOfUnknownShape(part, object);
  }
  assembly.complete = true;
  in_order.push_back(&assembly);
  return assembly;
}

// A union looks the same as its operands drawn together.
void Build::AddBooleans(Assembly& assembly, ModelPart& part, pugi::xml_node shape, uint8_t filament,
                        uint64_t depth) {
  if (!AddComponent(assembly, part, shape, filament, depth)) return;
  for (const pugi::xml_node operand : Children(shape, "boolean")) {
    AddComponent(assembly, part, operand, filament, depth);
  }
  const std::string_view operation = Attribute(shape, "operation");
  if (operation == "difference") {
    assembly.operation = BooleanOperation::kDifference;
  } else if (operation == "intersection") {
    assembly.operation = BooleanOperation::kIntersection;
  } else if (!operation.empty() && operation != "union") {
    warnings_.Add(
        {"unsupported_feature",
         fmt::format("{}: The boolean operation {} is not known, and is drawn as a union.",
                     part.path, Quote(operation))});
  }
}

void Build::WarnOfUnknownShape(const ModelPart& part, pugi::xml_node object) {
  const pugi::xml_node shape = object.find_child([](pugi::xml_node child) {
    return child.type() == pugi::node_element && LocalName(child.name()) != "metadatagroup";
  });
  const std::string cause = shape.empty() ? "it has no shape"
                                          : fmt::format("a shape of the kind {} is not read",
                                                        Quote(LocalName(shape.name())));
  warnings_.Add({"skipped_part", fmt::format("{}: Object {} is left out: {}.", part.path,
                                             ParseId(Attribute(object, "id")), cause)});
}

}  // namespace rasterd
