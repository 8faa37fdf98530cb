#pragma once
#include <string>

#include "core/base/error.h"
#include "proto/load/source.h"
#include "proto/request.h"

namespace rasterd {

// What a model holds.
struct Inspection {
  // One object: format, triangles, vertices, bounds, materials, textures, cameras, animations,
  // warnings and more.
  std::string json;
  std::string text;  // the same for a person, in whole lines, without the warnings
  Warnings warnings;
};

// Describes the first model of the scene; use Request::FromModel for a bare one. Throws Error.
Inspection Inspect(const Request& request, const Source& source);

}  // namespace rasterd
