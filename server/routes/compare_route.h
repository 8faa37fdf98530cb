#pragma once

#include "server/http/message.h"

namespace rasterd {

// POST /v1/compare. Images that differ are an answer like any other: 200, with "match": false.
HttpResponse HandleCompare(const HttpRequest& request);

}  // namespace rasterd
