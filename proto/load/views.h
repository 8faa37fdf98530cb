#pragma once
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/base/error.h"
#include "core/scene/camera.h"
#include "core/scene/left_out.h"
#include "proto/load/posed_scene.h"
#include "proto/scene_spec.h"

namespace rasterd {

// A posed scene, and where it is seen from. A render's third step draws a frame of it.
struct Shot {
  std::shared_ptr<const PosedScene> posed;
  ResolvedCamera resolved;
  // These two are empty unless the view changes the scene.
  Warnings warnings;
  std::vector<LeftOut> left_out;
};

// A scene's views, in the order of SceneSpec::ViewNames. Those that change nothing share one posed
// scene. Immutable. The spec and the assets must outlive it.
class Views {
 public:
  // `gpu` is as for PoseScene. Under `strict`, throws the first warning.
  Views(const SceneSpec& spec, const Assets& assets, const std::optional<GpuLimits>& gpu = {});

  // A view that changes the scene is posed now, so that only those being drawn take memory.
  [[nodiscard]] Shot At(size_t index) const;

  // About as many as the fullest view has.
  [[nodiscard]] uint64_t MostPrimitives() const;

  // No depth in any view is greater. It reads all the geometry, once for each view.
  [[nodiscard]] double FarthestDepth() const;

  // The scene as no view has changed it, or its first frame, with its warnings and what its orbits
  // leave out.
  [[nodiscard]] const PosedScene& Shared() const { return *shared_; }
  [[nodiscard]] const Warnings& SharedWarnings() const { return warnings_; }
  [[nodiscard]] const std::vector<LeftOut>& SharedLeftOut() const { return left_out_; }

 private:
  [[nodiscard]] std::shared_ptr<const PosedScene> Posed(
      std::span<const ObjectChange> changes) const;
  // These two are for {"frames": N}.
  [[nodiscard]] std::shared_ptr<const PosedScene> PosedInFrame(size_t frame) const;
  void PlaceStillCamera();
  // In the scene's surroundings, whatever the view's own are.
  [[nodiscard]] Shot Placed(size_t index) const;

  const SceneSpec& spec_;
  const Assets& assets_;
  std::optional<GpuLimits> gpu_;
  std::shared_ptr<const PosedScene> shared_;
  // By view, one or the other. A round's are resolved when asked for, which takes less memory.
  std::vector<LookAtCamera> round_;
  std::vector<ResolvedCamera> cameras_;  // unset for the views that change objects
  std::optional<Camera> still_;          // in place of both, for frames
  Warnings warnings_;
  std::vector<LeftOut> left_out_;
};

// The JSON Pointer of a view's camera: the scene's, unless the view has a different one.
std::string CameraPointer(const SceneSpec& spec, size_t index);

// What `strict` does: throws the first warning that it does not allow, as an Error.
void RefuseWarnings(const SceneSpec& spec, const Warnings& warnings);

}  // namespace rasterd
