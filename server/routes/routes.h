#pragma once
#include <span>

#include "server/http/routing.h"

namespace rasterd {

// The one table of routes. Of those that match a request, the first is taken.
std::span<const Route> AllRoutes();

}  // namespace rasterd
