#pragma once
#include <string>

#include "server/http/message.h"
#include "server/jobs/queue.h"
#include "server/jobs/submission.h"

// What the routes of jobs and of batches share. Functions throw Error.
namespace rasterd {

// Checks the scene, and stores the order, unless its Idempotency-Key already has. Returns its id.
// `models` is empty for a single job.
std::string PlaceOrder(const HttpRequest& request, const Submission& input,
                       std::vector<std::string> models);

// The query's `wait`.
Seconds WaitOf(const HttpRequest& request);

// `kind` is "job" or "batch".
Error NoSuchOrder(std::string_view kind, const std::string& id);

}  // namespace rasterd
