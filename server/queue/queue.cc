#include "server/queue/queue.h"

#include <algorithm>

#include "server/system/text.h"

namespace rasterd {

Error BadCursor() {
  return {ErrorKind::kUnreadable, "bad_request",
          R"(The cursor is not one that the service gave. Pass the last page's "next".)"};
}

int64_t JobFilter::Before() const {
  if (cursor.empty()) return INT64_MAX;
  if (const auto position = ParseNumber<int64_t>(cursor, 1, INT64_MAX)) return *position;
  throw BadCursor();
}

Receipt JudgePlace(const JobGroup& group, const std::optional<KeyHolder>& holder,
                   const QueueTotals& totals, uint64_t most_queued) {
  using Verdict = Receipt::Verdict;
  if (holder) {
    return {holder->fingerprint == group.fingerprint ? Verdict::kRepeated : Verdict::kKeyReused,
            holder->id};
  }
  const uint64_t queued = totals.jobs[group.models.empty() ? 0 : 1][0];
  if (queued + std::max<size_t>(group.models.size(), 1) > most_queued) return {Verdict::kQueueFull};
  return {Verdict::kAccepted, group.id};
}

Receipt JudgeAssets(const JobGroup& group,
                    const std::function<bool(const std::string&)>& is_known) {
  for (const auto* names : {&group.assets, &group.models}) {
    for (const std::string& name : *names) {
      if (!IsAssetName(name)) continue;
      if (!is_known(AssetOf(name))) return {Receipt::Verdict::kAssetMissing, AssetOf(name)};
    }
  }
  return {Receipt::Verdict::kAccepted, group.id};
}

}  // namespace rasterd
