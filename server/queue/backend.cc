#include "server/queue/backend.h"

#include <fmt/core.h>

#include <algorithm>

#include "proto/sha256.h"
#include "server/store/digest.h"
#include "server/system/log.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

constexpr const char* kContentName = "content";
constexpr std::chrono::hours kOrphanAge(1);
constexpr size_t kHashDigits = 64;
constexpr size_t kMostRemovedAtOnce = 64;

std::string AssetId(const std::string& hash) { return "sha256:" + hash; }

// An asset's folder starts with its hash, so the store alone tells what assets there are.
bool IsAssetFolder(const std::string& folder) {
  return folder.find_first_not_of("0123456789abcdef") == kHashDigits && folder[kHashDigits] == '.';
}

// An output's name may hold any text of the client's.
std::string StoredName(const std::string& name) { return Sha256Hex(AsBytes(name)); }

// Puts the content, and then its record; `record` says whether that was taken. After a failure
// other than a full disk the record may yet stand, so the folder stays.
void PutAndRecord(Store& store, const std::string& folder, std::span<const SharedBytes> pieces,
                  const std::function<bool()>& record) {
  try {
    store.Put(folder, kContentName, pieces);
    if (!record()) store.Remove(folder);
  } catch (const Error& error) {
    if (error.code == "store_full") store.Remove(folder);
    throw;
  }
}

}  // namespace

void Backend::CheckWith(void (Store::*check_store)()) const {
  std::optional<Error> fault;
  for (const std::function<void()>& check :
       {std::function<void()>([&] { queue_->Check(); }), {[&] { (*store_.*check_store)(); }}}) {
    try {
      check();
    } catch (const Error& error) {
      if (fault && std::string_view(fault->what()) == error.what()) continue;
      fault = !fault ? error
                     : Error(std::min(fault->kind, error.kind), error.code,
                             fmt::format("{} {}", fault->what(), error.what()));
    }
  }
  if (fault) throw Error(*fault);
}

void Backend::CheckRoom(uint64_t bytes) const {
  if (store_limit_ == UINT64_MAX || queue_->Totals().bytes + bytes <= store_limit_) return;
  throw Error(ErrorKind::kSystem, "store_full",
              fmt::format("The store would pass {} MiB, the service's --store-limit. Delete assets "
                          "or jobs.",
                          store_limit_ >> 20));
}

std::string Backend::PutAsset(std::span<const SharedBytes> pieces) const {
  Digest digest;
  for (const SharedBytes& piece : pieces) digest.Add(piece);
  const std::string hash = digest.Hex();
  const AssetRecord asset = {AssetId(hash), hash + "." + RandomId(), TotalSize(pieces)};
  if (const std::optional<AssetRecord> known = queue_->FindAsset(asset.id)) {
    Mend(*known, pieces);
    return asset.id;
  }
  CheckRoom(asset.bytes);
  // A sweep may have adopted the folder meanwhile.
  PutAndRecord(*store_, asset.folder, pieces,
               [&] { return queue_->AddAsset(asset) || queue_->OwnsFolder(asset.folder); });
  return asset.id;
}

std::optional<SharedBytes> Backend::GetAsset(const std::string& id) const {
  const std::optional<AssetRecord> asset = queue_->FindAsset(id);
  return asset ? store_->Get(asset->folder, kContentName) : std::nullopt;
}

void Backend::Mend(const AssetRecord& asset, std::span<const SharedBytes> pieces) const {
  const std::optional<SharedBytes> stored = store_->Get(asset.folder, kContentName);
  if (stored && AssetId(Digest().Add(*stored).Hex()) == asset.id) return;
  store_->Put(asset.folder, kContentName, pieces);
  RemoveUnowned(asset.folder);  // if it was deleted meanwhile
}

bool Backend::Adopt(const std::string& folder, bool may_remove) const {
  const std::optional<SharedBytes> content = store_->Get(folder, kContentName);
  if (!content) return false;
  const std::string id = AssetId(folder.substr(0, kHashDigits));
  const std::optional<AssetRecord> known = queue_->FindAsset(id);
  if (!known) return queue_->AddAsset({id, folder, content->view.size()});
  if (known->folder == folder) return false;  // another front end was first
  // A second copy, or the only one if the record is out of date.
  Mend(*known, {&*content, 1});
  if (may_remove) store_->Remove(folder);
  return false;
}

