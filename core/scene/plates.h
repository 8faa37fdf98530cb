#pragma once
#include <cstdint>
#include <optional>

#include "core/scene/model.h"

namespace rasterd {

// In place of a plate's number: every plate, and what lies on none.
inline constexpr uint32_t kAllPlates = 0;

// The plate to draw. If none is asked for, it is the first that holds anything. A model without
// plates gives kAllPlates, also when asked for plate 1. A plate that does not exist or is empty is
// an Error whose pointer is "/plate".
uint32_t ChoosePlate(const Model& model, std::optional<uint32_t> asked);

inline bool IsOnPlate(const Node& node, uint32_t plate) {
  return plate == kAllPlates || node.plate == plate;
}

// A warning if drawing `plate` leaves out something that no other plate shows either.
std::optional<Warning> OffPlateWarning(const Model& model, uint32_t plate);

}  // namespace rasterd
