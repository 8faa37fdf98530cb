#include "core/import/xml.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "core/base/allocate.h"
#include "core/import/bad_model.h"
#include "core/import/scanner.h"
#include "core/import/surface.h"

namespace rasterd {

namespace {

// pugixml lets exceptions pass, and asks for memory every few hundred nodes.
void* AllocateForXml(size_t bytes) {
  ThrowIfStopped();
  return Allocate(bytes);
}

[[maybe_unused]] const bool kHooked =
    (pugi::set_memory_management_functions(AllocateForXml, Free), true);

// Every loop over a document comes by here.
bool HasLocalName(const char* full_name, std::string_view name) {
  ThrowIfStopped();
  return LocalName(full_name) == name;
}

}  // namespace

std::optional<XmlFault> TryParseXml(std::string_view text, pugi::xml_document& document) {
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
  if (result) return std::nullopt;
  const size_t offset = std::min(static_cast<size_t>(result.offset), text.size());
  if (offset + 1 >= text.size() && result.status != pugi::status_no_document_element) {
    return XmlFault{offset, "The XML is cut short. Copy or export the file again."};
  }
  constexpr size_t kLead = 30;
  return XmlFault{offset,
                  fmt::format("The XML is broken ({}) near {}.", LowerCase(result.description()),
                              Quote(text.substr(offset - std::min(offset, kLead))))};
}

void ParseXml(std::string_view text, pugi::xml_document& document) {
  if (const std::optional<XmlFault> fault = TryParseXml(text, document)) {
    throw BadModelAt(text, text.data() + fault->offset, fault->detail);
  }
}

std::vector<pugi::xml_node> Children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> children;
  for (const pugi::xml_node child : parent) {
    if (HasLocalName(child.name(), name)) children.push_back(child);
  }
  return children;
}

pugi::xml_node Child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return HasLocalName(child.name(), name); });
}

std::string_view Attribute(pugi::xml_node node, std::string_view name) {
  return node.find_attribute([&](pugi::xml_attribute a) { return HasLocalName(a.name(), name); })
      .value();
}

uint32_t ParseId(std::string_view text) {
  Scanner scanner(text);
  scanner.SkipSpace();
  int64_t id = 0;
  if (!scanner.ReadInteger(id) || id < 0 || id >= kNoId) return kNoId;
  scanner.SkipSpace();
  return scanner.AtEnd() ? static_cast<uint32_t>(id) : kNoId;
}

std::vector<uint32_t> ParseIds(std::string_view text) {
  std::vector<uint32_t> ids;
  Scanner scanner(text);
  for (scanner.SkipSpace(); !scanner.AtEnd(); scanner.SkipSpace()) {
    ThrowIfStopped();
    ids.push_back(ParseId(scanner.ReadWord()));
  }
  return ids;
}

std::vector<double> ParseNumbers(std::string_view text) {
  std::vector<double> numbers;
  Scanner scanner(text);
  double number = 0;
  for (scanner.SkipSpace(); scanner.ReadNumber(number) && std::isfinite(number);
       scanner.SkipSpace()) {
    ThrowIfStopped();
    numbers.push_back(number);
  }
  return numbers;
}

std::optional<double> NumberOf(pugi::xml_node node, std::string_view name) {
  const std::vector<double> numbers = ParseNumbers(Attribute(node, name));
  return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
}

std::optional<Rgba8> ParseColor(std::string_view text) {
  text = Trim(text);
  if (text.starts_with('#')) text.remove_prefix(1);
  if (text.size() != 6 && text.size() != 8) return std::nullopt;
  uint32_t bits = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, bits, 16).ptr != end) return std::nullopt;
  if (text.size() == 6) bits = bits << 8 | 255;
  const auto channel = [&](int shift) { return static_cast<uint8_t>(bits >> shift); };
  return Rgba8{channel(24), channel(16), channel(8), channel(0)};
}

}  // namespace rasterd
