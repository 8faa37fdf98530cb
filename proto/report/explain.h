#pragma once
#include <optional>
#include <string>

#include "core/base/error.h"
#include "proto/load/source.h"
#include "proto/request.h"

namespace rasterd {

// As the user typed it.
struct PixelQuery {
  std::string x, y;                 // from the top left
  std::optional<std::string> view;  // the first, if none is named
};

struct PixelReport {
  std::string json;  // one object, as docs/outputs.md describes it
  std::string text;  // the same for a person, in whole lines, without the warnings
  Warnings warnings;
};

// Tells how one pixel of the scene's colour came about. Throws Error.
PixelReport Explain(const Request& request, const Source& source, const PixelQuery& query);

}  // namespace rasterd
