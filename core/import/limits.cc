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

}  // namespace rasterd
