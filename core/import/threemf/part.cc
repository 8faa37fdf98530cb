#include "core/import/threemf/part.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/threemf/xml.h"

namespace rasterd {
namespace {

double MillimetresIn(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 6> kUnits = {{{"micron", 0.001},
                                                                          {"millimeter", 1},
                                                                          {"centimeter", 10},
                                                                          {"inch", 25.4},
                                                                          {"foot", 304.8},
                                                                          {"meter", 1000}}};
  for (const auto& [name, millimetres] : kUnits) {
    if (unit == name) return millimetres;
  }
  throw BadModel(fmt::format(
      "The unit {} is none of micron, millimeter, centimeter, inch, foot and meter.", Quote(unit)));
}

}  // namespace

ModelPart::ModelPart(const SideFile& file, SideFiles& files) : path(file.path) {
  try {
    Parse(AsText(file.bytes.view));
  } catch (const Error& error) {
    throw Error(error.kind, error.code, Failure(error.what()).what());
  }
  const pugi::xml_node node = Child(document_.document_element(), "resources");
  resources = ReadResources(node, files);
  for (const pugi::xml_node object : Children(node, "object")) {
    objects_.try_emplace(ParseId(Attribute(object, "id")), object);
  }
}

void ModelPart::Parse(std::string_view text) {
  SplitPart split = ExtractLists(text);
  ParseXml(split.outline, document_);
  lists_ = std::move(split.lists);
  unit = LowerCase(Attribute(document_.document_element(), "unit"));
  if (unit.empty()) unit = "millimeter";
  millimetres = MillimetresIn(unit);
}

pugi::xml_node ModelPart::Object(uint32_t id) const {
  const auto found = objects_.find(id);
  if (found == objects_.end()) throw Failure(fmt::format("Object {} is used but not defined.", id));
  return found->second;
}

pugi::xml_node ModelPart::Build() const { return Child(document_.document_element(), "build"); }

const MeshList& ModelPart::ListOf(pugi::xml_node mesh, std::string_view name) const {
  static const MeshList kEmpty;
  const pugi::xml_node child = Child(mesh, name);
  if (child.first_child().empty()) return kEmpty;
  const uint32_t number = ParseId(child.child_value());
  if (number >= lists_.size()) throw Failure("The part must be saved in UTF-8, as 3MF requires.");
  return lists_[number];
}

Error ModelPart::Failure(std::string_view detail) const {
  return BadModel(fmt::format("{}: {}", path, detail));
}

}  // namespace rasterd
