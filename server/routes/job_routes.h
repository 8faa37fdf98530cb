#pragma once

#include "server/http/message.h"

// The routes below /v1/jobs.
namespace rasterd {

HttpResponse HandleSubmitJob(const HttpRequest& request);
HttpResponse HandleListJobs(const HttpRequest& request);
HttpResponse HandleGetJob(const HttpRequest& request);
HttpResponse HandleDeleteJob(const HttpRequest& request);
HttpResponse HandleGetJobOutputs(const HttpRequest& request);
HttpResponse HandleGetOutput(const HttpRequest& request);

}  // namespace rasterd
