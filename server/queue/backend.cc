#include "server/queue/backend.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "server/store/digest.h"
#include "server/system/log.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

constexpr const char* kContentName = AssetReader::kFileName;  // also of an input
// In an asset's folder, it forbids adoption. It sorts after the content, and so outlasts it.
constexpr const char* kDeletedName = "deleted";
constexpr std::chrono::seconds kRemovalPause(5);
constexpr std::chrono::hours kOrphanAge(1);
constexpr size_t kHashDigits = 64;
constexpr size_t kMostRemovedAtOnce = 64;

// An asset's folder starts with its hash, so the store alone tells what assets there are.
bool IsAssetFolder(const std::string& folder) {
  return folder.find_first_not_of("0123456789abcdef") == kHashDigits && folder[kHashDigits] == '.';
}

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
  const AssetRecord asset = {AssetIdOf(hash), hash + "." + RandomId(), TotalSize(pieces)};
  assets_.NoteContent(asset.id, pieces);
  if (const std::optional<AssetRecord> known = queue_->FindAsset(asset.id)) {
    store_->RemoveFile(known->folder, kDeletedName);  // of a deletion that failed half way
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
  return asset ? assets_.Read(*asset) : std::nullopt;
}

bool Backend::HasAsset(const std::string& id, Scrutiny scrutiny) const {
  const std::optional<AssetRecord> asset = queue_->FindAsset(id);
  return asset && assets_.Check(*asset, scrutiny);
}

void Backend::MarkAsDeleted(const AssetRecord& asset) const {
  std::set<std::string> folders = {asset.folder};
  // An upload that timed out may have left a second copy. A disk's are merged at each start.
  if (!store_->IsLocal()) {
    store_->VisitFoldersFrom(asset.folder.substr(0, kHashDigits + 1),
                             [&](const std::string& folder, auto) { folders.insert(folder); });
  }
  try {
    for (const std::string& folder : folders) store_->Put(folder, kDeletedName, {});
  } catch (const Error& error) {
    // Deleting is how room is made.
    if (error.code != "store_full") throw;
  }
}

bool Backend::DeleteAsset(const std::string& id) const {
  const std::optional<AssetRecord> asset = queue_->FindAsset(id);
  if (!asset) return false;
  MarkAsDeleted(*asset);
  if (Remove(queue_->ForgetAsset(id))) {
    assets_.Forget(id);
    return true;
  }
  store_->RemoveFile(asset->folder, kDeletedName);
  RemoveUnowned(asset->folder);  // if another request deleted it meanwhile
  return false;
}

void Backend::Mend(const AssetRecord& asset, std::span<const SharedBytes> pieces) const {
  if (assets_.ReadIfIntact(asset)) return;
  store_->Put(asset.folder, kContentName, pieces);
  RemoveUnowned(asset.folder);  // if it was deleted meanwhile
}

bool Backend::Adopt(const std::string& folder, bool may_remove) const {
  if (store_->Get(folder, kDeletedName)) {
    if (may_remove) store_->Remove(folder);
    return false;
  }
  const std::optional<SharedBytes> content = store_->Get(folder, kContentName);
  if (!content) return false;
  const std::string id = AssetIdOf(folder.substr(0, kHashDigits));
  const bool is_intact = AssetIdOf(Digest().Add(*content).Hex()) == id;
  const std::optional<AssetRecord> known = queue_->FindAsset(id);
  if (!known && is_intact) return queue_->AddAsset({id, folder, content->view.size()});
  if (!known) {
    // It stays, since a restore may yet complete it.
    Log(LogLevel::kWarning, "A stored asset is damaged, and is not taken back",
        {{"folder", folder}});
    return false;
  }
  if (known->folder == folder) return false;  // another front end was first
  // A second copy, or the only one if the record is out of date.
  if (is_intact) Mend(*known, {&*content, 1});
  if (may_remove) store_->Remove(folder);
  return false;
}

