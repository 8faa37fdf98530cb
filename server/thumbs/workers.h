#pragma once
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "server/thumbs/record.h"

namespace rasterd {

struct WorkerLimits {
  int threads = 1;      // in all
  uint64_t memory = 0;  // for the tasks that run together; one that needs more fails
  double seconds = 0;   // for each task
};

struct WorkerTask {
  std::string model;
  uint64_t memory = 0;  // an estimate
  double effort = 0;    // another, for the caller alone
};

struct WorkerCallbacks {
  // Runs in a worker, with the task's share of the threads and the memory. A failure goes into the
  // record.
  std::function<Record(const std::string& model)> make;
  std::function<void(const WorkerTask& task, Record record)> done;
  // Called at least ten times a second. Returning false abandons the rest.
  std::function<bool()> goes_on;
};

// Runs the tasks, in order, in forked processes: a model that crashes its reader, runs out of
// memory or never ends costs only its own record. The caller must not have started any thread.
void RunInWorkers(std::vector<WorkerTask> tasks, const WorkerLimits& limits,
                  const WorkerCallbacks& callbacks);

}  // namespace rasterd
