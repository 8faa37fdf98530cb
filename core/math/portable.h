#pragma once

// The C library's transcendental functions vary with its version and the CPU, so whatever reaches
// an output uses these. They are built on + - * / and sqrt, and are good to about 1e-14.
namespace rasterd {

// Exact at multiples of 90 degrees.
double SinDegrees(double degrees);
double CosDegrees(double degrees);
// Exact at multiples of 45 degrees.
double TanDegrees(double degrees);
// From -180 to 180.
double Atan2Degrees(double y, double x);

double Exp2(double x);
// `x` must be positive and finite.
double Log2(double x);
// Zero unless `base` is positive.
double Pow(double base, double exponent);

}  // namespace rasterd
