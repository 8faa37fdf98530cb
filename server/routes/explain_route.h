#pragma once

#include "server/http/message.h"

namespace rasterd {

// POST /v1/explain?x=&y=&view=. Other query parameters are settings.
HttpResponse HandleExplain(const HttpRequest& request);

}  // namespace rasterd
