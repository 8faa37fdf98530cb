#include "core/image/samples.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>

#include "core/base/error.h"
#include "core/base/lfs_pointer.h"
#include "core/image/codecs.h"
#include "core/image/decode_npy.h"

namespace rasterd {
namespace {

template <class T>
SampleValue Load(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

SampleValue LoadHalf(const uint8_t* bytes) {
  const int exponent = bytes[1] >> 2 & 31;
  const int fraction = (bytes[1] & 3) << 8 | bytes[0];
  const double special = fraction == 0 ? HUGE_VAL : NAN;
  const double finite =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return std::copysign(exponent == 31 ? special : finite, bytes[1] < 128 ? 1 : -1);
}

template <class T>
constexpr SampleType TypeOf(std::string_view code) {
  return {code, sizeof(T), Load<T>};
}

constexpr std::array kTypes = {
    TypeOf<uint8_t>("b1"),  TypeOf<uint8_t>("u1"),  TypeOf<uint16_t>("u2"),
    TypeOf<uint32_t>("u4"), TypeOf<uint64_t>("u8"), TypeOf<int8_t>("i1"),
    TypeOf<int16_t>("i2"),  TypeOf<int32_t>("i4"),  TypeOf<int64_t>("i8"),
    TypeOf<float>("f4"),    TypeOf<double>("f8"),   SampleType{"f2", 2, LoadHalf}};

bool IsSixteenBitPng(ByteView file) {
  constexpr size_t kBitDepthAt = 24;
  return AsText(file).starts_with("\x89PNG") && file.size() > kBitDepthAt &&
         file[kBitDepthAt] == 16;
}

ImageSize MeasurePicture(ByteView file) {
  const auto refusal = [](const std::string& detail) {
    return Error(ErrorKind::kInvalid, "unsupported_image", detail);
  };
  if (file.empty()) throw refusal("The file is empty.");
  RefuseLfsPointer(AsText(file), "the image", "unsupported_image");
  if (AsText(file).starts_with("\x89PNG\n") || AsText(file).starts_with("\x89PNG\r\r")) {
    throw refusal("This PNG had its line ends converted. Mark it as binary in .gitattributes.");
  }
  try {
    return MeasureImage(file);
  } catch (const Error& error) {
    if (error.code != "unsupported_image") throw;
    throw refusal(std::string("This is neither a .npy array nor a picture that is read. ") +
                  error.what());
  }
}

}  // namespace

const SampleType* FindSampleType(std::string_view code) {
  const auto* type = std::ranges::find(kTypes, code, &SampleType::code);
  return type == kTypes.end() ? nullptr : type;
}

Samples ReadSamples(const SharedBytes& file) {
  if (IsNpy(file.view)) return DecodeNpy(file);
  const ImageSize size = MeasurePicture(file.view);
  if (IsSixteenBitPng(file.view)) {
    return {size.width, size.height, 4, FindSampleType("u2"), 65535, DecodePng16(file.view)};
  }
  const auto image = std::make_shared<const Image<Rgba8>>(DecodeImage(file.view));
  const ByteView bytes(&image->pixels.front().r, image->pixels.size() * sizeof(Rgba8));
  return {size.width, size.height, 4, FindSampleType("u1"), 255, {bytes, image}};
}

uint64_t MemoryToReadSamples(ByteView file) {
  if (IsNpy(file)) return file.size();
  const ImageSize size = MeasurePicture(file);
  // The pixels, and the filtered rows that they come from.
  return uint64_t{2} * size.width * size.height * (IsSixteenBitPng(file) ? 8 : 4);
}

}  // namespace rasterd
