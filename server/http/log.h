#pragma once
#include <string_view>

#include "server/http/message.h"

// The service's log, on standard error. Each entry is one line, whatever a client sent.
namespace rasterd {

void LogEvent(std::string_view message);
void LogAnswer(const HttpRequest& request, const HttpResponse& response, double milliseconds);

}  // namespace rasterd
