#pragma once
#include <cstddef>
#include <string_view>

#include "core/base/buffer.h"
#include "core/image/codecs.h"
#include "core/image/little_endian.h"

namespace rasterd {

[[noreturn]] inline void ThrowDamagedExr(std::string_view cause) {
  ThrowDamagedImage("OpenEXR", cause);
}

// Reads through a part of an OpenEXR file, and throws at its end.
struct ExrCursor {
  ByteView rest;

  ByteView Take(size_t count) {
    if (count > rest.size()) ThrowDamagedExr("it is cut short");
    const ByteView taken = rest.first(count);
    rest = rest.subspan(count);
    return taken;
  }

  template <class Number>
  Number Read() {
    return LoadLittleEndian<Number>(Take(sizeof(Number)).data());
  }

  // Bytes that follow their count.
  ByteView TakeCounted() { return Take(Read<uint32_t>()); }

  std::string_view TakeName() {
    const std::string_view name = AsText(Take(AsText(rest).find('\0')));
    Take(1);
    return name;
  }
};

}  // namespace rasterd
