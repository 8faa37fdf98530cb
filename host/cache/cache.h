#pragma once
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace rasterd {

// Keeps what was used last, within a budget of bytes. Thread-safe.
class Cache {
 public:
  // Each entry counts as at least this much, which bounds their number.
  static constexpr uint64_t kLeastCost = uint64_t{256} << 10;

  explicit Cache(uint64_t budget) : budget_(budget) {}

  // Null if there is none. A key must imply its value's type.
  template <class Value>
  std::shared_ptr<const Value> Find(const std::string& key) {
    return std::static_pointer_cast<const Value>(FindAny(key));
  }
  // What is larger than the budget is not kept.
  void Put(const std::string& key, std::shared_ptr<const void> value, uint64_t bytes);
  void RemoveStartingWith(std::string_view prefix);

  [[nodiscard]] uint64_t UsedBytes() const;

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const void> value;
    uint64_t bytes;
  };
  using Entries = std::list<Entry>;

  std::shared_ptr<const void> FindAny(const std::string& key);
  // Values are freed from `dropped` once the lock is released.
  void Drop(Entries::iterator entry, Entries& dropped);

  uint64_t budget_;
  mutable std::mutex mutex_;
  Entries entries_;  // the last used first
  std::unordered_map<std::string_view, Entries::iterator> by_key_;
  uint64_t used_ = 0;
};

}  // namespace rasterd
