#pragma once
#include <stop_token>

#include "server/http/message.h"

namespace rasterd {

// POST /v1/inspect.
HttpResponse HandleInspect(const HttpRequest& request, const std::stop_token& stop);

}  // namespace rasterd
