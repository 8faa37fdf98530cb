#pragma once
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "server/queue/service_state.h"

namespace rasterd {

// Renders a leased job on the caller's arena, and stores its results. It waits for memory. If it is
// stopped, the ending gives the job back; after an outage, it postpones it.
Ending RunJob(ServiceState& state, const Job& job, const std::stop_token& stop, JobClock& clock);

Ending Failure(ServiceState& state, const Error& error);

// Runs this program with `arguments` and "--job ID:LEASE", and kills it on `stop`. The child
// releases the job itself, and the ending is for the case that it did not: it gives the job back,
// or, at the third death, fails it. A job that keeps taking whole workers with it fails without a
// run.
Ending RunJobInChild(ServiceState& state, std::vector<std::string> arguments, const Job& job,
                     const std::stop_token& stop, JobClock& clock);

// What that child does with the value of --job, on the caller's arena. Returns its exit status.
int ActAsChild(ServiceState& state, const std::string& ticket);

}  // namespace rasterd
