#include "server/queue/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "server/store/data_folder.h"

namespace rasterd {
namespace {

constexpr int kBusyMilliseconds = 30'000;

void Check(int result, sqlite3* connection) {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  if (result == SQLITE_FULL) throw StorageError(ENOSPC);
  // Such as a quota. sqlite3_system_errno knows nothing of a failed commit.
  if (result == SQLITE_IOERR) throw StorageError();
  const char* remedy =
      result == SQLITE_CORRUPT || result == SQLITE_NOTADB
          ? " Stop the service, move queue.sqlite and its -wal and -shm files out of the --data "
            "folder, and start it again. That keeps the assets, and loses the jobs and batches."
          : "";
  throw Error(ErrorKind::kSystem, "store_failed",
              fmt::format("The service cannot use the queue in its data folder: {}.{}",
                          sqlite3_errmsg(connection), remedy));
}

}  // namespace

Database::Rows::Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_reset) { Next(); }

void Database::Rows::Next() {
  const int result = sqlite3_step(statement_.get());
  Check(result, sqlite3_db_handle(statement_.get()));
  has_row_ = result == SQLITE_ROW;
}

int64_t Database::Rows::Number(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string Database::Rows::Text(int column) const {
  const unsigned char* text = sqlite3_column_text(statement_.get(), column);
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

Database::Database(const std::string& path) : connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int result =
      sqlite3_open_v2(path.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  Check(result, opened);
  sqlite3_busy_timeout(opened, kBusyMilliseconds);
}

Database::Rows Database::Query(const std::string& sql, Values values) {
  auto& statement = statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
  if (!statement) {
    sqlite3_stmt* prepared = nullptr;
    Check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr),
          connection_.get());
    statement.reset(prepared);
  }
  int position = 0;
  for (const auto& value : values) {
    const auto* text = std::get_if<std::string_view>(&value);
    ++position;
    Check(text == nullptr
              ? sqlite3_bind_int64(statement.get(), position, std::get<int64_t>(value))
              : sqlite3_bind_text64(statement.get(), position, text->empty() ? "" : text->data(),
                                    text->size(), SQLITE_TRANSIENT, SQLITE_UTF8),
          connection_.get());
  }
  return Rows(statement.get());
}

bool Database::Change(const std::string& sql, Values values) {
  Query(sql, values);
  return sqlite3_changes(connection_.get()) != 0;
}

void Database::RunScript(const char* sql) {
  Check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr), connection_.get());
}

void Database::RollBack() noexcept {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace rasterd
