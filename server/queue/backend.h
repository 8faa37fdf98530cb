#pragma once
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/queue/asset_reader.h"
#include "server/queue/job_files.h"
#include "server/queue/queue.h"
#include "server/render/submission.h"
#include "server/store/store.h"

namespace rasterd {

// A queue and its store, and the steps that must touch both in the right order. Thread-safe.
// Functions throw Error. None gives out a file that is not as it was stored.
class Backend {
 public:
  // `store_limit` bounds the bytes of all assets, inputs and results.
  Backend(std::unique_ptr<Queue> queue, std::unique_ptr<Store> store, uint64_t store_limit)
      : queue_(std::move(queue)), store_(std::move(store)), store_limit_(store_limit) {}

  [[nodiscard]] Queue& Records() const { return *queue_; }
  // Throws unless both can be reached. The error names each that cannot.
  void Check() const { CheckWith(&Store::Check); }
  // Likewise, for a client who wants the answer soon.
  void Probe() const { CheckWith(&Store::Probe); }
  // Throws "store_full" unless this much more may be stored.
  void CheckRoom(uint64_t bytes) const;

  // Returns the id of the pieces, joined. Replaces a stored copy that is missing or damaged.
  [[nodiscard]] std::string PutAsset(std::span<const SharedBytes> pieces) const;
  [[nodiscard]] std::optional<SharedBytes> GetAsset(const std::string& id) const;
  [[nodiscard]] bool HasAsset(const std::string& id, Scrutiny scrutiny) const;
  // Returns false if the asset is unknown, or a group that has not ended needs it. Once it is
  // forgotten, nothing takes it back, even if its file cannot be removed for now.
  [[nodiscard]] bool DeleteAsset(const std::string& id) const;
  // Records each stored asset that the queue does not know, as after the loss of its file. Nobody
  // else may add or delete assets meanwhile.
  void AdoptAssets() const;

  // Fills in the group's id and bytes. `pieces` is its Submission, packed.
  [[nodiscard]] Receipt Submit(JobGroup group, std::span<const SharedBytes> pieces,
                               uint64_t most_queued) const;
  [[nodiscard]] Submission InputOf(const Job& job) const;

  // As ResultFiles'.
  static constexpr const char* kManifestName = ResultFiles::kManifestName;
  void PutResult(const Job& job, const std::string& name, const SharedBytes& bytes) const;
  [[nodiscard]] std::optional<SharedBytes> GetResult(const Job& job, const std::string& name,
                                                     std::string* sha256 = nullptr) const;
  [[nodiscard]] std::optional<uint64_t> SizeOfResults(const Job& job) const {
    return results_.SizeIfComplete(job.id);
  }
  // After a release, removes what the job no longer needs.
  void Tidy(const Job& job) const;
  // As the queue's.
  [[nodiscard]] bool Cancel(const std::string& id) const;

  // Returns whether there were any. Of a large batch's, most are left to FinishRemoving, as are
  // all while the store is away.
  bool Remove(const Queue::Folders& folders) const;  // NOLINT(modernize-use-nodiscard)
  void FinishRemoving(const std::stop_token& stop) const;
  // Removes the folders that a crash or a cancel left without a record, if they are older than any
  // upload that may still be on its way to one. An asset's may be the only copy, and is adopted:
  // at once, if it is older than the queue. Nothing is removed from a store that another queue may
  // use.
  void Sweep(const std::stop_token& stop, Milliseconds retention) const;

 private:
  void CheckWith(void (Store::*check_store)()) const;
  void MarkAsDeleted(const AssetRecord& asset) const;
  // Puts the content back, unless the asset's folder holds it intact.
  void Mend(const AssetRecord& asset, std::span<const SharedBytes> pieces) const;
  // Returns whether the queue lacked the folder's asset. If not, the folder is a spare copy.
  [[nodiscard]] bool Adopt(const std::string& folder, bool may_remove) const;
  void RemoveUnowned(const std::string& folder) const;

  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Store> store_;
  uint64_t store_limit_;
  mutable AssetReader assets_{*store_};
  mutable ResultFiles results_{*store_};
  mutable std::mutex mutex_;
  mutable std::deque<std::string> to_remove_;
  mutable std::chrono::steady_clock::time_point next_removal_;  // after a failure
};

}  // namespace rasterd
