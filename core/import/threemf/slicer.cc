#include "core/import/threemf/slicer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "core/base/stopping.h"
#include "core/import/threemf/xml.h"

namespace rasterd {
namespace {

std::string_view Setting(pugi::xml_node node, const char* key) {
  return node.find_child_by_attribute("metadata", "key", key).attribute("value").value();
}

uint8_t FilamentOf(pugi::xml_node node) {
  const uint32_t filament = ParseId(Setting(node, "extruder"));
  return filament <= UINT8_MAX ? static_cast<uint8_t>(filament) : 0;
}

void ReadObjects(const FileSource& archive, const std::string& path, SlicerProject& project) {
  const std::optional<SharedBytes> file = archive.Open(path);
  if (!file) return;
  // Slicers have written names unescaped. What precedes such a fault is still read.
  pugi::xml_document document;
  document.load_buffer(file->view.data(), file->view.size());
  for (const pugi::xml_node node : Children(document.document_element(), "object")) {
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

// The entries of the list from `key` to `end`; without their quotes, blank ones are empty.
std::vector<std::string_view> ColorList(std::string_view text, std::string_view key, char separator,
                                        char end) {
  const size_t start = text.find(key);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + key.size());
  text = text.substr(0, text.find(end));
  constexpr size_t kMostFilaments = 255;
  std::vector<std::string_view> entries;
  while (!text.empty() && entries.size() < kMostFilaments) {
    const std::string_view entry = text.substr(0, text.find(separator));
    const std::string_view color = entry.substr(std::min(entry.find('#'), entry.size()));
    entries.push_back(color.substr(0, color.find('"')));
    text.remove_prefix(std::min(text.size(), entry.size() + 1));
  }
  return entries;
}

std::vector<Rgba8> ReadFilamentColors(const FileSource& archive) {
  std::vector<std::string_view> colors;
  std::optional<SharedBytes> file = archive.Open("Metadata/project_settings.config");
  if (file) {
    colors = ColorList(AsText(file->view), "\"filament_colour\"", ',', ']');
  } else if (file = archive.Open("Metadata/Slic3r_PE.config"); file) {
    // An extruder's colour, where one is set, hides its filament's.
    colors = ColorList(AsText(file->view), "; extruder_colour =", ';', '\n');
    const auto filaments = ColorList(AsText(file->view), "; filament_colour =", ';', '\n');
    colors.resize(std::max(colors.size(), filaments.size()));
    for (size_t i = 0; i < filaments.size(); ++i) {
      if (colors[i].empty()) colors[i] = filaments[i];
    }
  }
  std::vector<Rgba8> parsed(colors.size());
  std::ranges::transform(colors, parsed.begin(), ParseColor);
  return parsed;
}

// A painted triangle is a tree of ever smaller triangles, in hexadecimal digits from last to
// first. A digit's low two bits count the sides that are split. With none, its high two are the
// filament, where 3 means that further digits add to it.
class Paint {
 public:
  explicit Paint(std::string_view digits) : digits_(digits) {}

  uint8_t Prevailing() {
    Cover(1, 0);
    return static_cast<uint8_t>(std::ranges::max_element(shares_) - shares_.begin());
  }

 private:
  unsigned NextDigit() {
    unsigned digit = 0;
    if (digits_.empty()) return digit;
    std::from_chars(&digits_.back(), &digits_.back() + 1, digit, 16);
    digits_.remove_suffix(1);
    check_.Step();
    return digit;
  }

  void Cover(float share, int depth) {
    constexpr int kDeepest = 32;
    if (digits_.empty() || depth > kDeepest) return;
    const unsigned digit = NextDigit();
    const unsigned children = digit % 4 + 1;
    if (children > 1) {
      for (unsigned i = 0; i < children; ++i)
        Cover(share / static_cast<float>(children), depth + 1);
      return;
    }
    size_t filament = digit / 4;
    for (unsigned more = filament == 3 ? 15 : 0; more == 15; filament += more) more = NextDigit();
    if (filament < shares_.size()) shares_[filament] += share;
  }

  std::string_view digits_;
  StopCheck check_;
  std::array<float, 33> shares_{};
};

}  // namespace

SlicerProject ReadSlicerProject(const FileSource& archive) {
  SlicerProject project;
  ReadObjects(archive, "Metadata/model_settings.config", project);
  ReadObjects(archive, "Metadata/Slic3r_PE_model.config", project);
  project.filament_colors = ReadFilamentColors(archive);
  return project;
}

uint8_t PrevailingFilament(std::string_view paint) { return Paint(paint).Prevailing(); }

}  // namespace rasterd
