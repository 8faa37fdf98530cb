#include "core/import/limits.h"

#include <fmt/core.h>

#include "core/base/error.h"

namespace rasterd {

void CheckLimit(uint64_t count, const ImportLimit& limit) {
  if (count <= limit.most) return;
  throw Error(
      ErrorKind::kTooLarge, "model_too_large",
      fmt::format("The model has at least {} {}, and the limit is {}. Simplify or split it.", count,
                  limit.counted, limit.most));
}

void CheckExpansion(uint64_t bytes, uint64_t packed_bytes, uint64_t most_times) {
  constexpr uint64_t kHarmlessBytes = uint64_t{64} << 20;
  CheckLimit(bytes, kExpandedBytes);
  if (bytes <= kHarmlessBytes || bytes / most_times <= packed_bytes) return;
  throw Error(ErrorKind::kTooLarge, "model_too_large",
              fmt::format("The model expands from {} to at least {} bytes, and the limit is {} "
                          "times. If you trust it, unpack it or export it without compression.",
                          packed_bytes, bytes, most_times));
}

}  // namespace rasterd
