#pragma once
#include <memory>

#include "server/store/data_folder.h"
#include "server/store/store.h"

namespace rasterd {

// `data` must outlive the result.
std::unique_ptr<Store> OpenDiskStore(const DataFolder& data);

}  // namespace rasterd
