#pragma once
#include <deque>
#include <map>
#include <tuple>

#include "core/import/threemf/assembly.h"

namespace rasterd {

// The objects that a root part's build reaches, resolved but not yet built. A reference to what is
// missing or broken is left out with a warning.
class Build {
 public:
  // All four must outlive this.
  Build(ModelPart& root, ModelParts& parts, const SlicerProject& slicer, Warnings& warnings);

  // Its components are the items.
  Assembly whole;
  std::vector<ObjectInstance> instances;  // for each item
  std::vector<Assembly*> in_order;        // each after those that it holds
  std::optional<Error> first_defect;      // of those for which a reference was left out

 private:
  void AddItems();
  void AddUnusedObjects();
  // `reference` is in `from`, and has an object's id, and perhaps its part and a transform. False
  // if it is left out.
  bool AddComponent(Assembly& parent, ModelPart& from, pugi::xml_node reference, uint8_t filament,
                    uint64_t depth);
  const Assembly& Resolve(ModelPart& part, uint32_t id, uint8_t filament, uint64_t depth);
  void AddBooleans(Assembly& assembly, ModelPart& part, pugi::xml_node shape, uint8_t filament,
                   uint64_t depth);
  void WarnOfUnknownShape(const ModelPart& part, pugi::xml_node object);

  ModelPart& root_;
  ModelParts& parts_;
  const SlicerProject& slicer_;
  Warnings& warnings_;
  std::deque<Assembly> assemblies_;
  std::map<std::tuple<std::string_view, uint32_t, uint8_t>, Assembly*> by_object_;
};

}  // namespace rasterd
