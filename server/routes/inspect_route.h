#pragma once

#include "server/http/message.h"

namespace rasterd {

// POST /v1/inspect.
HttpResponse HandleInspect(const HttpRequest& request);

}  // namespace rasterd
