#pragma once
#include <optional>
#include <string_view>
#include <vector>

#include "core/import/fbx/document.h"
#include "core/scene/animation.h"

namespace rasterd::fbx {

// One number of one property of an object, in one layer of an animation.
struct Track {
  const Object* object;
  std::string_view property;
  size_t component;                // below 3
  const Record* curve;             // may be null
  std::optional<double> constant;  // if the curve has no keys
  ChannelBlend blend = ChannelBlend::kReplace;
  double weight = 1;
};

struct Take {
  std::string_view name;
  std::vector<Track> tracks;  // from the lowest layer up
};

// The animation stacks, or the takes of version 6.
std::vector<Take> ReadTakes(const Document& document);

}  // namespace rasterd::fbx
