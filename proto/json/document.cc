#include "proto/json/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/base/parsing.h"
#include "proto/json/syntax_error.h"
#include "proto/limits.h"

namespace rasterd {
namespace {

// Builds the tree as nlohmann's own parser does, and also bounds its depth, refuses a repeated key
// and words the errors for people.
class TreeBuilder final : public nlohmann::json_sax<Json> {
 public:
  static Json Parse(std::string_view text) {
    TreeBuilder builder(text);
    builder.open_.emplace_back();
    Json::sax_parse(text, &builder, Json::input_format_t::json, true, /*ignore_comments=*/true);
    return std::move(builder.open_.front().values.front());
  }

  bool null() override { return Add(nullptr); }
  bool boolean(bool value) override { return Add(value); }
  bool number_integer(int64_t value) override { return Add(value); }
  bool number_unsigned(uint64_t value) override { return Add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return Add(value); }
  bool string(std::string& value) override { return Add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_array(size_t /*size*/) override { return Open(); }
  bool start_object(size_t /*size*/) override { return Open(); }
  bool end_array() override { return Add(Close().values); }

  bool key(std::string& name) override {
    std::vector<std::string>& keys = open_.back().keys;
    const bool repeated = std::ranges::find(keys, name) != keys.end();
    keys.push_back(std::move(name));
    if (keys.size() > kKeysInObject.most) throw LimitError(kKeysInObject, Pointer());
    if (!repeated) return true;
    throw Error(ErrorKind::kInvalid, "duplicate_key",
                fmt::format("{} is given twice. Keep one of them.", Pointer()), Pointer());
  }

  bool end_object() override {
    Container container = Close();
    // Growing this map would copy its values, so it is made at its full size.
    Json::object_t members;
    members.reserve(container.keys.size());
    for (size_t i = 0; i < container.keys.size(); ++i) {
      members.emplace_back(std::move(container.keys[i]), std::move(container.values[i]));
    }
    return Add(std::move(members));
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    throw SyntaxError(text_, position, error.what());
  }

 private:
  struct Container {
    std::vector<std::string> keys;  // of an object
    Json::array_t values;
  };

  explicit TreeBuilder(std::string_view text) : text_(text) {}

  bool Add(Json value) {
    open_.back().values.push_back(std::move(value));
    return true;
  }

  bool Open() {
    if (open_.size() > kSceneNesting.most) throw LimitError(kSceneNesting, Pointer());
    // Most lists are vectors or colours, which would otherwise grow three times.
    constexpr size_t kUsualSize = 4;
    open_.emplace_back().values.reserve(kUsualSize);
    return true;
  }

  Container Close() {
    Container container = std::move(open_.back());
    open_.pop_back();
    return container;
  }

  [[nodiscard]] std::string Pointer() const {
    std::string pointer;
    for (size_t i = 1; i < open_.size(); ++i) {
      const auto& [keys, values] = open_[i];
      pointer += PointerStep(keys.empty() ? std::to_string(values.size()) : keys.back());
    }
    return pointer;
  }

  std::string_view text_;
  std::vector<Container> open_;  // the first holds the root
};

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
Json ReadWord(std::string_view text) {
  if (Json::accept(text)) return TreeBuilder::Parse(text);
  const std::string_view trimmed = text.substr(std::min(text.find_first_not_of(" +"), text.size()));
  if (const std::optional<double> number = ParseNumber(trimmed, -DBL_MAX, DBL_MAX)) return *number;
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

Json ReadSetting(std::string_view text) {
  if (Json::accept(text) || text.find(',') == std::string::npos) return ReadWord(text);
  // A shell or a URL often takes the quotes out of ["a","b"].
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  Json::array_t elements;
  for (const std::string_view word : Split(text, ',')) elements.push_back(ReadWord(word));
  return elements;
}

// The place at a dotted path, and its JSON Pointer.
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
      place = &(*place)[std::string(step)];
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
  return {place, pointer};
}

}  // namespace

Document::Document(std::string_view text) {
  if (text.size() > kSceneBytes.most) throw LimitError(kSceneBytes, "");
  root_ = std::make_unique<Json>(TreeBuilder::Parse(text));
}

Document::~Document() = default;

void Document::Set(std::string_view path, std::string_view text) {
  const auto [place, pointer] = MakePlace(*root_, path);
  *place = ReadSetting(text);
  setting_texts_[pointer] = text;
}

void Document::SetString(std::string_view path, std::string_view text) {
  *MakePlace(*root_, path).first = text;
}

}  // namespace rasterd
