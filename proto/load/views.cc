#include "proto/load/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "core/scene/extent.h"
#include "core/scene/farthest.h"
#include "core/scene/framed_scene.h"
#include "core/scene/framing.h"
#include "core/scene/ground.h"
#include "core/scene/hidden_subject.h"
#include "proto/keys/declarations.h"
#include "proto/load/frames.h"
#include "proto/load/lens_limits.h"
#include "proto/load/locate.h"

namespace rasterd {
namespace {

double AspectOf(ViewSize size) { return 1.0 * size.width / size.height; }

uint64_t PrimitivesOf(const std::vector<Item>& items) {
  uint64_t primitives = 0;
  for (const Item& item : items) primitives += item.mesh->PrimitiveCount();
  return primitives;
}

// Places orbit cameras. It finds what they frame once, and only if there is one.
class Orbits {
 public:
  // With `motion`, of which `scene` is the first moment, Place holds all its moments.
  Orbits(const SceneSpec& spec, const Scene& scene, Warnings& warnings,
         std::vector<LeftOut>& left_out, Moments motion = {})
      : has_shadow_(spec.pipeline.shading == Shading::kPbr && scene.look.shadow > 0),
        scene_(scene),
        warnings_(warnings),
        left_out_(left_out),
        motion_(std::move(motion)) {}

