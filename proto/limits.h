#pragma once
#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace rasterd {

// The most of something that one scene may have.
struct SceneLimit {
  uint64_t most;
  std::string_view counted;
};

inline constexpr SceneLimit kSceneBytes = {256 << 20, "bytes of JSON"};
inline constexpr SceneLimit kSceneNesting = {32, "levels of nesting"};
inline constexpr SceneLimit kKeysInObject = {256, "keys in one JSON object"};
inline constexpr SceneLimit kSceneObjects = {1'000'000, "objects"};
inline constexpr SceneLimit kSceneLights = {1'000, "lights"};
inline constexpr SceneLimit kSceneViews = {100'000, "views"};
// These two count every instance in every object.
inline constexpr SceneLimit kSceneItems = {2'000'000, "meshes to draw"};
inline constexpr SceneLimit kScenePrimitives = {1'000'000'000, "triangles, lines and points"};

inline Error LimitError(const SceneLimit& limit, const std::string& pointer) {
  return {
      ErrorKind::kTooLarge, "scene_too_large",
      fmt::format("The scene has more than {} {}, which is the limit.", limit.most, limit.counted),
      pointer};
}

}  // namespace rasterd
