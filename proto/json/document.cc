#include "proto/json/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/base/json_tree.h"
#include "core/base/lfs_pointer.h"
#include "core/base/parsing.h"
#include "core/base/utf16.h"
#include "proto/json/syntax_error.h"
#include "proto/limits.h"

namespace rasterd {
namespace {

// Replaces what is at `place`.
void ParseInto(std::string_view text, Json& place) {
  try {
    JsonTree<Json> tree(text, {kSceneNesting.most, kKeysInObject.most, /*keys_may_repeat=*/false});
    place.swap(tree.root);
  } catch (const JsonError& error) {
    using Fault = JsonError::Fault;
    if (error.fault == Fault::kSyntax) throw SyntaxError(text, error.position, error.what());
    if (error.fault == Fault::kTooDeep) throw LimitError(kSceneNesting, error.pointer);
    if (error.fault == Fault::kTooManyKeys) throw LimitError(kKeysInObject, error.pointer);
    throw Error(ErrorKind::kInvalid, "duplicate_key",
                fmt::format("{} is given twice. Keep one of them.", error.pointer), error.pointer);
  }
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

// JSON if the text is; else a number as people type it, such as .5; else a string.
void ReadWord(std::string_view text, Json& place) {
  if (Json::accept(text)) return ParseInto(text, place);
  const std::string_view trimmed = text.substr(std::min(text.find_first_not_of(" +"), text.size()));
  const std::optional<double> number = ParseNumber(trimmed, -DBL_MAX, DBL_MAX);
  place = number ? Json(*number)
                 : Json(text.substr(std::min(text.find_first_not_of(' '), text.size())));
}

void ReadSetting(std::string_view text, Json& place) {
  if (Json::accept(text) || text.find(',') == std::string::npos) return ReadWord(text, place);
  // A shell or a URL often takes the quotes out of ["a","b"].
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  place = Json::array();
  for (const std::string_view word : Split(text, ',')) {
    ThrowIfStopped();
    ReadWord(word, place.emplace_back());
  }
}

// The place at a dotted path, emptied, and its JSON Pointer.
std::pair<Json*, std::string> MakePlace(Json& root, std::string_view path) {
  const std::vector<std::string_view> steps = Split(path, '.');
  if (steps.size() > kSceneNesting.most) throw LimitError(kSceneNesting, "");
  Json* place = &root;
  std::string pointer;
  for (const std::string_view step : steps) {
    const std::optional<size_t> index = ParseNumber<size_t>(step, 0, SIZE_MAX);
    if (place->is_null()) *place = index ? Json::array() : Json::object();
    if (place->is_object()) {
      if (place->size() > kKeysInObject.most) throw LimitError(kKeysInObject, pointer);
      place = &MemberOf(*place, std::string(step)).second;
    } else if (place->is_array() && index && *index <= place->size()) {
      place = &(*place)[*index];
    } else {
      const std::string reason =
          place->is_array()
              ? fmt::format("is a list, so an index from 0 to {} must follow", place->size())
              : "is not an object or a list. Set it as a whole";
      throw Error(
          ErrorKind::kInvalid, "invalid_setting",
          fmt::format("{} cannot be set: {} {}.", Excerpt(path), PlaceName(pointer), reason),
          pointer);
    }
    pointer += PointerStep(step);
  }
  Dismantle(*place);
  return {place, pointer};
}

}  // namespace

Document::Document(std::string_view text) {
  if (text.size() > kSceneBytes.most) throw LimitError(kSceneBytes, "");
  RefuseLfsPointer(text, "the scene");
  root_ = std::make_unique<Json>();
  ParseInto(AsText(Utf8Of({AsBytes(text)}).view), *root_);
}

Document::Document(Json&& tree, std::vector<NumberArray> arrays)
    : root_(std::make_unique<Json>(std::move(tree))), extras_{.arrays = std::move(arrays)} {}

Document::~Document() { Dismantle(*root_); }

void Document::Set(std::string_view path, std::string_view text) {
  const auto [place, pointer] = MakePlace(*root_, path);
  ReadSetting(text, *place);
  extras_.setting_texts[pointer] = text;
}

void Document::SetString(std::string_view path, std::string_view text) {
  *MakePlace(*root_, path).first = text;
}

}  // namespace rasterd
