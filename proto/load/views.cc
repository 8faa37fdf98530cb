#include "proto/load/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/scene/extent.h"
#include "core/scene/farthest.h"
#include "core/scene/framed_scene.h"
#include "core/scene/framing.h"
#include "core/scene/hidden_subject.h"
#include "proto/load/lens_limits.h"
#include "proto/load/locate.h"

namespace rasterd {
namespace {

double AspectOf(ViewSize size) { return 1.0 * size.width / size.height; }

// Places orbit cameras. It finds what they frame once, and only if there is one.
class Orbits {
 public:
  Orbits(const Scene& scene, Views& views) : scene_(scene), views_(views) {}

  // Any other camera, and an orbit round the whole scene, is left for ResolveCamera.
  Camera Place(const Camera& camera, ViewSize size) {
    const auto* orbit = std::get_if<OrbitCamera>(&camera);
    if (orbit == nullptr || !FramedPart(orbit->frame)) return camera;
    const LookAtCamera placed = Frame(*orbit, size);
    if (!IsBlocked(*orbit, placed)) return placed;
    if (!orbit->azimuth) {
      const double usual = kThreeQuarters.azimuth;
      OrbitCamera turned = *orbit;
      for (const double azimuth : {-usual, 180 - usual, 180 + usual}) {
        turned.azimuth = azimuth;
        if (const LookAtCamera other = Frame(turned, size); !IsBlocked(turned, other)) return other;
      }
    }
    WarnOfBackdrop();
    return placed;
  }

  std::vector<LookAtCamera> Turntable(const OrbitCamera& orbit, ViewSize size, int count) {
    const std::optional<Scene>& part = FramedPart(orbit.frame);
    std::vector<LookAtCamera> cameras =
        FrameTurntable(orbit, part ? *part : scene_, AspectOf(size), count);
    for (size_t i = 0; part && i < cameras.size(); ++i) {
      ThrowIfStopped();
      BackOutOf(scene_, cameras[i]);
      if (IsBlocked(orbit, cameras[i])) WarnOfBackdrop();
    }
    return cameras;
  }

 private:
  LookAtCamera Frame(const OrbitCamera& orbit, ViewSize size) {
    LookAtCamera placed = FrameOrbit(orbit, *FramedPart(orbit.frame), AspectOf(size));
    BackOutOf(scene_, placed);
    return placed;
  }

  bool IsBlocked(const OrbitCamera& orbit, const LookAtCamera& placed) {
    return orbit.frame == Framed::kSubject &&
           BackdropHides(scene_, LooseBounds(FramedPart(orbit.frame)->items), placed.eye);
  }

  void WarnOfBackdrop() {
    views_.warnings.Add({"hidden_subject",
                         "The model's ground plane or backdrop stands between a camera and the "
                         "subject. Choose another azimuth or elevation."});
  }

  const std::optional<Scene>& FramedPart(Framed framed) {
    const auto [entry, is_new] = parts_.try_emplace(framed);
    if (is_new) {
      FramedScene found = FindFramed(scene_, framed);
      entry->second = std::move(found.scene);
      views_.warnings.Add(found.warnings);
      if (framed == Framed::kSubject) views_.left_out = std::move(found.left_out);
    }
    return entry->second;
  }

  const Scene& scene_;
  Views& views_;
  std::map<Framed, std::optional<Scene>> parts_;
};

}  // namespace

Views ResolveViews(const SceneSpec& spec, const PosedScene& posed) {
  Views views = {.warnings = posed.warnings};
  Orbits orbits(posed.scene, views);
  const auto add = [&](const Camera& given, ViewSize size, const std::string& pointer) {
    ThrowIfStopped();
    const Camera camera = orbits.Place(given, size);
    const ResolvedCamera resolved = Locate(pointer, [&] {
      return ResolveCamera(camera, posed.scene, posed.cameras, size.width, size.height);
    });
    if (resolved.view.lens) Locate(pointer, [&] { CheckBendable(spec); });
    views.list.push_back(resolved.view);
    views.cameras.push_back(resolved.camera);
    views.farthest = std::max(views.farthest, resolved.farthest);
  };

  std::vector<LookAtCamera> turntable;
  if (spec.views.turntable > 0) {
    turntable =
        orbits.Turntable(std::get<OrbitCamera>(spec.camera), spec.size, spec.views.turntable);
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
