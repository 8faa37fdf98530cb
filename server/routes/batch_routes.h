#pragma once

#include "server/http/message.h"

// The routes below /v1/batches.
namespace rasterd {

HttpResponse HandleSubmitBatch(const HttpRequest& request);
HttpResponse HandleGetBatch(const HttpRequest& request);
HttpResponse HandleDeleteBatch(const HttpRequest& request);
HttpResponse HandleGetBatchOutputs(const HttpRequest& request);

}  // namespace rasterd
