#pragma once
#include <optional>
#include "core/base/error.h"
#include "core/compare/options.h"
#include "proto/request.h"
#include "proto/scene_spec.h"

// What a scene's `gpu` key and outputs ask of the renderer.
namespace rasterd {

// Nothing if the request needs no driver. Throws if it does, and `gpu` is null.
std::optional<GpuLimits> LimitsOfDriver(const Request& request, GpuDriver* gpu);

// Ours, on the driver's grid unless the scene sets one.
Pipeline ComparedPipeline(const SceneSpec& spec, const GpuLimits& limits);

GpuOptions GpuOptionsOf(const SceneSpec& spec, GpuDriver& driver);

// Makes blended surfaces opaque and drops lines and points. Warns of that, and of all else that
// cannot be compared. Throws if the scene is too large for the shader.
void PrepareForGpu(const SceneSpec& spec, const GpuLimits& limits, Scene& scene,
                   Warnings& warnings);

}  // namespace rasterd
