#include "proto/keys/distortion_type.h"

#include "proto/keys/types.h"

namespace rasterd {
namespace {

constexpr size_t kFewest = 4;
constexpr size_t kMostUsed = 8;
constexpr size_t kMost = 14;  // with OpenCV's thin prism and tilt

std::vector<double> ReadList(const Value& list) {
  const size_t size = list.Size();
  if (size < kFewest || size > kMost) {
    throw list.NotA("OpenCV's list of 4, 5 or 8 numbers: k1, k2, p1, p2, k3, k4, k5, k6");
  }
  std::vector<double> coefficients(size);
  ReadNumbers(list, coefficients);
  for (size_t i = size < kMostUsed ? kFewest + 1 : kMostUsed; i < size; ++i) {
    if (coefficients[i] == 0) continue;
    throw list[i].NotA("0", size < kMostUsed
                                ? " The rational model has 8 numbers."
                                : " OpenCV's thin prism and tilted sensor are not drawn.");
  }
  return coefficients;
}

}  // namespace

std::vector<double> DistortionType::Read(const Value& value) {
  return value.Size() == 1 && value[0].IsList() ? ReadList(value[0]) : ReadList(value);
}

Json DistortionType::Schema() {
  const Json number = kAnyNumber.Schema();
  const Json list = ListSchema(number, kFewest, kMost);
  return AnyOf(
      {list, ListSchema(list, 1, 1), ListSchema(ListSchema(number, 1, 1), kFewest, kMost)});
}

Json DistortionType::Write(const std::vector<double>& coefficients) {
  Json list = Json::array();
  for (const double coefficient : coefficients) list.push_back(JsonNumber(coefficient));
  return list;
}

}  // namespace rasterd
