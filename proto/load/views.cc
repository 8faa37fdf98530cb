#include "proto/load/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/output/renderer.h"
#include "core/scene/default_lights.h"
#include "core/scene/farthest.h"
#include "core/scene/framing.h"
#include "core/scene/strays.h"
#include "proto/load/gpu_setup.h"
#include "proto/load/posed_scene.h"
#include "proto/load/locate.h"
#include "proto/report/darkness.h"

namespace rasterd {

struct PreparedScene::State {
  State(Request scene_request, const Source& source, GpuDriver* driver)
      : request(std::move(scene_request)),
        gpu(request.DependsOnDriver() ? driver : nullptr),
        limits(gpu != nullptr ? gpu->Open()->Limits() : GpuLimits{}),
        loaded(LoadScene(request.Spec(), source)),
        renderer(MakeRenderer()) {}

  Renderer MakeRenderer() {
    const SceneSpec& spec = request.Spec();
    if (gpu == nullptr) return {loaded.scene, spec.pipeline};
    PrepareForGpu(spec, limits, loaded.scene, loaded.warnings);
    return {loaded.scene, ComparedPipeline(spec, limits), GpuOptionsOf(spec, *gpu)};
  }

  void ResolveViews() {
    const SceneSpec& spec = request.Spec();
    const auto orbits = [](const Camera& camera) {
      return std::holds_alternative<OrbitCamera>(camera);
    };
    if (spec.views.list.empty() ? orbits(spec.camera)
                                : std::ranges::any_of(spec.views.list, orbits, &ViewSpec::camera)) {
      framed = WithoutStrays(loaded.scene, loaded.warnings);
    }
    std::vector<LookAtCamera> turntable;
    if (spec.views.turntable > 0) {
      turntable =
          FrameTurntable(std::get<OrbitCamera>(spec.camera), framed ? *framed : loaded.scene,
                         1.0 * spec.size.width / spec.size.height, spec.views.turntable);
    }
    std::vector<std::string> names = spec.ViewNames();
    records.reserve(names.size());
    views.reserve(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
      ThrowIfStopped();
      if (spec.views.list.empty()) {
        AddView(names[i], turntable.empty() ? spec.camera : turntable[i], spec.size, "/camera");
      } else {
        const ViewSpec& view = spec.views.list[i];
        AddView(names[i], view.camera, view.size.value_or(spec.size),
                fmt::format("/views/{}/camera", i));
      }
    }
    framed.reset();
  }

  void AddView(const std::string& name, Camera camera, ViewSize size, const std::string& pointer) {
    if (const auto* orbit = std::get_if<OrbitCamera>(&camera); orbit != nullptr && framed) {
      camera = FrameOrbit(*orbit, *framed, 1.0 * size.width / size.height);
    }
    const ResolvedCamera resolved = Locate(pointer, [&] {
      return ResolveCamera(camera, loaded.scene, loaded.cameras, size.width, size.height);
    });
    records.push_back({.name = name, .camera = resolved.camera});
    views.push_back(resolved.view);
    farthest = std::max(farthest, resolved.farthest);
  }

  // Turns the default lights with the view.
  const View& LitView(size_t index) {
    const SceneSpec& spec = request.Spec();
    if (!spec.lights && spec.pipeline.shading != Shading::kPbr) {
      loaded.scene.lights = DefaultLights(views[index], loaded.scene.upright);
    }
    return views[index];
  }

  Request request;
  GpuDriver* gpu;  // null unless it is needed
  GpuLimits limits;
  LoadedScene loaded;
  Renderer renderer;
  std::optional<Scene> framed;  // what orbits frame, if not the whole scene
  std::vector<ViewRecord> records;
  std::vector<View> views;
  double farthest = 0;  // in view or not
};

PreparedScene::PreparedScene(const Request& request, const Source& source, GpuDriver* gpu)
    : state_(std::make_unique<State>(request, source, gpu)) {
  state_->ResolveViews();
  if (request.Spec().strict) RefuseWarnings(LoadWarnings());
}

PreparedScene::~PreparedScene() = default;

GeometryStats PreparedScene::Draw() {
  GeometryStats stats;
  for (size_t i = 0; i < state_->views.size(); ++i) stats = DrawView(i).stats;
  return stats;
}

const Frame& PreparedScene::DrawView(size_t index) {
  ThrowIfStopped();
  if (state_->gpu == nullptr && state_->request.DependsOnDriver()) {
    throw Error(
        ErrorKind::kInvalid, "gpu_comparison",
        "gpu.png, diff.png and the shader rasterizer depend on the machine's GPU driver, so "
        "this command does not make them. Use rasterd render.");
  }
  return state_->renderer.Draw(state_->LitView(index), state_->request.Spec().NeededChannels());
}

Explanation PreparedScene::ExplainView(size_t index, int x, int y) {
  return state_->renderer.Explain(state_->LitView(index), x, y);
}

std::vector<ViewRecord> PreparedScene::TakeViewRecords() {
  return std::exchange(state_->records, {});
}

const View& PreparedScene::ViewAt(size_t index) const { return state_->views[index]; }

const Scene& PreparedScene::Posed() const { return state_->loaded.scene; }

double PreparedScene::Farthest() const {
  // Without these stages, what lies outside the view bends the depths within it.
  const Pipeline& pipeline = state_->request.Spec().pipeline;
  if (!pipeline.near_clip || !pipeline.perspective_correct) return state_->farthest;
  double farthest = 0;
  for (const View& view : state_->views) {
    ThrowIfStopped();
    farthest = std::max(farthest, FarthestInView(state_->loaded.scene.items, view));
  }
  return std::min(farthest, state_->farthest);
}

std::optional<Warning> PreparedScene::WarnOfDarkness(const Frame& frame) const {
  return DarknessWarning(state_->request.Spec(), state_->loaded.scene, frame.color);
}

const Warnings& PreparedScene::LoadWarnings() const { return state_->loaded.warnings; }

void RefuseWarnings(const Warnings& warnings) {
  if (warnings.List().empty()) return;
  const Warning& first = warnings.List().front();
  throw Error(ErrorKind::kInvalid, first.code,
              fmt::format("{} This warning is an error, because strict is on.", first.message));
}

}  // namespace rasterd
