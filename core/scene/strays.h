#pragma once
#include <optional>

#include "core/base/error.h"
#include "core/scene/scene.h"

// What a scene holds but does not show.
namespace rasterd {

// Whether the material lets everything through, whatever its textures hold.
bool IsInvisible(const Material& material);

// Whether the item has a point, a line or a triangle with an area, once it is transformed.
bool HasExtent(const Item& item);

// The scene for an orbit camera to frame and the ground to lie under: without what draws nothing
// and, with a warning, without a cloud's few far outliers. Its meshes are only to be measured.
// Nothing if it would be the same.
std::optional<Scene> WithoutStrays(const Scene& scene, Warnings& warnings);

}  // namespace rasterd