  // Any other camera, and an orbit round the whole of a still scene alone, is left for
  // ResolveCamera.
  Camera Place(const Camera& camera, ViewSize size) {
    const auto* orbit = std::get_if<OrbitCamera>(&camera);
    if (orbit == nullptr) return camera;
    if (!FramedPart(orbit->frame) && !motion_) {
      if (!has_shadow_) return camera;
      const LookAtCamera placed = FrameOrbit(*orbit, scene_, AspectOf(size), Shadow());
      // ResolveCamera explains a scene that cannot be framed.
      return std::isnormal(Length(placed.eye - placed.target)) ? placed : camera;
    }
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

  std::vector<LookAtCamera> PlaceRound(const OrbitCamera& orbit, ViewSize size,
                                       const ViewsSpec& views) {
    const std::optional<Scene>& part = FramedPart(orbit.frame);
    const Scene& framed = part ? *part : scene_;
    const double aspect = AspectOf(size);
    std::vector<LookAtCamera> cameras =
        views.round == Round::kSides ? FrameSixSides(orbit, framed, aspect, Shadow())
        : views.round == Round::kSphere
            ? FrameSphere(orbit, framed, aspect, views.round_size, Shadow())
            : FrameTurntable(orbit, framed, aspect, views.round_size, Shadow());
    for (size_t i = 0; part && i < cameras.size(); ++i) {
      ThrowIfStopped();
      BackOutOf(scene_, cameras[i]);
      if (IsBlocked(orbit, cameras[i])) WarnOfBackdrop();
    }
    return cameras;
  }

 private:
  LookAtCamera FrameAllMoments(const OrbitCamera& orbit, ViewSize size) {
    const auto framed_parts = [&](const auto& visit) {
      motion_([&](const Scene& moment) {
        const FramedScene found = FindFramed(moment, orbit.frame);
        visit(found.scene ? *found.scene : moment);
      });
    };
    const std::optional<Scene>& first = FramedPart(orbit.frame);
    LookAtCamera placed =
        FrameMotion(orbit, first ? *first : scene_, framed_parts, AspectOf(size), Shadow());
    if (placed.height) motion_([&](const Scene& moment) { BackOutOf(moment, placed); });
    return placed;
  }

  LookAtCamera Frame(const OrbitCamera& orbit, ViewSize size) {
    if (motion_) return FrameAllMoments(orbit, size);
    LookAtCamera placed = FrameOrbit(orbit, *FramedPart(orbit.frame), AspectOf(size), Shadow());
    BackOutOf(scene_, placed);
    return placed;
  }

  bool IsBlocked(const OrbitCamera& orbit, const LookAtCamera& placed) {
    return orbit.frame == Framed::kSubject && FramedPart(orbit.frame) &&
           BackdropHides(scene_, LooseBounds(FramedPart(orbit.frame)->items), placed.eye);
  }

  void WarnOfBackdrop() {
    warnings_.Add({"hidden_subject",
                   "The model's ground plane or backdrop stands between a camera and the "
                   "subject. Choose another azimuth or elevation."});
  }

  const std::optional<Scene>& FramedPart(Framed framed) {
    const auto [entry, is_new] = parts_.try_emplace(framed);
    if (is_new) {
      FramedScene found = FindFramed(scene_, framed);
      entry->second = std::move(found.scene);
      warnings_.Add(found.warnings);
      if (framed == Framed::kSubject) left_out_ = std::move(found.left_out);
    }
    return entry->second;
  }

  std::span<const Vec3> Shadow() {
    if (!has_shadow_) return {};
    if (!shadow_) {
      const auto add_rim = [&rim = shadow_.emplace()](const Scene& moment) {
        if (const std::optional<Ground> ground = Ground::Under(moment))
          std::ranges::copy(ground->Rim(), std::back_inserter(rim));
      };
      motion_ ? motion_(add_rim) : add_rim(scene_);
    }
    return *shadow_;
  }

  const bool has_shadow_;
  const Scene& scene_;
  Warnings& warnings_;
  std::vector<LeftOut>& left_out_;
  Moments motion_;
  std::map<Framed, std::optional<Scene>> parts_;
  std::optional<std::vector<Vec3>> shadow_;
};

ResolvedCamera Resolve(const SceneSpec& spec, const Camera& placed, ViewSize size,
                       const std::string& pointer, const PosedScene& posed) {
  ThrowIfStopped();
  return Locate(pointer, [&] {
    ResolvedCamera resolved =
        ResolveCamera(placed, posed.scene, posed.cameras, size.width, size.height);
    if (resolved.view.lens) CheckBendable(spec);
    return resolved;
  });
}

ResolvedCamera ResolveListed(const SceneSpec& spec, size_t index, const PosedScene& posed,
                             Orbits& orbits) {
  const ViewSpec& view = spec.views.list[index];
  const ViewSize size = view.size.value_or(spec.size);
  const Camera placed = orbits.Place(view.camera, size);
  try {
    return Resolve(spec, placed, size, "", posed);
  } catch (Error& error) {
    // Not Locate, as the pointer costs too much to find for each of many views.
    if (error.kind != ErrorKind::kStopped) error.pointer.insert(0, CameraPointer(spec, index));
    throw;
  }
}

}  // namespace

Views::Views(const SceneSpec& spec, const Assets& assets, const std::optional<GpuLimits>& gpu)
    : spec_(spec),
      assets_(assets),
      gpu_(gpu),
      shared_(std::make_shared<const PosedScene>(
          PoseScene(spec, assets, gpu, ChangesInFrame(spec, assets, 0)))),
      cameras_(spec.views.round_size > 0 ? 0 : spec.ViewCount()),
      warnings_(shared_->warnings) {
  if (spec.views.round == Round::kFrames) PlaceStillCamera();
  Orbits orbits(spec, shared_->scene, warnings_, left_out_);
  if (spec.views.MovesOrbit()) {
    round_ = orbits.PlaceRound(std::get<OrbitCamera>(spec.camera), spec.size, spec.views);
  }
  for (size_t i = 0; i < cameras_.size(); ++i) {
    if (spec.views.list.empty()) {
      cameras_[i] =
          Resolve(spec, orbits.Place(spec.camera, spec.size), spec.size, "/camera", *shared_);
    } else if (spec.views.list[i].objects.empty()) {
      cameras_[i] = ResolveListed(spec, i, *shared_, orbits);
    }
  }
  RefuseWarnings(spec, warnings_);
}

std::shared_ptr<const PosedScene> Views::Posed(std::span<const ObjectChange> changes) const {
  if (changes.empty()) return shared_;
  return std::make_shared<const PosedScene>(
      PoseScene(spec_, assets_, gpu_, changes, &shared_->changed_meshes));
}

std::shared_ptr<const PosedScene> Views::PosedInFrame(size_t frame) const {
  return frame == 0 ? shared_ : Posed(ChangesInFrame(spec_, assets_, frame));
}

void Views::PlaceStillCamera() {
  Moments motion = [this](const auto& visit) {
    for (size_t i = 0; i < spec_.ViewCount(); ++i) visit(PosedInFrame(i)->scene);
  };
  if (ChangesInFrame(spec_, assets_, 0).empty()) {
    motion = nullptr;
    warnings_.Add({"no_animation",
                   "No model has an animation that is read, so the frames are all alike. To turn "
                   R"(the scene, set "views" to {"turntable": N}.)"});
  }
  still_ =
      Orbits(spec_, shared_->scene, warnings_, left_out_, motion).Place(spec_.camera, spec_.size);
}

Shot Views::Placed(size_t index) const {
  if (still_) {
    const std::shared_ptr<const PosedScene> posed = PosedInFrame(index);
    return {posed, Resolve(spec_, *still_, spec_.size, "/camera", *posed), posed->warnings};
  }
  if (!round_.empty())
    return {shared_, Resolve(spec_, round_[index], spec_.size, "/camera", *shared_)};
  const ViewSpec* view = spec_.ListedView(index);
  if (view == nullptr || view->objects.empty()) return {shared_, cameras_[index]};
  Shot shot = {Posed(view->objects)};
  shot.warnings = shot.posed->warnings;
  Orbits orbits(spec_, shot.posed->scene, shot.warnings, shot.left_out);
  shot.resolved = ResolveListed(spec_, index, *shot.posed, orbits);
  return shot;
}

Shot Views::At(size_t index) const {
  Shot shot = Placed(index);
  if (const ViewSpec* view = spec_.ListedView(index); view != nullptr && view->surroundings) {
    auto posed = std::make_shared<PosedScene>(*shot.posed);
    Surround(spec_, *view->surroundings, assets_, *posed);
    shot.warnings.Add(posed->warnings);
    shot.posed = std::move(posed);
  }
  RefuseWarnings(spec_, shot.warnings);
  return shot;
}

uint64_t Views::MostPrimitives() const {
  std::map<size_t, uint64_t> of_hidden;
  uint64_t most_revealed = 0;
  for (const ViewSpec& view : spec_.views.list) {
    uint64_t revealed = 0;
    for (const ObjectChange& change : view.objects) {
      const ObjectSpec& object = spec_.objects[change.object];
      if (object.visible || !change.visible) continue;
      const auto [known, is_new] = of_hidden.try_emplace(change.object);
      if (is_new) {
        known->second =
            PrimitivesOf(object.model ? UnposedItems(*assets_.models.at(*object.model), object.pose)
                                      : OwnItems(spec_, change.object, assets_));
      }
      revealed += known->second;
    }
    most_revealed = std::max(most_revealed, revealed);
  }
  return PrimitivesOf(shared_->scene.items) + most_revealed;
}

double Views::FarthestDepth() const {
  double anywhere = 0;
  double in_view = 0;
  // Without these stages, what lies outside the view bends the depths within it.
  const bool only_in_view = spec_.pipeline.near_clip && spec_.pipeline.perspective_correct;
  for (size_t i = 0; i < spec_.ViewCount(); ++i) {
    ThrowIfStopped();
    const Shot shot = Placed(i);
    anywhere = std::max(anywhere, shot.resolved.farthest);
    if (!only_in_view) continue;
    in_view = std::max(in_view, FarthestInView(shot.posed->scene.items, shot.resolved.view));
  }
  return only_in_view ? std::min(in_view, anywhere) : anywhere;
}

std::string CameraPointer(const SceneSpec& spec, size_t index) {
  const auto json = [](const Camera& camera) {
    return CameraKinds().WriteAs(camera.index(), camera);
  };
  const ViewSpec* view = spec.ListedView(index);
  if (view == nullptr || json(view->camera) == json(spec.camera)) return "/camera";
  return fmt::format("/views/{}/camera", index);
}

void RefuseWarnings(const SceneSpec& spec, const Warnings& warnings) {
  if (!spec.strict) return;
  for (const auto& [code, message] : warnings.List()) {
    if (spec.strict->allowed.contains(code)) continue;
    throw Error(ErrorKind::kInvalid, code,
                fmt::format("{} This warning is an error, because strict is on.", message));
  }
}

}  // namespace rasterd
