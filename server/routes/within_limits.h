#pragma once
#include <functional>

#include "host/memory/memory_budget.h"
#include "server/http/message.h"

namespace rasterd {

// Runs a handler's work within the service's memory limit, perhaps more than once. The answer's
// body is charged until it has been sent.
HttpResponse AnswerWithinLimits(const HttpRequest& request,
                                const std::function<HttpResponse(Reservation&)>& answer);

}  // namespace rasterd
