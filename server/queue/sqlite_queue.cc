#include "server/queue/sqlite_queue.h"

#include <algorithm>
#include <mutex>
#include <type_traits>

#include "server/queue/sqlite.h"
#include "server/queue/sqlite_schema.h"

namespace rasterd {
namespace {

constexpr const char* kJobColumns =
    " id, iif(lane, owner, ''), model, status, created, ended, error, lease, interrupted, deaths,"
    " position ";
constexpr int kPositionColumn = 10;

template <class Value>
int64_t Int(Value value) {
  return static_cast<int64_t>(value);
}

Job JobIn(const Database::Rows& row) {
  return {row.Text(0),
          row.Text(1),
          row.Text(2),
          static_cast<JobStatus>(row.Number(3)),
          Milliseconds(row.Number(4)),
          Milliseconds(row.Number(5)),
          row.Text(6),
          row.Number(7),
          row.Number(8) != 0,
          static_cast<int>(row.Number(9))};
}

std::vector<std::string> Column(Database::Rows rows) {
  std::vector<std::string> texts;
  for (; rows; rows.Next()) texts.push_back(rows.Text(0));
  return texts;
}

StatusCounts Sums(Database& database, const std::string& scope) {
  StatusCounts counts = {};
  for (auto row = database.Query("SELECT status, total FROM sums WHERE scope = ?", {scope}); row;
       row.Next()) {
    counts.at(row.Number(0)) = row.Number(1);
  }
  return counts;
}

QueueTotals TotalsIn(Database& database) {
  return {{Sums(database, "0"), Sums(database, "1")}, Sums(database, "bytes")[0]};
}

class SqliteQueue : public Queue {
 public:
  SqliteQueue(const DataFolder& data, Role role)
      : data_(data), writer_(data.QueueFile()), reader_(data.QueueFile()) {
    writer_.RunScript("PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8000000");
    if (role == Role::kChild) return;
    WithReserve([&] {
      writer_.RunScript("PRAGMA journal_mode = WAL");
      writer_.RunScript(kSqliteSchema);
      return writer_.Change(
          "UPDATE jobs SET status = 0, interrupted = 1, lease_ends = 0"
          " WHERE status < 2 AND status = 1");
    });
  }

  void Check() override { static_cast<void>(Totals()); }

