#pragma once
#include <memory>

#include "core/scene/material.h"

namespace rasterd {

// For a surface that has no material.
inline const std::shared_ptr<const Material>& PlainMaterial() {
  static const auto kPlain = std::make_shared<const Material>(Material{.colorless = true});
  return kPlain;
}

}  // namespace rasterd
