#pragma once
#include <memory>

#include "server/jobs/cluster_options.h"

namespace rasterd {

// Keeps files as NAME/store/FOLDER/FILE, beside NAME/format, and touches nothing else in the
// bucket. The bucket is created when it is first needed.
std::unique_ptr<Store> OpenS3Store(const ClusterOptions& options, const DataFolder& data);

}  // namespace rasterd
