#include "core/image/decode_npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "core/base/error.h"
#include "core/base/stopping.h"

namespace rasterd {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

Error BadArray(std::string_view cause) {
  return {ErrorKind::kInvalid, "bad_array", fmt::format("This .npy file {}.", cause)};
}

// The header is a Python dictionary. Gives its text from the key's value on.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  const size_t value = header.find_first_not_of(": \t", colon);
  if (value == std::string_view::npos) throw BadArray(fmt::format("has no {} in its header", key));
  return header.substr(value);
}

// Height, width and channels.
std::array<int, 3> ShapeOf(std::string_view header) {
  std::string_view text = ValueOf(header, "shape");
  text = text.substr(0, text.find(')'));
  std::vector<int> axes;
  // Python 2 wrote an L after each number.
  for (size_t at = 0; (at = text.find_first_not_of("( ,L", at)) != std::string_view::npos;) {
    const auto [end, failure] = std::from_chars(&text[at], text.end(), axes.emplace_back());
    if (failure != std::errc() || axes.back() < 0) throw BadArray("has a damaged shape");
    if (axes.back() == 0) throw BadArray("holds no values");
    at = end - text.data();
  }
  auto first = axes.begin();
  while (axes.end() - first > 3 && *first == 1) ++first;
  axes.erase(axes.begin(), first);
  if (axes.size() > 3) {
    throw BadArray(
        fmt::format("has {} axes. Save one image, as (height, width[, channels])", axes.size()));
  }
  while (axes.size() < 2) axes.insert(axes.begin(), 1);
  return {axes[0], axes[1], axes.size() == 3 ? axes[2] : 1};
}

// Into C's order of axes and the machine's order of bytes.
Bytes Rearranged(const Samples& stored, bool fortran_order, bool big_endian) {
  const size_t size = stored.type->size;
  const size_t height = stored.height;
  const size_t width = stored.width;
  const size_t channels = stored.channels;
  Bytes values(stored.values.view.size());
  ForEachIndex(values.size() / size, [&](size_t index) {
    const size_t pixel = index / channels;
    const size_t from =
        fortran_order ? (index % channels * width + pixel % width) * height + pixel / width : index;
    const std::span<uint8_t> value(&values[index * size], size);
    std::ranges::copy(stored.values.view.subspan(from * size, size), value.begin());
    if (big_endian) std::ranges::reverse(value);
  });
  return values;
}

}  // namespace

bool IsNpy(ByteView file) { return AsText(file).starts_with(kMagic); }

Samples DecodeNpy(const SharedBytes& file) {
  constexpr size_t kLengthAt = 8;
  const ByteView bytes = file.view;
  if (bytes.size() < kLengthAt + 4) throw BadArray("is cut short");
  // The header's length has two bytes in version 1, and four since.
  const size_t header_at = kLengthAt + (bytes[kMagic.size()] == 1 ? 2 : 4);
  size_t header_size = 0;
  for (size_t at = header_at; at-- > kLengthAt;) header_size = header_size << 8 | bytes[at];
  if (header_size > bytes.size() - header_at) throw BadArray("is cut short");
  const std::string_view header = AsText(bytes.subspan(header_at, header_size));

  std::string_view code = ValueOf(header, "descr").substr(1);
  code = code.substr(0, code.find_first_of("'\""));
  const bool big_endian = code.starts_with('>');
  code.remove_prefix(std::min(code.size(), code.find_first_not_of("<>|=")));
  const SampleType* type = FindSampleType(code);
  if (type == nullptr) {
    throw BadArray("holds neither integers, booleans nor floats of up to 64 bits. Use astype()");
  }

  const auto [height, width, channels] = ShapeOf(header);
  Samples samples = {width, height, channels, type};
  const size_t values_at = header_at + header_size;
  const size_t pixels = size_t{1} * width * height;
  if (pixels > (bytes.size() - values_at) / samples.PixelSize()) throw BadArray("is cut short");
  samples.values = file.Slice(values_at, pixels * samples.PixelSize());
  const bool fortran_order = ValueOf(header, "fortran_order").starts_with("True");
  if (fortran_order || big_endian) {
    samples.values = SharedBytes::Own(Rearranged(samples, fortran_order, big_endian));
  }
  return samples;
}

}  // namespace rasterd