void Backend::AdoptAssets() const {
  double adopted = 0;
  try {
    store_->VisitFolders(
        [&](const std::string& folder, std::chrono::system_clock::time_point /*changed*/) {
          if (!IsAssetFolder(folder) || queue_->OwnsFolder(folder)) return;
          if (Adopt(folder, /*may_remove=*/true)) ++adopted;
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
  const std::vector<SharedBytes> sealed = SealInput(InputFolder(group.id), pieces);
  group.bytes = TotalSize(sealed);
  CheckRoom(group.bytes);
  Receipt receipt;
  PutAndRecord(*store_, InputFolder(group.id), sealed, [&] {
    receipt = queue_->Submit(group, most_queued);
    return receipt.verdict == Receipt::Verdict::kAccepted;
  });
  return receipt;
}

Submission Backend::InputOf(const Job& job) const {
  const std::string folder = InputFolder(GroupOf(job));
  const std::optional<SharedBytes> packed = store_->Get(folder, kContentName);
  if (!packed) {
    throw Error(ErrorKind::kSystem, "input_damaged",
                "The job's stored input is gone. Send it again.");
  }
  Submission input = Submission::Unpack(UnsealInput(folder, *packed));
  if (!job.batch.empty()) input.model = job.model;
  return input;
}

void Backend::PutResult(const Job& job, const std::string& name, const SharedBytes& bytes) const {
  results_.Put(job.id, name, bytes);
}

std::optional<SharedBytes> Backend::GetResult(const Job& job, const std::string& name,
                                              std::string* sha256) const {
  return results_.Get(job.id, name, sha256);
}

void Backend::Tidy(const Job& job) const {
  RemoveUnowned(job.id);
  RemoveUnowned(InputFolder(GroupOf(job)));
}

bool Backend::Cancel(const std::string& id) const {
  if (!queue_->Cancel(id)) return false;
  try {
    RemoveUnowned(InputFolder(id));
  } catch (const Error&) {
    // The cancel stands, and a client who asked again would delete the job.
    LogCurrentError("A cancelled job's input is left to the sweep", id);
  }
  return true;
}

void Backend::RemoveUnowned(const std::string& folder) const {
  if (queue_->HasGivenUp(folder)) store_->Remove(folder);
}

bool Backend::Remove(const Queue::Folders& folders) const {
  auto rest = folders.begin();
  try {
    for (size_t done = 0; done < kMostRemovedAtOnce && rest != folders.end(); ++done, ++rest) {
      store_->Remove(*rest);
    }
  } catch (const Error&) {
    // Their records are gone, so the deletion has happened.
    LogCurrentError("Cannot remove deleted files for now");
  }
  const std::lock_guard lock(mutex_);
  to_remove_.insert(to_remove_.end(), rest, folders.end());
  return !folders.empty();
}

void Backend::FinishRemoving(const std::stop_token& stop) const {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    if (to_remove_.empty() || std::chrono::steady_clock::now() < next_removal_) return;
    const std::string folder = std::move(to_remove_.front());
    to_remove_.pop_front();
    lock.unlock();
    try {
      store_->Remove(folder);
    } catch (const Error&) {
      lock.lock();
      to_remove_.push_back(folder);
      next_removal_ = std::chrono::steady_clock::now() + kRemovalPause;
      throw;
    }
  }
}

void Backend::Sweep(const std::stop_token& stop, Milliseconds retention) const {
  const auto old = std::chrono::system_clock::now() - kOrphanAge;
  // A copy of a cluster's queue has its mark but not its later jobs, so it must not be the first to
  // remove their files.
  const auto expired = store_->IsLocal() ? old : old - retention;
  const std::chrono::system_clock::time_point empty_at(queue_->EmptyAt());
  const std::string mark = queue_->Mark();
  const bool is_alone = store_->IsOnlyFor(mark);
  store_->VisitFolders([&](const std::string& folder, std::chrono::system_clock::time_point time) {
    ThrowIfStopped(stop);
    const bool outlived_its_record = IsAssetFolder(folder) && time <= empty_at;
    if ((time >= old && !outlived_its_record) || queue_->OwnsFolder(folder)) return;
    // The queue's address may lead to another by now.
    const bool may_remove = is_alone && time < expired && queue_->Mark() == mark;
    if (!IsAssetFolder(folder)) {
      if (may_remove) store_->Remove(folder);
    } else if (Adopt(folder, may_remove)) {
      Log(LogLevel::kWarning, "Took back a stored asset", {{"folder", folder}});
    }
  });
  store_->DropUnfinished(old);
}

}  // namespace rasterd
