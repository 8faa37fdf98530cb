#pragma once
#include <cstdint>
#include <random>

namespace rasterd {

// Seeded numbers that are the same with every standard library, unlike its distributions.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  double Between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_()) / 0x1p32;
  }
  int Below(int limit) { return static_cast<int>(Between(0, limit)); }

 private:
  std::mt19937 engine_;
};

}  // namespace rasterd
