#include "core/import/threemf/part.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/text.h"
#include "core/base/utf16.h"
#include "core/import/bad_model.h"
#include "core/import/scanner.h"
#include "core/import/threemf/defects.h"
#include "core/import/xml.h"

namespace rasterd {
namespace {

struct Unit {
  std::string_view name;
  std::string_view symbol;  // which some programs write instead
  double millimetres;
};

constexpr std::array<Unit, 6> kUnits = {{{"millimeter", "mm", 1},
                                         {"micron", "um", 0.001},
                                         {"centimeter", "cm", 10},
                                         {"inch", "in", 25.4},
                                         {"foot", "ft", 304.8},
                                         {"meter", "m", 1000}}};

// Namespaces differ in their hosts and dates, but each has its extension's name as a folder. What
// is left out of these is named where it is met. Drafts of displacement before 2020 are another
// design.
bool IsKnownExtension(std::string_view uri) {
  constexpr std::array<std::string_view, 8> kKnown = {
      "/core/",  "/material/",          "/production/",      "/beamlattice/",
      "/slice/", "/booleanoperations/", "/displacement/202", "/trianglesets/"};
  return std::ranges::any_of(kKnown, [&](auto name) { return uri.find(name) != uri.npos; });
}

}  // namespace

ModelPart::ModelPart(const SideFile& file, SideFiles& files, Warnings& warnings)
    : path(file.path), text_(Utf8Of(file.bytes)) {
  try {
    Parse(warnings);
  } catch (const Error& error) {
    throw Error(error.kind, error.code, Failure(error.what()).what());
  }
  ReadUnit(warnings);
  CheckExtensions(warnings);
  const pugi::xml_node node = Child(document_.document_element(), "resources");
  resources = ReadResources(node, files, warnings);
  for (const pugi::xml_node object : Children(node, "object")) {
    objects_.try_emplace(ParseId(Attribute(object, "id")), object);
  }
  for (const pugi::xml_node stack : Children(node, "slicestack")) {
    slice_stacks_.try_emplace(ParseId(Attribute(stack, "id")), stack);
  }
}

void ModelPart::Parse(Warnings& warnings) {
  SplitPart split = ExtractLists(AsText(text_.view));
  lists_ = std::move(split.lists);
  const std::optional<Error> defect = DefectOf([&] { ParseXml(split.outline, document_); });
  if (!defect) return;
  // The tree has all that precedes the fault, and the build comes last.
  if (!Child(Build(), "item")) throw Error(*defect);
  warnings.Add({"truncated", fmt::format("{}: {} Any build items after that are left out.", path,
                                         defect->what())});
}

void ModelPart::ReadUnit(Warnings& warnings) {
  const std::string written = LowerCase(Trim(Attribute(document_.document_element(), "unit")));
  const auto* known = std::ranges::find_if(kUnits, [&](const Unit& candidate) {
    return written.empty() || written == candidate.name || written == candidate.symbol;
  });
  if (known == kUnits.end()) {
    warnings.Add({"unknown_unit",
                  fmt::format("{}: The unit {} is none of micron, millimeter, centimeter, inch, "
                              "foot and meter. It is taken for millimeter.",
                              path, Quote(written))});
    known = kUnits.begin();
  }
  unit = known->name;
  millimetres = known->millimetres;
}

void ModelPart::CheckExtensions(Warnings& warnings) const {
  const pugi::xml_node model = document_.document_element();
  Scanner prefixes(Attribute(model, "requiredextensions"));
  for (prefixes.SkipSpace(); !prefixes.AtEnd(); prefixes.SkipSpace()) {
    ThrowIfStopped();
    const std::string_view prefix = prefixes.ReadWord();
    const std::string_view uri = model.attribute(fmt::format("xmlns:{}", prefix).c_str()).value();
    if (IsKnownExtension(uri)) continue;
    constexpr size_t kLongestShown = 200;
    warnings.Add({"unsupported_extension",
                  fmt::format("The file requires the 3MF extension \"{}\", which is not read. What "
                              "it describes is left out.",
                              (uri.empty() ? prefix : uri).substr(0, kLongestShown))});
  }
}

pugi::xml_node ModelPart::Object(uint32_t id) const {
  const auto found = objects_.find(id);
  if (found == objects_.end()) throw Failure(fmt::format("Object {} is used but not defined.", id));
  return found->second;
}

pugi::xml_node ModelPart::SliceStack(uint32_t id) const {
  const auto found = slice_stacks_.find(id);
  if (found != slice_stacks_.end()) return found->second;
  throw Failure(fmt::format("Slice stack {} is used but not defined.", id));
}

pugi::xml_node ModelPart::Build() const { return Child(document_.document_element(), "build"); }

std::string_view ModelPart::Metadata(std::string_view name) const {
  for (const pugi::xml_node entry : Children(document_.document_element(), "metadata")) {
    if (Attribute(entry, "name") == name) return entry.child_value();
  }
  return {};
}

const MeshList& ModelPart::ListIn(pugi::xml_node element) const {
  static const MeshList kEmpty;
  if (element.first_child().empty()) return kEmpty;
  const uint32_t number = ParseId(element.child_value());
  if (number >= lists_.size()) throw Failure("The part must be saved in UTF-8, as 3MF requires.");
  return lists_[number];
}

const MeshList& ModelPart::ListOf(pugi::xml_node parent, std::string_view name) const {
  return ListIn(Child(parent, name));
}

Error ModelPart::Failure(std::string_view detail) const {
  return BadModel(fmt::format("{}: {}", path, detail));
}

ModelPart& ModelParts::Open(std::string_view path) {
  if (const auto failed = failures_.find(path); failed != failures_.end()) throw failed->second;
  try {
    const SideFile file = files_.Require("model part", path);
    return parts_.try_emplace(file.path, file, files_, warnings_).first->second;
  } catch (const Error& error) {
    failures_.emplace(path, error);
    throw;
  }
}

pugi::xml_node MeshOf(pugi::xml_node object) {
  const pugi::xml_node mesh = Child(object, "mesh");
  return mesh.empty() ? Child(object, "displacementmesh") : mesh;
}

}  // namespace rasterd
