#pragma once
#include <stop_token>

#include "server/http/message.h"

namespace rasterd {

// POST /v1/explain?x=&y=&view=. Other query parameters are settings.
HttpResponse HandleExplain(const HttpRequest& request, const std::stop_token& stop);

}  // namespace rasterd
