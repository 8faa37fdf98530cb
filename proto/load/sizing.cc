#include "proto/load/sizing.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "core/scene/extent.h"
#include "proto/load/posed_scene.h"

namespace rasterd {
namespace {

Mat4 Uniform(double factor) { return Scaling({factor, factor, factor}); }

// A single point is only centred.
Mat4 Fitting(const Bounds& box, double side) {
  if (box.IsEmpty()) return {};
  const Vec3 size = box.Size();
  const double longest = std::max({size.x, size.y, size.z});
  return Uniform(longest > 0 ? side / longest : 1) * Translation(-box.Centre());
}

}  // namespace

std::map<size_t, Mat4> FindSizings(const SceneSpec& spec, const Assets& assets) {
  using Pose = std::tuple<const Model*, std::optional<double>, std::optional<NameOrIndex>,
                          std::optional<uint32_t>>;
  std::map<Pose, Bounds> measured;
  const auto box_of = [&](const Model* model, size_t index) {
    if (model == nullptr) return TightBounds(OwnItems(spec, index, assets));
    PoseOptions pose = spec.objects[index].pose;
    pose.transform = {};
    const auto [entry, is_new] =
        measured.try_emplace({model, pose.time, pose.animation, pose.plate});
    if (is_new) entry->second = TightBounds(PoseObject(*model, pose, index).items);
    return entry->second;
  };

  std::map<size_t, Mat4> sizings;
  for (size_t index = 0; index < spec.objects.size(); ++index) {
    const ObjectSpec& object = spec.objects[index];
    if (!object.fit && !object.unit) continue;
    ThrowIfStopped();
    const Model* model = object.model ? assets.models.at(*object.model).get() : nullptr;
    if (object.fit) {
      sizings[index] = Fitting(box_of(model, index), *object.fit);
    } else if (model != nullptr && model->meters) {
      sizings[index] = Uniform(*model->meters / *object.unit);
    }
  }
  return sizings;
}

}  // namespace rasterd
