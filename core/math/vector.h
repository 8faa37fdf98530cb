#pragma once
#include <algorithm>
#include <cmath>
#include <type_traits>

namespace rasterd {

// These have no default values, so that a Buffer of them is left uninitialized.

struct Vec2f {
  float x, y;

  bool operator==(const Vec2f&) const = default;
};

struct Vec4f {
  float x, y, z, w;

  bool operator==(const Vec4f&) const = default;
};

struct Vec4 {
  double x, y, z, w;

  bool operator==(const Vec4&) const = default;
};

template <class T>
struct Vector3 {
  T x, y, z;

  constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Vector3&) const = default;

  friend constexpr Vector3 operator-(Vector3 a) { return {-a.x, -a.y, -a.z}; }
  friend constexpr Vector3 operator+(Vector3 a, Vector3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Vector3 operator-(Vector3 a, Vector3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend constexpr Vector3 operator*(Vector3 a, Vector3 b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
  }
  friend constexpr Vector3 operator*(Vector3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend constexpr Vector3 operator/(Vector3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
  constexpr Vector3& operator+=(Vector3 other) { return *this = *this + other; }
};

using Vec3 = Vector3<double>;
using Vec3f = Vector3<float>;

constexpr Vec3 Widen(Vec3f v) { return {v.x, v.y, v.z}; }
constexpr Vec3f Narrow(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

template <class T>
constexpr T Dot(Vector3<T> a, Vector3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
constexpr Vector3<T> Cross(Vector3<T> a, Vector3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
T Length(Vector3<T> v) {
  return std::sqrt(Dot(v, v));
}

// The zero vector stays zero.
template <class T>
Vector3<T> Normalize(Vector3<T> v) {
  const T length = Length(v);
  return length > 0 ? v / length : Vector3<T>{};
}

template <class T>
bool IsFinite(Vector3<T> v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

}  // namespace rasterd
