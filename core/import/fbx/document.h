#pragma once
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "core/import/fbx/properties.h"
#include "core/import/fbx/tree.h"

namespace rasterd::fbx {

struct Object;

struct Link {
  const Object* object;
  std::string_view property;  // of the destination; empty if the link is to all of it
};

// A node, a mesh, a material, a curve and so on. A source belongs to its destinations, as a child
// does to its parent or a texture to a material.
struct Object {
  const Record* record;
  std::string_view kind;     // "Model", "Deformer", ...
  std::string_view subkind;  // "Mesh", "Skin", ...
  std::string_view name;
  const Properties* defaults = nullptr;
  std::vector<Link> sources;  // in the file's order, which numbers a node's materials
  std::vector<Link> destinations;

  // Reads them anew.
  [[nodiscard]] Properties ReadProperties() const { return {*record, defaults}; }
  // Of any subkind if that is empty.
  [[nodiscard]] std::vector<const Object*> Sources(std::string_view of_kind,
                                                   std::string_view of_subkind = {}) const;
  // The first, or null.
  [[nodiscard]] const Object* Source(std::string_view of_kind,
                                     std::string_view of_subkind = {}) const;
};

// A file's objects and their links. May be used from several threads.
class Document : public Tree {
 public:
  explicit Document(ByteView file);

  [[nodiscard]] const std::vector<Object>& Objects() const { return objects_; }
  // By the first value of its record: a number, or in version 6 a name. Null if there is none.
  [[nodiscard]] const Object* Find(const std::optional<Value>& id) const;
  [[nodiscard]] size_t IndexOf(const Object& object) const { return &object - objects_.data(); }

  [[nodiscard]] const Properties& Settings() const { return settings_; }
  // Blender writes linear colours, and its own shader's values under Phong's names.
  [[nodiscard]] bool IsFromBlender() const { return is_from_blender_; }

 private:
  using Id = std::pair<int64_t, std::string_view>;

  void ReadObjects();
  void ReadLinks();

  std::map<std::string_view, Properties> templates_;  // by kind
  std::vector<Object> objects_;
  std::map<Id, size_t> indices_;
  Properties settings_;
  bool is_from_blender_ = false;
};

}  // namespace rasterd::fbx
