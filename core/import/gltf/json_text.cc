#include "core/import/gltf/json_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/json_tree.h"
#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/limits.h"

namespace rasterd::gltf {
namespace {

using nlohmann::json;

// Null after a fault of syntax, whose message is left in `cause`.
std::shared_ptr<const json> Parse(std::string_view text, std::string& cause) {
  try {
    const auto tree = std::make_shared<const JsonTree<json>>(text, JsonRules{kModelNesting.most});
    return {tree, &tree->root};
  } catch (const JsonError& error) {
    if (error.fault == JsonError::Fault::kTooDeep) {
      CheckLimit(kModelNesting.most + 1, kModelNesting);
    }
    const std::string_view message = error.what();
    constexpr size_t kMostQuoted = 200;
    cause = message.substr(message.find(' ') + 1, kMostQuoted);
    return nullptr;
  }
}

// Of the string, the bare word or the single mark that `text` starts with.
size_t TokenLength(std::string_view text, StopCheck& check) {
  const auto ends_word = [](char c) {
    return IsSpace(c) || std::string_view("\",:[]{}").find(c) != std::string_view::npos;
  };
  size_t at = 1;
  if (text[0] == '"') {
    for (; at < text.size() && text[at] != '"'; at += text[at] == '\\' ? 2 : 1) check.Step();
    return std::min(at + 1, text.size());
  }
  for (; at < text.size() && !ends_word(text[0]) && !ends_word(text[at]); ++at) check.Step();
  return at;
}

// As C, Python and JavaScript print them, or as "1.#INF", or rounded up from the largest double.
bool IsNotFinite(std::string_view word) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc()) return error == std::errc::result_out_of_range;
  return !std::isfinite(number) || word.substr(end - word.data()).starts_with('#');
}

// Bytes past ASCII become percent escapes, so that a URI still finds the file of the same bytes.
void AppendEscaped(std::string_view literal, std::string& out, StopCheck& check) {
  for (size_t i = 0; i < literal.size(); ++i) {
    check.Step();
    const auto byte = static_cast<uint8_t>(literal[i]);
    const std::string_view rest = literal.substr(i + 1);
    if (byte == '\\' && rest.substr(0, 1).find_first_of("\"\\/") == 0) {
      out += literal.substr(i++, 2);
    } else if (byte == '\\' || byte < ' ') {
      out += fmt::format("\\u{:04X}", byte);
    } else if (byte >= 0x80) {
      out += fmt::format("%{:02X}", byte);
    } else {
      out += literal[i];
    }
  }
}

std::string Mend(std::string_view text) {
  std::string mended;
  std::string ignored;
  StopCheck check;
  while (!text.empty()) {
    check.Step();
    const std::string_view token = text.substr(0, TokenLength(text, check));
    text.remove_prefix(token.size());
    if (token[0] != '"') {
      mended += IsNotFinite(token) ? "null" : token;
    } else if (Parse(token, ignored)) {
      mended += token;
    } else {
      AppendEscaped(token, mended, check);
    }
  }
  return mended;
}

}  // namespace

std::shared_ptr<const json> ParseDocument(std::string_view text, Warnings& warnings) {
  std::string cause;
  if (auto document = Parse(text, cause)) return document;
  std::string later_cause;
  if (auto document = Parse(Mend(text), later_cause)) {
    warnings.Add({"bad_value",
                  "The glTF's JSON has numbers that are not finite, which count as "
                  "null, or strings that are not properly escaped UTF-8."});
    return document;
  }
  throw BadModel(
      fmt::format("The glTF's JSON cannot be read ({}). Export the model again.", cause));
}

}  // namespace rasterd::gltf
