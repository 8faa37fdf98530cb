#include "core/import/threemf/slicer.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/import/colors.h"
#include "core/import/threemf/defects.h"
#include "core/import/xml.h"

namespace rasterd {
namespace {

std::string_view Setting(pugi::xml_node node, const char* key) {
  return node.find_child_by_attribute("metadata", "key", key).attribute("value").value();
}

uint8_t FilamentOf(pugi::xml_node node) {
  const uint32_t filament = ParseId(Setting(node, "extruder"));
  return filament <= UINT8_MAX ? static_cast<uint8_t>(filament) : 0;
}

void ReadObjects(pugi::xml_node config, SlicerProject& project) {
  for (const pugi::xml_node node : Children(config, "object")) {
    SlicerObject& object = project.objects[ParseId(Attribute(node, "id"))];
    object.filament = std::max<uint8_t>(FilamentOf(node), 1);
    for (const pugi::xml_node part : Children(node, "part")) {
      const std::string_view kind = Attribute(part, "subtype");
      object.components[ParseId(Attribute(part, "id"))].push_back(
          {kind.empty() || kind == "normal_part", FilamentOf(part)});
    }
    for (const pugi::xml_node volume : Children(node, "volume")) {
      const std::string_view kind = Setting(volume, "volume_type");
      object.ranges.push_back(
          {kind.empty() ? Setting(volume, "modifier") != "1" : kind == "ModelPart",
           FilamentOf(volume), ParseId(Attribute(volume, "firstid")),
           ParseId(Attribute(volume, "lastid"))});
    }
  }
}

void ReadPlates(pugi::xml_node config, SlicerProject& project) {
  constexpr uint32_t kMostPlates = 1000;  // the slicers have 36
  for (const pugi::xml_node plate : Children(config, "plate")) {
    uint32_t number = ParseId(Setting(plate, "plater_id"));
    if (number == 0 || number > kMostPlates)
      number = std::min(project.plate_count + 1, kMostPlates);
    project.plate_count = std::max(project.plate_count, number);
    for (const pugi::xml_node entry : Children(plate, "model_instance")) {
      const std::string_view instance = Setting(entry, "instance_id");
      project.plates.try_emplace(
          {ParseId(Setting(entry, "object_id")), instance.empty() ? 0 : ParseId(instance)}, number);
    }
  }
}

void ReadLayout(std::string_view text, SlicerProject& project) {
  if (Trim(text).empty()) return;
  // Slicers have written names unescaped. What precedes such a fault is still read.
  pugi::xml_document document;
  const std::optional<Error> defect = DefectOf([&] { ParseXml(text, document); });
  ReadObjects(document.document_element(), project);
  ReadPlates(document.document_element(), project);
  if (defect) throw Error(*defect);
}

// From after `key` to before `end`.
std::string_view ValueOf(std::string_view text, std::string_view key, char end) {
  const size_t start = text.find(key);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + key.size());
  return text.substr(0, text.find(end));
}

// Nothing for a blank entry.
std::vector<std::optional<Rgba8>> ColorList(std::string_view text, char separator) {
  constexpr size_t kMostFilaments = 255;
  std::vector<std::optional<Rgba8>> colors;
  while (!text.empty() && colors.size() < kMostFilaments) {
    const std::string_view entry = text.substr(0, text.find(separator));
    const std::string_view color = entry.substr(std::min(entry.find('#'), entry.size()));
    colors.push_back(ParseColor(color.substr(0, color.find('"'))));
    text.remove_prefix(std::min(text.size(), entry.size() + 1));
  }
  return colors;
}

void ReadBambuSettings(std::string_view text, SlicerProject& project) {
  for (const auto& color : ColorList(ValueOf(text, "\"filament_colour\"", ']'), ',')) {
    project.filament_colors.push_back(color.value_or(kPlainColor));
  }
}

void ReadPrusaSettings(std::string_view text, SlicerProject& project) {
  project.bed_shape = ValueOf(text, "; bed_shape =", '\n');
  if (!project.filament_colors.empty()) return;
  // An extruder's colour, where one is set, hides its filament's.
  auto extruders = ColorList(ValueOf(text, "; extruder_colour =", '\n'), ';');
  auto filaments = ColorList(ValueOf(text, "; filament_colour =", '\n'), ';');
  const size_t count = std::max(extruders.size(), filaments.size());
  extruders.resize(count);
  filaments.resize(count);
  for (size_t i = 0; i < count; ++i) {
    project.filament_colors.push_back(extruders[i].value_or(filaments[i].value_or(kPlainColor)));
  }
}

}  // namespace

SlicerProject ReadSlicerProject(const FileSource& archive, const std::string& folder,
                                Warnings& warnings) {
  SlicerProject project;
  const auto read = [&](const char* name, void (*reader)(std::string_view, SlicerProject&)) {
    const std::optional<Error> defect = DefectOf([&] {
      const std::optional<SharedBytes> file = archive.Open(folder + "Metadata/" + name);
      if (file) reader(AsText(file->view), project);
    });
    if (!defect) return;
    warnings.Add(
        {"bad_settings", fmt::format("Some of the slicer's settings in {} are left out, so "
                                     "plates, volumes or colours may be wrong. {}",
                                     name, defect->what())});
  };
  read("model_settings.config", ReadLayout);
  read("Slic3r_PE_model.config", ReadLayout);
  read("project_settings.config", ReadBambuSettings);
  read("Slic3r_PE.config", ReadPrusaSettings);
  return project;
}

}  // namespace rasterd
