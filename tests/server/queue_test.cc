#include <gmock/gmock.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

#include "core/import/zip/archive.h"
#include "server/http/zip_writer.h"
#include "server/queue/nats/nats_queue.h"
#include "server/queue/sqlite_queue.h"
#include "server/render/submission.h"
#include "server/store/digest.h"
#include "server/store/disk_store.h"
#include "server/store/s3/s3_store.h"
#include "server/system/shared_bytes.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;
using Verdict = Receipt::Verdict;

constexpr Milliseconds kLong(3'600'000);

SharedBytes Joined(const std::vector<SharedBytes>& pieces) {
  std::string text;
  for (const SharedBytes& piece : pieces) text += AsText(piece.view);
  return OwnText(text);
}

// An empty queue and store. Each call connects to them anew, as another process would.
class Site {
 public:
  virtual ~Site() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  virtual std::unique_ptr<Queue> ConnectQueue() = 0;
  virtual std::unique_ptr<Store> ConnectStore() = 0;

 protected:
  [[nodiscard]] const DataFolder& Data() const { return data_; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / RandomId();
  DataFolder data_{path_, Role::kOwner};
};

class LocalSite : public Site {
 public:
  LocalSite() { OpenSqliteQueue(Data(), Role::kOwner); }
  std::unique_ptr<Queue> ConnectQueue() override { return OpenSqliteQueue(Data(), Role::kChild); }
  std::unique_ptr<Store> ConnectStore() override { return OpenDiskStore(Data()); }
};

// tests/e2e/test_cluster.py starts the servers, and names them in the environment.
class ClusterSite : public Site {
 public:
  std::unique_ptr<Queue> ConnectQueue() override { return OpenNatsQueue(options_); }
  std::unique_ptr<Store> ConnectStore() override { return OpenS3Store(options_, Data()); }

 private:
  ClusterOptions options_ = {RandomId(), std::getenv("TEST_NATS"), std::getenv("TEST_S3")};
};

struct SiteKind {
  std::string name;
  std::function<std::unique_ptr<Site>()> make;
};
void PrintTo(const SiteKind& kind, std::ostream* out) { *out << kind.name; }

// What every implementation of the two interfaces must do.
class Storage : public testing::TestWithParam<SiteKind> {
 protected:
  Verdict Submit(const JobGroup& group, uint64_t most = 1000) {
    return queue->Submit(group, most).verdict;
  }
  // A job may take a moment to reach those who claim.
  Job Claim(Lane lane) {
    for (const auto end = Now() + 6 * kLease; Now() < end;) {
      if (std::optional<Job> job = other->Claim(lane)) return *job;
      std::this_thread::sleep_for(Milliseconds(20));
    }
    return {};
  }
  StatusCounts Counts(const std::string& id) {
    return queue->FindBatch(id).value_or(BatchRecord()).counts;
  }
  Job Find(const std::string& id) { return queue->FindJob(id).value_or(Job()); }

