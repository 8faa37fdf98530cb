#pragma once
#include "proto/json/value.h"
#include "proto/report/manifest.h"

// The parts of a manifest that are the same on each run, as trees.
namespace rasterd {

// {"camera"}, and "diff" after a GPU comparison.
Json ViewResults(const ViewRecord& view);

// [{"code", "message"}, ...]
Json WarningList(const Warnings& warnings);

// A plate's number, or "all".
Json PlateJson(uint32_t plate);

// {"depth_scale", "image_revision"}
Json EncodingFacts(const Manifest& manifest);

// If so, each view's members stand under its name in "views"; if not, in the manifest itself.
bool HasNamedViews(const Manifest& manifest);

}  // namespace rasterd
