#pragma once
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace rasterd {

// One connection to SQLite, for one thread at a time. Functions throw Error.
class Database {
 public:
  using Values = std::initializer_list<std::variant<int64_t, std::string_view>>;

  // A statement's answer. It starts on the first row, if there is one.
  class Rows {
   public:
    explicit Rows(sqlite3_stmt* statement);

    explicit operator bool() const { return has_row_; }
    void Next();
    [[nodiscard]] int64_t Number(int column) const;
    [[nodiscard]] std::string Text(int column) const;

   private:
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;  // is reset, not freed
    bool has_row_ = false;
  };

  explicit Database(const std::string& path);

  // Prepares each statement once.
  Rows Query(const std::string& sql, Values values = {});
  // Returns whether any row changed.
  bool Change(const std::string& sql, Values values = {});
  void RunScript(const char* sql);
  // Ends the transaction, if one is open.
  void RollBack() noexcept;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace rasterd
