#pragma once
#include <span>

#include "core/scene/scene.h"

namespace rasterd {

// Recentres the meshes that their readers could not: a glTF mesh's skins and morphs are in the
// file's own space, so it can move only once it is posed. Items that shared a mesh still do.
void RecentreItems(std::span<Item> items);

}  // namespace rasterd