void Backend::AdoptAssets() const {
  double adopted = 0;
  try {
    store_->VisitFolders(
        [&](const std::string& folder, std::chrono::system_clock::time_point /*changed*/) {
          if (IsAssetFolder(folder) && !queue_->OwnsFolder(folder) &&
              Adopt(folder, /*may_remove=*/true))
            ++adopted;
        });
  } catch (const Error& error) {
    // The service must start on a full disk, so that room can be made.
    if (error.code != "store_full") throw;
    LogCurrentError("Some stored assets have no record until the next start");
  }
  if (adopted == 0) return;
  Log(LogLevel::kWarning, "Took back stored assets that the queue did not know",
      {{"assets", adopted}});
}

Receipt Backend::Submit(JobGroup group, std::span<const SharedBytes> pieces,
                        uint64_t most_queued) const {
  // With no places, nothing is accepted: so a repeat needs no room in the store.
  if (!group.idempotency_key.empty()) {
    Receipt earlier = queue_->Submit(group, 0);
    if (earlier.verdict != Receipt::Verdict::kQueueFull) return earlier;
  }
  const Lane lane = group.models.empty() ? Lane::kSingle : Lane::kBatch;
  const uint64_t queued = queue_->Totals().Count(lane, JobStatus::kQueued);
  if (queued >= most_queued) return {Receipt::Verdict::kQueueFull};
  group.id = RandomId();
  group.bytes = TotalSize(pieces);
  CheckRoom(group.bytes);
  Receipt receipt;
  PutAndRecord(*store_, InputFolder(group.id), pieces, [&] {
    receipt = queue_->Submit(group, most_queued);
    return receipt.verdict == Receipt::Verdict::kAccepted;
  });
  return receipt;
}

Submission Backend::InputOf(const Job& job) const {
  const std::optional<SharedBytes> packed = store_->Get(InputFolder(GroupOf(job)), kContentName);
  if (!packed) {
    throw Error(ErrorKind::kSystem, "input_damaged",
                "The job's stored input is gone. Send it again.");
  }
  Submission input = Submission::Unpack(*packed);
  if (!job.batch.empty()) input.model = job.model;
  return input;
}

void Backend::PutResult(const Job& job, const std::string& name, const SharedBytes& bytes) const {
  store_->Put(job.id, StoredName(name), {&bytes, 1});
}

std::optional<SharedBytes> Backend::GetResult(const Job& job, const std::string& name) const {
  return store_->Get(job.id, StoredName(name));
}

void Backend::Tidy(const Job& job) const {
  RemoveUnowned(job.id);
  RemoveUnowned(InputFolder(GroupOf(job)));
}

bool Backend::Cancel(const std::string& id) const {
  if (!queue_->Cancel(id)) return false;
  RemoveUnowned(InputFolder(id));
  return true;
}

void Backend::RemoveUnowned(const std::string& folder) const {
  if (queue_->HasGivenUp(folder)) store_->Remove(folder);
}

bool Backend::Remove(const Queue::Folders& folders) const {
  const auto rest =
      folders.begin() + static_cast<ptrdiff_t>(std::min(kMostRemovedAtOnce, folders.size()));
  {
    const std::lock_guard lock(mutex_);
    to_remove_.insert(to_remove_.end(), rest, folders.end());
  }
  std::for_each(folders.begin(), rest, [&](const std::string& folder) { store_->Remove(folder); });
  return !folders.empty();
}

void Backend::FinishRemoving(const std::stop_token& stop) const {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    if (to_remove_.empty()) return;
    const std::string folder = std::move(to_remove_.front());
    to_remove_.pop_front();
    lock.unlock();
    store_->Remove(folder);
  }
}

void Backend::Sweep(const std::stop_token& stop) const {
  const auto old = std::chrono::system_clock::now() - kOrphanAge;
  const std::chrono::system_clock::time_point empty_at(queue_->EmptyAt());
  const std::string mark = queue_->Mark();
  const bool is_alone = store_->IsOnlyFor(mark);
  store_->VisitFolders([&](const std::string& folder, std::chrono::system_clock::time_point time) {
    ThrowIfStopped(stop);
    const bool outlived_its_record = IsAssetFolder(folder) && time <= empty_at;
    if ((time >= old && !outlived_its_record) || queue_->OwnsFolder(folder)) return;
    // The queue's address may lead to another by now.
    const bool may_remove = is_alone && queue_->Mark() == mark;
    if (!IsAssetFolder(folder)) {
      if (may_remove) store_->Remove(folder);
    } else if (Adopt(folder, may_remove)) {
      Log(LogLevel::kWarning, "Took back a stored asset", {{"folder", folder}});
    }
  });
}

}  // namespace rasterd
