#pragma once
#include <optional>
#include <string_view>
#include <vector>

#include "core/import/dae/document.h"

// The lists in an element's text. Long ones are parsed in parallel.
namespace rasterd::dae {

// These two throw an Error at a word that is no number.
Buffer<double> ReadNumbers(const Document& document, Element element);
// A negative index becomes kNoId.
Buffer<uint32_t> ReadIndices(const Document& document, Element element);

std::vector<std::string_view> ReadWords(const Document& document, Element element);

// The finite number that a text starts with. "true" is 1 and "false" is 0.
std::optional<double> NumberIn(std::string_view text);
inline std::optional<double> NumberIn(Element element) { return NumberIn(TextOf(element)); }

}  // namespace rasterd::dae
