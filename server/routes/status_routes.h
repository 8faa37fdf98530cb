#pragma once

#include "server/http/message.h"

// The routes by which the service tells of itself.
namespace rasterd {

HttpResponse HandleHealth(const HttpRequest& request);
HttpResponse HandleReady(const HttpRequest& request);
HttpResponse HandleMetrics(const HttpRequest& request);
HttpResponse HandleOpenApi(const HttpRequest& request);
HttpResponse HandleSchema(const HttpRequest& request);

}  // namespace rasterd
