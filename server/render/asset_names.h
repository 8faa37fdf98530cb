#pragma once
#include <fmt/core.h>

#include <string>
#include <string_view>

#include "core/base/error.h"

namespace rasterd {

// How far to go to learn whether a stored asset is intact. One that is read is always checked.
enum class Scrutiny {
  kCheap,  // for one that will be read unless it is cached: asks no server
  kFull,   // for an answer that vouches for it without reading it, as 304 does
};

inline std::string AssetIdOf(const std::string& sha256) { return "sha256:" + sha256; }
inline bool IsAssetName(std::string_view name) { return name.starts_with("sha256:"); }
// The id in "sha256:...#part.stl".
inline std::string AssetOf(const std::string& name) { return name.substr(0, name.find('#')); }

inline Error AssetNotFound(const std::string& id) {
  constexpr size_t kLongestShown = 80;
  return {ErrorKind::kInvalid, "asset_not_found",
          fmt::format("The asset \"{}\" was not found. Upload it with POST /v1/assets.",
                      id.substr(0, kLongestShown))};
}

}  // namespace rasterd
