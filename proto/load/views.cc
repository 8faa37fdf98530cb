#include "proto/load/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/scene/farthest.h"
#include "core/scene/framing.h"
#include "core/scene/strays.h"
#include "proto/load/locate.h"

namespace rasterd {
namespace {

bool HasOrbit(const SceneSpec& spec) {
  const auto orbits = [](const Camera& camera) {
    return std::holds_alternative<OrbitCamera>(camera);
  };
  return spec.views.list.empty() ? orbits(spec.camera)
                                 : std::ranges::any_of(spec.views.list, orbits, &ViewSpec::camera);
}

double AspectOf(ViewSize size) { return 1.0 * size.width / size.height; }

}  // namespace

Views ResolveViews(const SceneSpec& spec, const PosedScene& posed) {
  Views views = {.warnings = posed.warnings};
  // What orbits frame, if not the whole scene.
  const std::optional<Scene> framed =
      HasOrbit(spec) ? WithoutStrays(posed.scene, views.warnings) : std::nullopt;
  const auto add = [&](Camera camera, ViewSize size, const std::string& pointer) {
    ThrowIfStopped();
    if (const auto* orbit = std::get_if<OrbitCamera>(&camera); orbit != nullptr && framed) {
      camera = FrameOrbit(*orbit, *framed, AspectOf(size));
    }
    const ResolvedCamera resolved = Locate(pointer, [&] {
      return ResolveCamera(camera, posed.scene, posed.cameras, size.width, size.height);
    });
    views.list.push_back(resolved.view);
    views.cameras.push_back(resolved.camera);
    views.farthest = std::max(views.farthest, resolved.farthest);
  };

  std::vector<LookAtCamera> turntable;
  if (spec.views.turntable > 0) {
    turntable = FrameTurntable(std::get<OrbitCamera>(spec.camera), framed ? *framed : posed.scene,
                               AspectOf(spec.size), spec.views.turntable);
  }
  const size_t count = spec.ViewCount();
  views.list.reserve(count);
  views.cameras.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    if (spec.views.list.empty()) {
      add(turntable.empty() ? spec.camera : turntable[i], spec.size, "/camera");
    } else {
      const ViewSpec& view = spec.views.list[i];
      add(view.camera, view.size.value_or(spec.size), fmt::format("/views/{}/camera", i));
    }
  }
  if (spec.strict) RefuseWarnings(views.warnings);
  return views;
}

double FarthestDepth(const SceneSpec& spec, const PosedScene& posed, const Views& views) {
  // Without these stages, what lies outside the view bends the depths within it.
  if (!spec.pipeline.near_clip || !spec.pipeline.perspective_correct) return views.farthest;
  double farthest = 0;
  for (const View& view : views.list) {
    ThrowIfStopped();
    farthest = std::max(farthest, FarthestInView(posed.scene.items, view));
  }
  return std::min(farthest, views.farthest);
}

void RefuseWarnings(const Warnings& warnings) {
  if (warnings.List().empty()) return;
  const Warning& first = warnings.List().front();
  throw Error(ErrorKind::kInvalid, first.code,
              fmt::format("{} This warning is an error, because strict is on.", first.message));
}

}  // namespace rasterd
