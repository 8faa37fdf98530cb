#include "core/import/fbx/document.h"

#include "core/base/stopping.h"
#include "core/import/bad_model.h"

namespace rasterd::fbx {
namespace {

// Text has "Kind::name", and binary "name\0\1Kind".
std::string_view BareName(std::string_view name, bool binary) {
  if (binary) return name.substr(0, name.find(std::string_view("\0\1", 2)));
  const size_t colons = name.find("::");
  return colons == std::string_view::npos ? name : name.substr(colons + 2);
}

bool IsOf(const Link& link, std::string_view kind, std::string_view subkind) {
  return link.object->kind == kind && (subkind.empty() || link.object->subkind == subkind);
}

}  // namespace

std::vector<const Object*> Object::Sources(std::string_view of_kind,
                                           std::string_view of_subkind) const {
  ThrowIfStopped();
  std::vector<const Object*> found;
  for (const Link& link : sources) {
    if (IsOf(link, of_kind, of_subkind)) found.push_back(link.object);
  }
  return found;
}

const Object* Object::Source(std::string_view of_kind, std::string_view of_subkind) const {
  ThrowIfStopped();
  for (const Link& link : sources) {
    if (IsOf(link, of_kind, of_subkind)) return link.object;
  }
  return nullptr;
}

Document::Document(ByteView file) : Tree(file) {
  const Record& root = Root();
  for (const char* needed : {"Objects", "Connections"}) {
    if (root[needed]) continue;
    throw BadModel(std::string("The file has no record \"") + needed +
                   "\", so it is cut short or is no FBX scene. Copy or export it again.");
  }
  for (const Record& type : root["Definitions"]) {
    ThrowIfStopped();
    templates_.try_emplace(type.String(), type["PropertyTemplate"], nullptr);
  }
  const Record& settings = root["GlobalSettings"];
  settings_ = {settings ? settings : root["Objects"]["GlobalSettings"], nullptr};
  is_from_blender_ = root["Creator"].String().starts_with("Blender") ||
                     root["FBXHeaderExtension"]["Creator"].String().starts_with("Blender");
  ReadObjects();
  ReadLinks();
}

const Object* Document::Find(const std::optional<Value>& id) const {
  if (!id) return nullptr;
  const auto found = indices_.find({id->integer, id->string.value_or("")});
  return found != indices_.end() ? &objects_[found->second] : nullptr;
}

void Document::ReadObjects() {
  StopCheck check;
  for (const Record& record : Root()["Objects"]) {
    check.Step();
    const std::optional<Value> id = record.At(0);
    if (!id) continue;
    const size_t name = id->string ? 0 : 1;
    const auto defaults = templates_.find(record.name);
    // 0 is the root's.
    if (id->string || id->integer != 0) {
      indices_.try_emplace({id->integer, id->string.value_or("")}, objects_.size());
    }
    objects_.push_back({&record, record.name, record.String(name + 1),
                        BareName(record.String(name), record.binary),
                        defaults != templates_.end() ? &defaults->second : nullptr});
  }
}

void Document::ReadLinks() {
  StopCheck check;
  for (const Record& record : Root()["Connections"]) {
    check.Step();
    ValueReader values(record);
    const std::string_view type = values.Next().value_or(Value{}).string.value_or("");
    if (type != "OO" && type != "OP") continue;
    const Object* source = Find(values.Next());
    const Object* destination = Find(values.Next());
    if (source == nullptr || destination == nullptr) continue;
    const std::string_view property = values.Next().value_or(Value{}).string.value_or("");
    objects_[IndexOf(*destination)].sources.push_back({source, property});
    objects_[IndexOf(*source)].destinations.push_back({destination, property});
  }
}

}  // namespace rasterd::fbx
