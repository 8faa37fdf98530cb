#pragma once
#include <optional>

#include "core/import/fbx/tree.h"
#include "core/scene/animation.h"

namespace rasterd::fbx {

// The keys of an "AnimationCurve", or of a "Channel" in version 6, as a channel with no target.
// Nothing if it has none, or if they are out of order or of an unknown kind; `damaged` then tells
// which.
std::optional<AnimationChannel> ReadCurve(const Tree& tree, const Record& curve,
                                          double ticks_per_second, bool& damaged);

double TicksPerSecond(const Tree& tree);

}  // namespace rasterd::fbx
