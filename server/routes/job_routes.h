#pragma once
#include <stop_token>

#include "server/http/message.h"

// The routes below /v1/jobs.
namespace rasterd {

HttpResponse HandleSubmitJob(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleListJobs(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleGetJob(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleDeleteJob(const HttpRequest& request, const std::stop_token& stop);
HttpResponse HandleGetOutput(const HttpRequest& request, const std::stop_token& stop);

}  // namespace rasterd
