#pragma once
#include <memory>

#include "server/queue/cluster_options.h"

namespace rasterd {

// Keeps files as NAME/store/FOLDER/FILE, beside NAME/format and NAME/marks/, and touches nothing
// else in the bucket. The bucket is created when it is first needed. It must be the one that the
// cluster's streams were first used with.
std::unique_ptr<Store> OpenS3Store(const ClusterOptions& options, const DataFolder& data);

}  // namespace rasterd
