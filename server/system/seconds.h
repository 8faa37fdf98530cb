#pragma once
#include <chrono>

namespace rasterd {

using Seconds = std::chrono::duration<double>;

}  // namespace rasterd
