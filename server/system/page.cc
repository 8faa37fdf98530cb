#include "server/system/page.h"

#include <nettle/base64.h>

#include <algorithm>
#include "core/base/error.h"
#include "server/system/text.h"

namespace rasterd {

std::string Base64(ByteView bytes) {
  constexpr size_t kPiece = size_t{3} << 20;  // whole groups of three bytes
  std::string text;
  text.reserve(BASE64_ENCODE_RAW_LENGTH(bytes.size()));
  for (size_t done = 0; done < bytes.size(); done += kPiece) {
    ThrowIfStopped();
    const size_t size = std::min(kPiece, bytes.size() - done);
    const size_t start = text.size();
    text.resize(start + BASE64_ENCODE_RAW_LENGTH(size));
    base64_encode_raw(&text[start], size, &bytes[done]);
  }
  return text;
}

std::string FillPage(std::string_view page, std::string_view json, std::string_view script) {
  std::string html(TakeUntil(page, "{{data}}"));
  // With no '<' in it, the data cannot end its element.
  while (json.find('<') != std::string_view::npos) html.append(TakeUntil(json, "<")) += "\\u003c";
  html += json;
  html += TakeUntil(page, "{{script}}");
  return html.append(script).append(page);
}

}  // namespace rasterd
