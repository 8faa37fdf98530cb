#include "proto/load/frames.h"

#include "core/base/stopping.h"

namespace rasterd {

std::vector<ObjectChange> ChangesInFrame(const SceneSpec& spec, const Assets& assets,
                                         size_t frame) {
  if (spec.views.round != Round::kFrames) return {};
  const double seconds = static_cast<double>(frame) / spec.fps;
  std::vector<ObjectChange> changes;
  ForEachIndex(spec.objects.size(), [&](size_t i) {
    const ObjectSpec& object = spec.objects[i];
    if (!object.model || assets.models.at(*object.model)->animations.empty()) return;
    changes.push_back(
        {i, object.pose.transform, object.pose.time.value_or(0) + seconds, object.visible});
  });
  return changes;
}

}  // namespace rasterd
