#pragma once
#include <memory>

#include "server/queue/queue.h"
#include "server/store/data_folder.h"

namespace rasterd {

// `data` must outlive the result. The folder's owner knows that nobody else is at work, so it takes
// back every lease at once.
std::unique_ptr<Queue> OpenSqliteQueue(const DataFolder& data, Role role);

}  // namespace rasterd
