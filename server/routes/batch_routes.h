#pragma once
#include <stop_token>

#include "server/http/message.h"

// The routes below /v1/batches.
namespace rasterd {

HttpResponse HandleSubmitBatch(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleGetBatch(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleDeleteBatch(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleGetBatchOutputs(const HttpRequest& request, const std::stop_token& stop);

}  // namespace rasterd
