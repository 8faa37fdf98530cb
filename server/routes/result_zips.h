#pragma once
#include <cstdint>
#include <string>

#include "server/http/message.h"
#include "server/queue/service_state.h"

// Answers that stream stored results as a zip, one file at a time.
namespace rasterd {

// As a render's zip, for a job that is done. Throws an Error unless the store has all of it.
HttpResponse ZipOfJob(ServiceState& state, const Job& job);

// A folder for each job that is done or has failed, for a batch that has ended.
HttpResponse ZipOfBatch(ServiceState& state, const std::string& id, uint64_t size);

}  // namespace rasterd
