#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/http/message.h"
#include "server/queue/service_state.h"
#include "server/render/submission.h"

// What the routes of jobs and of batches share. Functions throw Error.
namespace rasterd {

// Reads a request's input, and a batch's models. It may be called more than once.
using GroupReader = std::function<Submission(std::vector<std::string>& models)>;
// Checks the scene, and stores the group, unless its Idempotency-Key already has. Returns its id.
std::string SubmitGroup(const HttpRequest& request, const GroupReader& read);

// The query's `wait`.
Seconds WaitOf(const HttpRequest& request);

// The provisional answer for outputs that are still to come. `state` is a sentence.
HttpResponse NotEnded(const std::string& state, Seconds wait);

struct JobOutputs {
  SharedBytes manifest;  // a JSON object, from its first byte
  std::vector<std::string> names;
};
// Of a job that is done; nothing if the store has lost its manifest.
std::optional<JobOutputs> OutputsOf(ServiceState& state, const Job& job);

Error ResultsLost(const Job& job);
// For a job that has failed: with its cause.
Error JobFailed(const Job& job);

// `kind` is "job" or "batch".
Error NoSuchGroup(std::string_view kind, const std::string& id);

}  // namespace rasterd
