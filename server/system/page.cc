#include "server/system/page.h"

#include <nettle/base64.h>

#include "server/system/text.h"

namespace rasterd {

std::string Base64(ByteView bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), bytes.data());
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
