#include "core/image/encode.h"

#include <fmt/core.h>

#include "core/base/stopping.h"

namespace rasterd {

std::string NpyHeader(std::string_view dtype, int width, int height, int channels) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  constexpr size_t kAlignment = 64;
  std::string description =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}", dtype, height,
                  width, channels > 1 ? fmt::format(", {}", channels) : "");
  const size_t prefix = kMagic.size() + sizeof(uint16_t);
  description.append(kAlignment - 1 - (prefix + description.size()) % kAlignment, ' ') += '\n';
  return std::string(kMagic) + static_cast<char>(description.size() % 256) +
         static_cast<char>(description.size() / 256) + description;
}

Bytes EncodeNpy(ByteView values, std::string_view dtype, int width, int height, int channels) {
  const std::string header = NpyHeader(dtype, width, height, channels);
  Bytes file(header.size() + values.size());
  CopyBytes(AsBytes(header), file.data());
  CopyBytes(values, file.data() + header.size());
  return file;
}

}  // namespace rasterd
