#pragma once
#include <cstdint>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/color.h"

// Elements and attributes are known by their local names, whatever their prefixes.
namespace rasterd {

inline std::string_view LocalName(std::string_view name) { return name.substr(name.find(':') + 1); }

struct XmlFault {
  size_t offset;
  std::string detail;  // a sentence
};
std::optional<XmlFault> TryParseXml(std::string_view text, pugi::xml_document& document);
// Throws an Error that gives the line.
void ParseXml(std::string_view text, pugi::xml_document& document);

std::vector<pugi::xml_node> Children(pugi::xml_node parent, std::string_view name);
// Null if there is none.
pugi::xml_node Child(pugi::xml_node parent, std::string_view name);
// Empty if there is none.
std::string_view Attribute(pugi::xml_node node, std::string_view name);

// kNoId unless the text is a whole number below that.
uint32_t ParseId(std::string_view text);
std::vector<uint32_t> ParseIds(std::string_view text);
// Stops at the first word that is no finite number.
std::vector<double> ParseNumbers(std::string_view text);
// Nothing unless the attribute is a finite number.
std::optional<double> NumberOf(pugi::xml_node node, std::string_view name);
// "#rrggbb" or "#rrggbbaa", also without the '#'.
std::optional<Rgba8> ParseColor(std::string_view text);

}  // namespace rasterd
