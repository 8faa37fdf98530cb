#pragma once

namespace rasterd {

// Fragments are shaded this many at a time, in several short loops that stay in the first cache.
inline constexpr int kRunLength = 256;

}  // namespace rasterd
