#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "server/thumbs/report.h"
#include "server/thumbs/thumbnailer.h"
#include "server/thumbs/workers.h"

namespace rasterd {

struct BatchOptions {
  std::filesystem::path library;
  std::filesystem::path output;
  Recipe recipe;
  std::vector<std::string> excludes;
  bool prune = false;
  WorkerLimits limits;
};

// Brings the output folder up to date with the library, its report and gallery included. SIGINT and
// SIGTERM end it early. Makes the library the working folder. Throws an Error for whatever is wrong
// with the whole run.
BatchResult RunBatch(const BatchOptions& options);

}  // namespace rasterd
