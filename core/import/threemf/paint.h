#pragma once
#include <cstdint>
#include <string_view>

#include "core/base/stopping.h"

// A slicer stores a painted triangle as a tree of ever smaller triangles, in hexadecimal digits
// that are read from last to first.
namespace rasterd {

// Has no default values, so that a Buffer of them is left uninitialized.
struct PaintCode {
  const char* digits;  // in the text of the model part
  uint32_t size;       // 0 for an unpainted triangle
  bool of_prusa;       // the slicers write filaments past 16 each in their own way
};

struct PaintNode {
  uint8_t split_sides = 0;  // with none it is a leaf; else one more child than this follows
  uint8_t corner = 0;       // opposite the one side that is split, or between the two
  uint8_t filament = 0;     // of a leaf, from 1; 0 if it is unpainted
};

// Gives the nodes depth first, and each one's children from last to first.
class PaintReader {
 public:
  explicit PaintReader(PaintCode code)
      : digits_(code.digits, code.size), of_prusa_(code.of_prusa) {}

  // After damage or the end, all are unpainted leaves.
  PaintNode Next();
  // For a tree that makes no sense.
  void Abandon();

  [[nodiscard]] bool IsDamaged() const { return damaged_; }

 private:
  unsigned NextDigit();
  uint64_t ReadHighFilament();

  std::string_view digits_;
  bool of_prusa_;
  bool damaged_ = false;
  StopCheck check_;
};

}  // namespace rasterd
