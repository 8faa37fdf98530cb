#include "core/math/portable.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rasterd {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

// x + x^3 sign/3 + x^5/5 + ...: atan for a negative sign, else atanh. For |x| below 0.2.
double OddSeries(double x, double sign) {
  double sum = 0;
  for (int n = 23; n > 0; n -= 2) sum = 1.0 / n + sign * x * x * sum;
  return x * sum;
}

}  // namespace

double SinDegrees(double degrees) {
  double angle = std::remainder(degrees, 360);
  if (std::abs(angle) > 90) angle = std::copysign(180, angle) - angle;
  if (std::abs(angle) == 90) return angle / 90;
  const double x = angle * kRadiansPerDegree;
  double sum = 1;
  for (int n = 22; n > 0; n -= 2) sum = 1 - x * x * sum / (n * (n + 1));
  return x * sum;
}

double CosDegrees(double degrees) {
  return SinDegrees(90 - std::abs(std::remainder(degrees, 360)));
}

double TanDegrees(double degrees) { return SinDegrees(degrees) / CosDegrees(degrees); }

double Atan2Degrees(double y, double x) {
  const double larger = std::max(std::abs(x), std::abs(y));
  if (larger == 0) return 0;
  double t = std::min(std::abs(x), std::abs(y)) / larger;
  for (int halving = 0; halving < 2; ++halving) t /= 1 + std::sqrt(1 + t * t);
  double degrees = 4 * OddSeries(t, -1) / kRadiansPerDegree;
  if (std::abs(y) > std::abs(x)) degrees = 90 - degrees;
  if (x < 0) degrees = 180 - degrees;
  return y < 0 ? -degrees : degrees;
}

double Exp2(double x) {
  if (std::isnan(x)) return x;
  const double bounded = std::clamp(x, -1100.0, 1100.0);
  const double whole = std::round(bounded);
  const double t = (bounded - whole) * std::numbers::ln2;
  double sum = 1;
  for (int n = 13; n > 0; --n) sum = 1 + t * sum / n;
  return std::ldexp(sum, static_cast<int>(whole));
}

double Log2(double x) {
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  return exponent + 2 * OddSeries((mantissa - 1) / (mantissa + 1), 1) / std::numbers::ln2;
}

double Pow(double base, double exponent) { return base > 0 ? Exp2(exponent * Log2(base)) : 0; }

}  // namespace rasterd
