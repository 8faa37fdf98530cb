#pragma once
#include <string_view>
#include <vector>

#include "core/frame/buffers.h"
#include "core/frame/values.h"
#include "core/raster/stats.h"

namespace rasterd {

struct StageTime {
  std::string_view stage;
  double ms;
};

// What the passes of one view leave.
struct Frame : Buffers {
  GeometryStats stats;
  bool anything_drawn = false;
  std::vector<StageTime> times;
  Values findings;  // what only some passes report, such as a comparison's DiffCounts
};

}  // namespace rasterd
