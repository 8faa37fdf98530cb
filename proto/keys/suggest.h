#pragma once
#include <span>
#include <string>
#include <string_view>

namespace rasterd {

// " Did you mean "NEAREST"?", or nothing if no known word is like this one.
std::string Suggestion(std::string_view word, std::span<const std::string_view> known);

// The same, but only for a word that other programs use for one of the known ones.
std::string SuggestionByMeaning(std::string_view word, std::span<const std::string_view> known);

// "a", "b" or "c"
std::string Alternatives(std::span<const std::string_view> words);

}  // namespace rasterd
