#pragma once
#include <memory>
#include <optional>

#include "core/compare/driver.h"
#include "core/output/renderer.h"
#include "proto/load/views.h"

namespace rasterd {

// Draws the frames of shots, one after another, in a workspace that must outlive it.
class ViewDrawer {
 public:
  // `driver` is given if the render depends on it, and then `limits` are its own.
  ViewDrawer(const SceneSpec& spec, Workspace& workspace, GpuDriver* driver = nullptr,
             std::optional<GpuLimits> limits = {})
      : spec_(spec), workspace_(workspace), driver_(driver), limits_(limits) {}

  // The frame is the workspace's.
  const Frame& Draw(const Shot& shot);

 private:
  const SceneSpec& spec_;
  Workspace& workspace_;
  GpuDriver* driver_;
  std::optional<GpuLimits> limits_;
  // Kept for as long as the shots share their scene.
  std::shared_ptr<const PosedScene> posed_;
  std::optional<Renderer> renderer_;
};

}  // namespace rasterd
