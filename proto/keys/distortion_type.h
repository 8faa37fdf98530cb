#pragma once
#include <vector>

#include "proto/json/value.h"

namespace rasterd {

// OpenCV's distortion coefficients: a list, or a row or column as NumPy writes it.
struct DistortionType {
  static std::vector<double> Read(const Value& value);
  static Json Schema();
  static Json Write(const std::vector<double>& coefficients);
};

}  // namespace rasterd
