#pragma once
#include "core/import/gltf/document.h"
#include "core/scene/material.h"

namespace rasterd::gltf {

Material ReadMaterial(Document& document, const Field& material);

}  // namespace rasterd::gltf
