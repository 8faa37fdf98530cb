#pragma once
#include <unistd.h>

#include <utility>

#include "core/base/buffer.h"

namespace rasterd {

// Owns a file descriptor, or none if it is negative.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (IsOpen()) close(number_);
  }

  [[nodiscard]] bool IsOpen() const { return number_ >= 0; }
  [[nodiscard]] int Number() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// Returns false, with errno set, unless every byte was written.
[[nodiscard]] bool WriteAll(int descriptor, ByteView bytes);

// Fills `place`, unless the input ends first. Returns the count, or -1 with errno set.
[[nodiscard]] ssize_t ReadAll(int descriptor, std::span<uint8_t> place);

}  // namespace rasterd
