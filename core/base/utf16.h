#pragma once
#include "core/base/buffer.h"

// Windows PowerShell's > and Notepad's "Unicode" write UTF-16.
namespace rasterd {

// Whether the bytes start as text with a UTF-16 byte-order mark does, in either order.
bool IsUtf16(ByteView bytes);

// Such text in UTF-8, without the mark. Any other bytes come back as they are, with no copy. Half a
// character becomes U+FFFD.
SharedBytes Utf8Of(const SharedBytes& bytes);

}  // namespace rasterd
