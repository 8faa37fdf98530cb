#pragma once
#include <optional>
#include <string>
#include <vector>

#include "server/http/message.h"
#include "server/queue/backend.h"
#include "server/render/submission.h"

// What the routes of jobs and of batches share. Functions throw Error.
namespace rasterd {

// Checks the scene, and stores the group, unless its Idempotency-Key already has. Returns its id.
// `models` is empty for a single job.
std::string SubmitGroup(const HttpRequest& request, const Submission& input,
                        std::vector<std::string> models);

// The query's `wait`.
Seconds WaitOf(const HttpRequest& request);

// The provisional answer for outputs that are still to come. `state` is a sentence.
HttpResponse NotEnded(const std::string& state, Seconds wait);

// The names in the manifest of a job that is done; nothing if the store has lost it.
std::optional<std::vector<std::string>> OutputsOf(const Backend& backend, const Job& job);

Error ResultsLost(const Job& job);
// For a job that has failed: with its cause.
Error JobFailed(const Job& job);

// `kind` is "job" or "batch".
Error NoSuchGroup(std::string_view kind, const std::string& id);

}  // namespace rasterd
