#pragma once
#include <bit>
#include <cstdint>
#include <cstring>

namespace rasterd {

// With fewer bytes than the type has, the high ones are zero.
template <class Number>
Number LoadLittleEndian(const uint8_t* bytes, size_t count = sizeof(Number)) {
  static_assert(std::endian::native == std::endian::little);
  Number number = {};
  std::memcpy(&number, bytes, count);
  return number;
}

}  // namespace rasterd
