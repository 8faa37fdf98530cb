#include "core/base/utf16.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/base/error.h"
#include "core/base/stopping.h"

namespace rasterd {

bool IsUtf16(ByteView bytes) {
  const std::string_view start = AsText(bytes).substr(0, 256);
  if (!start.starts_with("\xFF\xFE") && !start.starts_with("\xFE\xFF")) return false;
  // A binary STL's title may have such a mark, but text holds no zero.
  for (size_t i = 0; i + 1 < start.size(); i += 2) {
    if (start[i] == 0 && start[i + 1] == 0) return false;
  }
  return true;
}

SharedBytes Utf8Of(const SharedBytes& bytes) {
  if (!IsUtf16(bytes.view)) return bytes;
  iconv_t converter = iconv_open("UTF-8", bytes.view[0] == 0xFF ? "UTF-16LE" : "UTF-16BE");
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw Error(ErrorKind::kSystem, "no_converter",
                "This text is in UTF-16, which the system's iconv lacks. Save it as UTF-8.");
  }
  const std::unique_ptr<void, decltype(&iconv_close)> owner(converter, iconv_close);

  constexpr size_t kUnit = 2;
  constexpr size_t kPiece = 1 << 16;
  Bytes text;
  text.reserve(bytes.view.size() / kUnit);
  Bytes converted(kPiece / kUnit * 3);
  for (ByteView rest = bytes.view.subspan(kUnit); rest.size() >= kUnit;) {
    ThrowIfStopped();
    const size_t offered = std::min(rest.size(), kPiece);
    char* in = const_cast<char*>(AsText(rest).data());
    char* out = reinterpret_cast<char*>(converted.data());
    size_t in_left = offered;
    size_t out_left = converted.size();
    iconv(converter, &in, &in_left, &out, &out_left);
    AppendBytes(text, ByteView(converted).first(converted.size() - out_left));
    if (in_left == offered) AppendBytes(text, AsBytes("\uFFFD"));
    rest = rest.subspan(std::max(offered - in_left, kUnit));
  }
  return SharedBytes::Own(std::move(text));
}

}  // namespace rasterd
