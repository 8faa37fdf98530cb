#pragma once
#include <pugixml.hpp>
#include <string_view>

namespace rasterd {

// As much of it as can be read.
inline pugi::xml_document XmlOf(std::string_view text) {
  pugi::xml_document document;
  document.load_buffer(text.data(), text.size());
  return document;
}

}  // namespace rasterd
