#pragma once
#include <stop_token>

#include "server/http/message.h"

// The routes by which the service tells of itself.
namespace rasterd {

HttpResponse HandleHealth(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleReady(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleMetrics(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleOpenApi(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleSchema(const HttpRequest& request, const std::stop_token& stop);

}  // namespace rasterd
