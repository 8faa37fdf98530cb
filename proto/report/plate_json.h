#pragma once
#include <nlohmann/json.hpp>

#include "core/scene/plates.h"
#include "proto/json/value.h"

namespace rasterd {

inline Json PlateJson(uint32_t plate) { return plate == kAllPlates ? Json("all") : Json(plate); }

}  // namespace rasterd
