#pragma once
#include <cstdint>
#include <memory>

#include "core/base/buffer.h"

// Work is credited with whatever it frees. So memory that it did not allocate, or has handed over,
// must be freed outside its limits.
namespace rasterd {

// Shares `owner`, and charges the current account with `bytes` until the result is dropped, which
// must be before the account ends. Throws MemoryShortage.
std::shared_ptr<const void> Borrow(std::shared_ptr<const void> owner, uint64_t bytes);
// Likewise for a mapped file, or for bytes that were made outside the current limits.
SharedBytes Borrow(SharedBytes bytes);

}  // namespace rasterd
