#include "host/cache/cache.h"

#include <algorithm>

namespace rasterd {

std::shared_ptr<const void> Cache::FindAny(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

void Cache::Put(const std::string& key, std::shared_ptr<const void> value, uint64_t bytes) {
  bytes = std::max(bytes, kLeastCost);
  if (bytes > budget_) return;
  Entries dropped;
  const std::lock_guard lock(mutex_);
  if (const auto old = by_key_.find(key); old != by_key_.end()) Drop(old->second, dropped);
  while (used_ + bytes > budget_) Drop(std::prev(entries_.end()), dropped);
  entries_.push_front({key, std::move(value), bytes});
  by_key_[entries_.front().key] = entries_.begin();
  used_ += bytes;
}

void Cache::RemoveStartingWith(std::string_view prefix) {
  Entries dropped;
  const std::lock_guard lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (entry->key.starts_with(prefix)) Drop(entry, dropped);
  }
}

uint64_t Cache::UsedBytes() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

void Cache::Drop(Entries::iterator entry, Entries& dropped) {
  used_ -= entry->bytes;
  by_key_.erase(entry->key);
  dropped.splice(dropped.end(), entries_, entry);
}

}  // namespace rasterd
