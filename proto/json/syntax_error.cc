#include "proto/json/syntax_error.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

namespace rasterd {
namespace {

// Whether the library met the start of a value where only a comma or a closing bracket can stand.
bool IsValueAfterValue(std::string_view message) {
  if (!message.ends_with("; expected '}'") && !message.ends_with("; expected ']'")) return false;
  message = message.substr(0, message.rfind(';'));
  return message.ends_with(" literal") || message.ends_with("unexpected '{'") ||
         message.ends_with("unexpected '['");
}

// The text up to the end of its last token but one. The library tells only where the last ends.
std::string_view WithoutLastToken(std::string_view text) {
  size_t previous_end = 0;
  size_t last_end = 0;
  for (size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string::npos;) {
    if (text[at] == '/') {
      const std::string_view close = text.substr(at).starts_with("//") ? "\n" : "*/";
      at = std::min(text.find(close, at + 2), text.size()) + close.size();
      continue;
    }
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) {
        if (text[at] == '\\') ++at;
      }
      ++at;
    } else {
      at = std::max(text.find_first_of(" \t\r\n/\"{}[],:", at), at + 1);
    }
    previous_end = std::exchange(last_end, at);
  }
  return text.substr(0, previous_end);
}

std::string Cause(std::string_view text, std::string_view message, std::string_view read) {
  const std::string_view rest = text.substr(read.size());
  const std::string_view before = read.substr(0, read.find_last_not_of(" \t\r\n") + 1);
  if (before.ends_with(',') && (rest.starts_with(']') || rest.starts_with('}'))) {
    return "remove the comma before this bracket";
  }
  if (rest.empty() && text.find('\n') == std::string::npos &&
      text.find("//") != std::string::npos) {
    return "it ends early. If a // comment lost its line break to curl's -d, use --data-binary";
  }
  // The library's message starts with its own code and place, and may end with a long token.
  const size_t dash = message.find(" - ");
  message.remove_prefix(dash == std::string::npos ? message.find("] ") + 2 : dash + 3);
  std::string cause(message.substr(0, std::min(message.find("; last read"), size_t{120})));
  if (cause == "invalid literal") {
    cause = "expected a number, true, false, or text in straight double quotes";
  }
  return cause;
}

}  // namespace

Error SyntaxError(std::string_view text, size_t position, std::string_view message) {
  std::string_view read = text.substr(0, position > 0 ? position - 1 : 0);
  std::string cause = Cause(text, message, read);
  if (IsValueAfterValue(message)) {
    const std::string_view before = WithoutLastToken(text.substr(0, position));
    // The library also reads one bad word, such as 007, as several values.
    if (!before.empty() && std::string_view("[,:").find(before.back()) == std::string::npos) {
      read = before.substr(0, before.size() - 1);
      cause = "add a comma after this value";
    }
  }
  const size_t line = std::ranges::count(read, '\n') + 1;
  const size_t column = read.size() - (read.rfind('\n') + 1) + 1;
  return {
      ErrorKind::kUnreadable, "invalid_json",
      fmt::format("The scene is not valid JSON at line {}, column {}: {}.", line, column, cause)};
}

}  // namespace rasterd
