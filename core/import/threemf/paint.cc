#include "core/import/threemf/paint.h"

#include "core/base/text.h"

namespace rasterd {

// A digit's low two bits count the split sides. Its high two are the corner, or a leaf's filament,
// where 3 means that further digits give it.
PaintNode PaintReader::Next() {
  const unsigned digit = NextDigit();
  const auto low = static_cast<uint8_t>(digit % 4);
  const auto high = static_cast<uint8_t>(digit / 4);
  if (low > 0) return {.split_sides = low, .corner = static_cast<uint8_t>(high % 3)};
  const uint64_t filament = high < 3 ? high : ReadHighFilament();
  if (filament > UINT8_MAX) Abandon();
  return {.filament = static_cast<uint8_t>(damaged_ ? 0 : filament)};
}

void PaintReader::Abandon() {
  digits_ = {};
  damaged_ = true;
}

unsigned PaintReader::NextDigit() {
  check_.Step();
  const char digit = digits_.empty() ? '\0' : LowerCase(digits_.back());
  if (!IsDigit(digit) && (digit < 'a' || digit > 'f')) {
    Abandon();
    return 0;
  }
  digits_.remove_suffix(1);
  return IsDigit(digit) ? digit - '0' : digit - 'a' + 10;
}

uint64_t PaintReader::ReadHighFilament() {
  unsigned digit = NextDigit();
  if (of_prusa_ && digit == 14) {
    const unsigned low = NextDigit();
    return 17 + low + 16 * NextDigit();
  }
  uint64_t filament = 3;
  for (; digit == 15; digit = NextDigit()) filament += digit;
  return filament + digit;
}

}  // namespace rasterd