  bool AddAsset(const AssetRecord& asset) override {
    return Transact(Kind::kAdds, [&] {
      return writer_.Change("INSERT INTO assets VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                            {asset.id, asset.folder, Int(asset.bytes)});
    });
  }

  std::optional<AssetRecord> FindAsset(const std::string& id) override {
    const std::lock_guard lock(reader_mutex_);
    const auto row = reader_.Query("SELECT folder, bytes FROM assets WHERE id = ?", {id});
    if (!row) return std::nullopt;
    return AssetRecord{id, row.Text(0), static_cast<uint64_t>(row.Number(1))};
  }

  std::vector<AssetRecord> ListAssets(const std::string& after, size_t most) override {
    const std::lock_guard lock(reader_mutex_);
    std::vector<AssetRecord> assets;
    for (auto row = reader_.Query("SELECT id, bytes FROM assets WHERE id > ? ORDER BY id LIMIT ?",
                                  {after, Int(most)});
         row; row.Next()) {
      assets.push_back({row.Text(0), "", static_cast<uint64_t>(row.Number(1))});
    }
    return assets;
  }

  Folders ForgetAsset(const std::string& id) override {
    return Transact(Kind::kChanges, [&] {
      return Column(writer_.Query(
          "DELETE FROM assets WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM needs WHERE asset = ?1)"
          " RETURNING folder",
          {id}));
    });
  }

  Receipt Submit(const JobGroup& group, uint64_t most_queued) override {
    const Receipt receipt = Transact(Kind::kAdds, [&] {
      Receipt judged = Judge(group, most_queued);
      if (judged.verdict == Receipt::Verdict::kAccepted) Insert(group);
      return judged;
    });
    if (receipt.verdict == Receipt::Verdict::kAccepted) Tell(group.id);
    return receipt;
  }

  std::optional<Job> FindJob(const std::string& id) override {
    const std::lock_guard lock(reader_mutex_);
    const auto row = reader_.Query(Select("WHERE id = ?"), {id});
    return row ? std::optional(JobIn(row)) : std::nullopt;
  }

  std::optional<BatchRecord> FindBatch(const std::string& id) override {
    const std::lock_guard lock(reader_mutex_);
    // While this row is held, the sums come from the same snapshot.
    const auto row =
        reader_.Query("SELECT batch_size FROM orders WHERE id = ? AND batch_size > 0", {id});
    if (!row) return std::nullopt;
    return BatchRecord{static_cast<uint64_t>(row.Number(0)), Sums(reader_, id)};
  }

  JobPage List(const JobFilter& filter) override {
    const int64_t before = filter.Before();
    const std::lock_guard lock(reader_mutex_);
    auto row = reader_.Query(Select(filter.batch.empty() ? "WHERE ?1 = ''" : "WHERE owner = ?1") +
                                 " AND position < ?2 AND ?3 IN (-1, status) ORDER BY position DESC",
                             {filter.batch, before, filter.status ? Int(*filter.status) : -1});
    JobPage page;
    for (; row && page.jobs.size() < filter.limit; row.Next()) {
      page.jobs.push_back(JobIn(row));
      page.next = row.Text(kPositionColumn);
    }
    if (!row) page.next.clear();
    return page;
  }

  bool Cancel(const std::string& id) override {
    const std::vector<std::string> owners = Transact(Kind::kChanges, [&] {
      std::vector<std::string> changed =
          Column(writer_.Query("UPDATE jobs SET status = ?2, ended = ?3"
                               " WHERE (id = ?1 OR owner = ?1) AND +status < 2 RETURNING owner",
                               {id, Int(JobStatus::kCancelled), Now().count()}));
      if (!changed.empty()) EndIfIdle(changed[0]);
      return changed;
    });
    if (owners.empty()) return false;
    Tell(id);
    if (owners[0] != id) Tell(owners[0]);
    return true;
  }

  Folders Forget(const std::string& id) override {
    return Transact(Kind::kChanges, [&] {
      if (writer_.Query("SELECT 1 FROM orders WHERE id = ? AND ended NOT NULL", {id})) {
        return ForgetGroup(id);
      }
      return Column(
          writer_.Query("DELETE FROM jobs WHERE id = ? AND status >= 2 RETURNING id", {id}));
    });
  }

  Folders Expire(Milliseconds ended_before) override {
    return Transact(Kind::kChanges, [&] {
      Folders folders;
      for (const std::string& id : Column(writer_.Query(
               "SELECT id FROM orders WHERE ended < ? LIMIT 100", {ended_before.count()}))) {
        std::ranges::move(ForgetGroup(id), std::back_inserter(folders));
      }
      return folders;
    });
  }

  std::optional<Job> Claim(Lane lane) override {
    return Transact(Kind::kLeases, [&]() -> std::optional<Job> {
      const auto row = writer_.Query(
          std::string("UPDATE jobs SET interrupted = interrupted OR status = 1, status = 1,"
                      " lease = lease + 1, lease_ends = ?2 + ?3 WHERE position = coalesce("
                      " (SELECT min(position) FROM jobs"
                      "  WHERE status < 2 AND lane = ?1 AND status = 1 AND lease_ends <= ?2),"
                      " (SELECT min(position) FROM jobs"
                      "  WHERE status < 2 AND lane = ?1 AND status = 0 AND lease_ends <= ?2))"
                      " RETURNING") +
              kJobColumns,
          {Int(lane), Now().count(), kLease.count()});
      return row ? std::optional(JobIn(row)) : std::nullopt;
    });
  }

  bool Renew(const Job& job) override {
    return Transact(Kind::kLeases, [&] {
      return writer_.Change(
          "UPDATE jobs SET lease_ends = ? WHERE id = ? AND lease = ? AND status = 1",
          {(Now() + kLease).count(), job.id, job.lease});
    });
  }

  bool Release(const Job& job, const Ending& ending) override {
    bool order_ended = false;
    const bool held = Transact(Kind::kChanges, [&] {
      const bool changed = writer_.Change(
          "UPDATE jobs SET status = ?, ended = ?, error = ?, bytes = ?, deaths = deaths + ?,"
          " lease_ends = iif(?, lease_ends, 0) WHERE id = ? AND lease = ? AND status = 1",
          {Int(ending.status), HasEnded(ending.status) ? Now().count() : 0, ending.error,
           Int(ending.bytes), Int(ending.died), Int(ending.postponed), job.id, job.lease});
      order_ended = changed && EndIfIdle(GroupOf(job));
      return changed;
    });
    if (held) Tell(job.id);
    if (order_ended && !job.batch.empty()) Tell(job.batch);
    return held;
  }

  bool OwnsFolder(const std::string& folder) override {
    const std::string group = folder.substr(0, folder.find('.'));
    const std::lock_guard lock(reader_mutex_);
    if (folder == InputFolder(group)) {
      return !!reader_.Query("SELECT 1 FROM orders WHERE id = ? AND ended IS NULL", {group});
    }
    return !!reader_.Query(
        "SELECT 1 FROM assets WHERE folder = ?1"
        " UNION ALL SELECT 1 FROM jobs WHERE id = ?1 AND status <= ?2",
        {folder, Int(JobStatus::kDone)});
  }

  QueueTotals Totals() override {
    const std::lock_guard lock(reader_mutex_);
    return TotalsIn(reader_);
  }

  void Watch(Watcher watcher) override { watcher_ = std::move(watcher); }

 private:
  enum class Kind {
    kAdds,     // is refused on a full disk
    kChanges,  // may use the reserve
    kLeases,   // likewise, and is not synced
  };

  void Tell(const std::string& id) const {
    if (watcher_) watcher_(id);
  }

  static std::string Select(const char* clauses) {
    return std::string("SELECT") + kJobColumns + "FROM jobs " + clauses;
  }

  template <class Work>
  std::invoke_result_t<Work> WithReserve(const Work& work) {
    try {
      return work();
    } catch (const Error& error) {
      writer_.RollBack();
      if (error.code != "store_full") throw;
    }
    data_.ReleaseReserve();
    // The log then starts again in the space that it has, even once the reserve is spent.
    writer_.RunScript("PRAGMA wal_checkpoint(RESTART)");
    return work();
  }

  template <class Work>
  std::invoke_result_t<Work> Transact(Kind kind, const Work& work) {
    const auto attempt = [&] {
      try {
        writer_.RunScript(kind == Kind::kLeases ? "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE"
                                                : "PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
        auto result = work();
        writer_.RunScript("COMMIT");
        return result;
      } catch (...) {
        writer_.RollBack();
        throw;
      }
    };
    const std::lock_guard lock(writer_mutex_);
    return kind == Kind::kAdds ? attempt() : WithReserve(attempt);
  }

  Receipt Judge(const JobGroup& group, uint64_t most_queued) {
    std::optional<KeyHolder> holder;
    if (const auto row = writer_.Query("SELECT id, fingerprint FROM orders WHERE key = ?",
                                       {group.idempotency_key})) {
      holder = {row.Text(0), row.Text(1)};
    }
    Receipt place = JudgePlace(group, holder, TotalsIn(writer_), most_queued);
    if (place.verdict != Receipt::Verdict::kAccepted) return place;
    return JudgeAssets(group, [&](const std::string& id) {
      return !!writer_.Query("SELECT 1 FROM assets WHERE id = ?", {id});
    });
  }

  void Insert(const JobGroup& group) {
    writer_.Change("INSERT INTO orders VALUES (?, ?, nullif(?, ''), ?, ?, NULL)",
                   {group.id, Int(group.models.size()), group.idempotency_key, group.fingerprint,
                    Int(group.bytes)});
    for (const auto* assets : {&group.assets, &group.models}) {
      for (const std::string& asset : *assets) {
        writer_.Change("INSERT INTO needs VALUES (?, ?) ON CONFLICT DO NOTHING",
                       {AssetOf(asset), group.id});
      }
    }
    const auto insert_job = [&](const std::string& id, Lane lane, std::string_view model) {
      writer_.Change("INSERT INTO jobs (id, owner, lane, model, created) VALUES (?, ?, ?, ?, ?)",
                     {id, group.id, Int(lane), model, Now().count()});
    };
    if (group.models.empty()) insert_job(group.id, Lane::kSingle, "");
    for (size_t i = 0; i < group.models.size(); ++i) {
      insert_job(MemberId(group.id, i), Lane::kBatch, group.models[i]);
    }
  }

  bool EndIfIdle(const std::string& group) {
    return HaveEnded(Sums(writer_, group)) &&
           writer_.Change("UPDATE orders SET ended = ? WHERE id = ?", {Now().count(), group});
  }

  Folders ForgetGroup(const std::string& id) {
    Folders folders = Column(writer_.Query("DELETE FROM jobs WHERE owner = ? RETURNING id", {id}));
    writer_.Change("DELETE FROM orders WHERE id = ?", {id});
    folders.push_back(InputFolder(id));
    return folders;
  }

  const DataFolder& data_;
  Watcher watcher_;
  std::mutex writer_mutex_;
  Database writer_;
  // Its own connection, so that a render never waits for a commit to find an asset.
  std::mutex reader_mutex_;
  Database reader_;
};

}  // namespace

std::unique_ptr<Queue> OpenSqliteQueue(const DataFolder& data, Role role) {
  return std::make_unique<SqliteQueue>(data, role);
}

}  // namespace rasterd
