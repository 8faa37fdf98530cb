#include "server/http/multipart.h"

#include <fmt/core.h>

#include <cstring>
#include <map>

#include "core/base/text.h"
#include "core/base/uri.h"
#include "server/http/message.h"
#include "server/http/problem.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

constexpr std::string_view kLineEnd = "\r\n";
constexpr size_t kLongestBoundary = 200;
constexpr size_t kMostPartHeaderBytes = 16384;

// Unlike std::string_view::find, memmem is linear in the worst case. `text` is part of `body`.
size_t Find(const SharedBytes& body, std::string_view text, std::string_view wanted) {
  constexpr size_t kStep = size_t{1} << 20;
  for (size_t start = 0; start < text.size(); start += kStep) {
    const std::string_view window = text.substr(start, kStep + wanted.size());
    const void* match = memmem(window.data(), window.size(), wanted.data(), wanted.size());
    const char* end = match != nullptr ? static_cast<const char*>(match) : window.end();
    body.Evict(AsBytes({window.data(), end}));
    if (match != nullptr) return end - text.data();
    ThrowIfStopped();
  }
  return std::string_view::npos;
}

// charset'language'name, as in RFC 8187.
std::string DecodeExtended(std::string_view value) {
  const bool is_latin1 = IsKeyword(value.substr(0, value.find('\'')), "iso-8859-1");
  for (int i = 0; i < 2; ++i) value.remove_prefix(value.find('\'') + 1);
  std::string name;
  for (const char c : PercentDecode(value)) {
    const auto byte = static_cast<uint8_t>(c);
    if (is_latin1 && byte >= 0x80) {
      name += {static_cast<char>(0xC0 | byte >> 6), static_cast<char>(byte & 0xBF)};
    } else {
      name += c;
    }
  }
  return name;
}

// Some clients percent-encode a file's name, as RFC 7578 allows, some only its quotes and line
// ends, and none says which. So names are decoded, and SideFiles finds one that was meant as it
// stood by decoding the reference too. Where that would give two files one name, none was encoded.
void DecodeFileNames(std::vector<FormPart>& parts) {
  const auto may_be_encoded = [](const FormPart& part) {
    return part.file_name && !part.is_name_exact && part.file_name->find('%') != std::string::npos;
  };
  if (std::ranges::none_of(parts, may_be_encoded)) return;
  std::multimap<std::string, FormPart*> by_name;
  for (FormPart& part : parts) {
    if (!part.file_name) continue;
    std::string name = may_be_encoded(part) ? PercentDecode(*part.file_name) : *part.file_name;
    if (name.find('\0') != std::string::npos || ValidUtf8(name) != name) name = *part.file_name;
    const auto other = by_name.find(name);
    if (other != by_name.end() && other->second->file_name != part.file_name) return;
    by_name.emplace(std::move(name), &part);
  }
  for (const auto& [name, part] : by_name) part->file_name = name;
}

// `text` runs from just after one boundary to just before the next.
FormPart ParsePart(const SharedBytes& body, std::string_view text, size_t number) {
  constexpr std::string_view kBlankLine = "\r\n\r\n";
  const size_t headers_end = text.substr(0, kMostPartHeaderBytes).find(kBlankLine);
  if (headers_end == std::string_view::npos) {
    throw BadRequest(
        fmt::format("The headers of form part {} do not end in a blank line within {} bytes. Lines "
                    "end in CRLF.",
                    number, kMostPartHeaderBytes));
  }
  FormPart part;
  part.content = {AsBytes(text.substr(headers_end + kBlankLine.size())), body.owner, body.mapping};
  for (std::string_view headers = text.substr(0, headers_end); !headers.empty();) {
    std::string_view line = TakeUntil(headers, kLineEnd);
    if (LowerCase(TrimSpaces(TakeUntil(line, ":"))) != "content-disposition") continue;
    HeaderValue disposition(line);
    part.name = disposition.parameters["name"];
    if (disposition.parameters.contains("filename*")) {
      part.file_name = DecodeExtended(disposition.parameters["filename*"]);
      part.is_name_exact = true;
    } else if (disposition.parameters.contains("filename")) {
      part.file_name = disposition.parameters["filename"];
    }
  }
  return part;
}

}  // namespace

std::vector<FormPart> ParseMultipart(const SharedBytes& body, std::string_view boundary) {
  if (boundary.empty() || boundary.size() > kLongestBoundary) {
    throw BadRequest(fmt::format(
        "multipart/form-data needs a boundary of 1 to {} characters. Let the client set "
        "Content-Type itself.",
        kLongestBoundary));
  }
  const std::string delimiter = fmt::format("{}--{}", kLineEnd, boundary);
  std::string_view rest = AsText(body.view);
  const auto take_until = [&](std::string_view mark) {
    const size_t end = Find(body, rest, mark);
    if (end == std::string_view::npos) {
      throw BadRequest(fmt::format(
          "The form ends before its closing boundary \"--{}--\". Send it whole.", boundary));
    }
    const std::string_view head = rest.substr(0, end);
    rest.remove_prefix(end + mark.size());
    return head;
  };

  // The first boundary needs no line end before it.
  take_until(std::string_view(delimiter).substr(kLineEnd.size()));
  std::vector<FormPart> parts;
  while (!rest.starts_with("--")) {
    if (parts.size() == kMostFormParts) {
      throw Error(
          ErrorKind::kTooLarge, "too_many_parts",
          fmt::format("A form may have {} parts. Send the files as a zip.", kMostFormParts));
    }
    parts.push_back(ParsePart(body, take_until(delimiter), parts.size() + 1));
  }
  DecodeFileNames(parts);
  return parts;
}

}  // namespace rasterd