  std::unique_ptr<Site> site = GetParam().make();
  std::unique_ptr<Queue> queue = site->ConnectQueue();
  std::unique_ptr<Queue> other = site->ConnectQueue();
  std::unique_ptr<Store> store = site->ConnectStore();
};

std::vector<SiteKind> SiteKinds() {
  std::vector<SiteKind> kinds = {{"local", [] { return std::make_unique<LocalSite>(); }}};
  if (std::getenv("TEST_NATS") != nullptr) {
    kinds.push_back({"cluster", [] { return std::make_unique<ClusterSite>(); }});
  }
  return kinds;
}

INSTANTIATE_TEST_SUITE_P(Each, Storage, testing::ValuesIn(SiteKinds()));

TEST_P(Storage, FilesAreReplacedWholeAndStayReadableOnceRemoved) {
  EXPECT_FALSE(store->Get("f", "a"));
  store->Put("f", "a", std::vector{OwnText("old")});
  const SharedBytes old = store->Get("f", "a").value_or(SharedBytes());
  store->Put("f", "a", std::vector{OwnText("n"), OwnText(""), OwnText("ew")});
  store->Put("f2", "empty", {});
  EXPECT_EQ(AsText(site->ConnectStore()->Get("f", "a").value_or(old).view), "new");
  store->Remove("f");
  store->Remove("f");
  EXPECT_FALSE(store->Get("f", "a"));
  EXPECT_TRUE(store->Get("f2", "empty"));
  EXPECT_EQ(AsText(old.view), "old");
  std::vector<std::string> folders;
  store->VisitFolders([&](const std::string& folder, auto) { folders.push_back(folder); });
  EXPECT_THAT(folders, ElementsAre("f2"));
}

TEST_P(Storage, MoreFoldersThanOnePageOfAListingAreEachVisitedOnce) {
  std::multiset<std::string> folders;
  for (int i = 0; i < 340; ++i) {
    for (const char* name : {"a", "b", "c"}) store->Put("f" + std::to_string(i), name, {});
    folders.insert("f" + std::to_string(i));
  }
  std::multiset<std::string> visited;
  store->VisitFolders([&](const std::string& folder, std::chrono::system_clock::time_point time) {
    visited.insert(folder);
    EXPECT_LT(std::chrono::abs(std::chrono::system_clock::now() - time), kLong);
  });
  EXPECT_EQ(visited, folders);
}

TEST_P(Storage, RacingGroupsKeepToTheLimitAndToTheirKeys) {
  std::vector<std::jthread> clients(4);
  for (std::jthread& client : clients) {
    client = std::jthread([queue = site->ConnectQueue()] {
      for (int i = 0; i < 30; ++i) {
        const Receipt receipt =
            queue->Submit({.id = RandomId(), .idempotency_key = std::to_string(i)}, 20);
        EXPECT_EQ(receipt.verdict == Verdict::kQueueFull, i >= 20);
      }
    });
  }
  clients.clear();
  EXPECT_EQ(queue->List({.limit = 99}).jobs.size(), 20);
}

TEST_P(Storage, AnAssetIsEitherForgottenOrNeededWhenTheTwoRace) {
  for (int i = 0; i < 30; ++i) {
    const std::string id = "sha256:" + std::to_string(i);
    queue->AddAsset({id, std::to_string(i)});
    bool is_forgotten = false;
    std::jthread remover([&] { is_forgotten = !other->ForgetAsset(id).empty(); });
    const Verdict verdict = Submit({.id = RandomId(), .assets = {id}});
    remover.join();
    EXPECT_EQ(verdict, is_forgotten ? Verdict::kAssetMissing : Verdict::kAccepted);
  }
}

TEST_P(Storage, AClientsTextNamesOnlyItself) {
  queue->AddAsset({"sha256:a", "a"});
  Submit({.id = "b", .models = {"sha256:a", "sha256:a"}});
  for (const char* id : {"*", ">", "b.*", "b-*", "b-01", "b-2", "b-", "b 0", "", "\xFF", "b\r\n"}) {
    EXPECT_FALSE(queue->FindJob(id) || queue->FindBatch(id) || queue->FindAsset(id)) << id;
    EXPECT_FALSE(queue->Cancel(id)) << id;
    EXPECT_THAT(queue->Forget(id), IsEmpty()) << id;
  }
}

TEST_P(Storage, TheLongestNamesFitABatch) {
  queue->AddAsset({"sha256:a", "a"});
  std::string name = "sha256:a#";
  name.resize(kLongestModelName, '\1');
  EXPECT_EQ(Submit({.id = "b", .models = std::vector(300, name)}), Verdict::kAccepted);
  EXPECT_EQ(Find("b-299").model, name);
}

TEST_P(Storage, ACancelledBatchKeepsWhatHadEndedAndNothingLater) {
  queue->AddAsset({"sha256:a", "a"});
  Submit({.id = "b", .models = std::vector<std::string>(4, "sha256:a")});
  EXPECT_TRUE(other->Release(Claim(Lane::kBatch), {}));
  const Job running = Claim(Lane::kBatch);
  EXPECT_TRUE(queue->Cancel("b-2"));
  EXPECT_THAT(Counts("b"), ElementsAre(1, 1, 1, 0, 1));
  EXPECT_TRUE(queue->Cancel("b"));
  EXPECT_FALSE(other->Renew(running) || other->Release(running, {}));
  EXPECT_FALSE(other->Claim(Lane::kBatch));
  EXPECT_THAT(Counts("b"), ElementsAre(0, 0, 1, 0, 3));
  EXPECT_THAT(queue->Forget("b-3"), ElementsAre("b-3"));
  EXPECT_THAT(Counts("b"), ElementsAre(0, 0, 1, 0, 2));
  const JobPage page = site->ConnectQueue()->List({JobStatus::kCancelled, "b", "", 1});
  EXPECT_EQ(page.jobs.at(0).id, "b-2");
  const JobPage last = other->List({JobStatus::kCancelled, "b", page.next, 1});
  EXPECT_EQ(last.jobs.at(0).id, "b-1");
  EXPECT_EQ(last.next, "");
}

TEST_P(Storage, RacingWorkersGetEachJobOnce) {
  queue->AddAsset({"sha256:a", "a"});
  Submit({.id = "b", .models = std::vector<std::string>(60, "sha256:a")});
  EXPECT_FALSE(other->Claim(Lane::kSingle));
  std::mutex mutex;
  std::multiset<std::string> claimed;
  std::vector<std::jthread> workers(4);
  for (std::jthread& worker : workers) {
    worker = std::jthread([&, queue = site->ConnectQueue()] {
      while (const std::optional<Job> job = queue->Claim(Lane::kBatch)) {
        EXPECT_TRUE(queue->Release(*job, {}));
        const std::lock_guard lock(mutex);
        claimed.insert(job->id);
      }
    });
  }
  workers.clear();
  for (size_t i = 0; i < 60; ++i) EXPECT_EQ(claimed.count(MemberId("b", i)), 1);
  EXPECT_THAT(Counts("b"), ElementsAre(0, 0, 60, 0, 0));
}

TEST_P(Storage, ALapsedLeaseIsTakenOverAndItsHolderCanChangeNothing) {
  Submit({.id = "first"});
  const Job lost = Claim(Lane::kSingle);
  EXPECT_FALSE(lost.interrupted);
  const Job taken = Claim(Lane::kSingle);
  EXPECT_EQ(taken.id, "first");
  EXPECT_TRUE(taken.interrupted);
  EXPECT_FALSE(queue->Renew(lost));
  EXPECT_FALSE(queue->Release(lost, {JobStatus::kFailed, "{}"}));
  EXPECT_EQ(Find("first").lost_workers, 0);
  EXPECT_TRUE(queue->Renew(taken));
  EXPECT_FALSE(other->Claim(Lane::kSingle));
  EXPECT_TRUE(queue->Release(taken, {.status = JobStatus::kQueued, .died = true}));
  EXPECT_EQ(Claim(Lane::kSingle).deaths, 1);
}

TEST_P(Storage, APostponedJobIsQueuedButWaitsOutItsLeaseWhileOthersRun) {
  for (const char* id : {"first", "second"}) Submit({.id = id});
  const Milliseconds start = Now();
  const Job postponed = Claim(Lane::kSingle);
  EXPECT_TRUE(other->Release(postponed, {.status = JobStatus::kQueued, .postponed = true}));
  EXPECT_EQ(Find("first").status, JobStatus::kQueued);
  EXPECT_EQ(queue->Totals().Count(Lane::kSingle, JobStatus::kQueued), 2);
  EXPECT_FALSE(other->Renew(postponed));
  EXPECT_FALSE(other->Release(postponed, {}));

  // One that is only given back need not wait.
  EXPECT_TRUE(other->Release(Claim(Lane::kSingle), {.status = JobStatus::kQueued}));
  const Job second = Claim(Lane::kSingle);
  EXPECT_EQ(second.id, "second");
  EXPECT_LT(Now() - start, kLease);
  EXPECT_TRUE(other->Release(second, {}));

  const Job again = Claim(Lane::kSingle);
  EXPECT_EQ(again.id, "first");
  EXPECT_GE(Now() - start, kLease);
  EXPECT_FALSE(again.interrupted);
  EXPECT_EQ(again.deaths + again.lost_workers, 0);
}

TEST_P(Storage, ACancelIsFinal) {
  Submit({.id = "j"});
  const Job job = Claim(Lane::kSingle);
  EXPECT_THAT(queue->Forget("j"), IsEmpty());
  EXPECT_TRUE(queue->Cancel("j"));
  EXPECT_FALSE(queue->Cancel("j"));
  EXPECT_FALSE(other->Release(job, {}));
  EXPECT_EQ(Find("j").status, JobStatus::kCancelled);
  EXPECT_FALSE(queue->OwnsFolder("j"));
}

TEST_P(Storage, ARefusedGroupLeavesNothingAndAKeyOutranksTheLimit) {
  EXPECT_EQ(Submit({.id = "a", .assets = {"sha256:a"}, .idempotency_key = "k"}),
            Verdict::kAssetMissing);
  EXPECT_EQ(Submit({.id = "b", .idempotency_key = "k", .fingerprint = "1"}, 1), Verdict::kAccepted);
  EXPECT_EQ(Submit({.id = "c"}, 1), Verdict::kQueueFull);
  const Receipt again = other->Submit({.id = "d", .idempotency_key = "k", .fingerprint = "1"}, 0);
  EXPECT_EQ(again.verdict, Verdict::kRepeated);
  EXPECT_EQ(again.id, "b");
  EXPECT_EQ(Submit({.id = "e", .idempotency_key = "k", .fingerprint = "2"}), Verdict::kKeyReused);
  EXPECT_EQ(queue->List({.limit = 9}).jobs.size(), 1);
}

TEST_P(Storage, NothingThatAnOpenGroupNeedsIsForgotten) {
  EXPECT_TRUE(queue->AddAsset({"sha256:a", "a", 100}));
  EXPECT_FALSE(other->AddAsset({"sha256:a", "again", 100}));
  Submit({.id = "b", .models = {"sha256:a#x.stl", "sha256:a"}, .bytes = 20});
  queue->Release(Claim(Lane::kBatch), {.bytes = 3});
  EXPECT_THAT(other->ForgetAsset("sha256:a"), IsEmpty());
  EXPECT_THAT(queue->Expire(Now() + kLong), IsEmpty());
  for (const std::string& folder : {std::string("a"), InputFolder("b"), MemberId("b", 0)}) {
    EXPECT_TRUE(queue->OwnsFolder(folder)) << folder;
  }
  EXPECT_EQ(queue->Totals().bytes, 123);

  queue->Cancel("b");
  EXPECT_THAT(queue->ForgetAsset("sha256:a"), ElementsAre("a"));
  EXPECT_THAT(queue->Expire(Now() - kLong), IsEmpty());
  EXPECT_THAT(queue->Expire(Now() + kLong), IsSupersetOf({MemberId("b", 0), InputFolder("b")}));
  EXPECT_FALSE(queue->FindBatch("b"));
  EXPECT_EQ(queue->Totals().bytes, 0);
}

TEST(Submission, IsStoredExactlyAndADamagedOneIsNamed) {
  const Submission sent = {
      OwnText("{}"), "", {{"1:", std::string("a\0b", 3)}}, {{"\xFF", OwnText("")}}};
  const SharedBytes packed = Joined(sent.Pack());
  const Submission read = Submission::Unpack(packed);
  EXPECT_EQ(read.model, "");
  EXPECT_EQ(read.settings.at(0).value, sent.settings[0].value);
  EXPECT_EQ(read.Fingerprint(read.FilesFingerprint()), sent.Fingerprint(sent.FilesFingerprint()));
  EXPECT_EQ(ErrorOf([&] { Submission::Unpack(packed.Slice(0, packed.view.size() - 1)); }).code,
            "input_damaged");
}

TEST(ZipWriter, HoldsMoreEntriesThanAPlainZipCounts) {
  ZipWriter zip;
  for (int i = 0; i < 70'000; ++i) zip.Add(std::to_string(i), OwnText(std::to_string(-i)));
  zip.Finish();
  const Archive archive(Joined(zip.Take()));
  EXPECT_EQ(archive.List().size(), 70'000);
  EXPECT_EQ(AsText(archive.Open("69999").value_or(SharedBytes()).view), "-69999");
}

}  // namespace
}  // namespace rasterd
