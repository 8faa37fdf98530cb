#include "host/cache/cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/base/work_limits.h"
#include "host/memory/borrow.h"

namespace rasterd {
namespace {

constexpr uint64_t kMostOnTrial = uint64_t{64} << 20;
// Of stamps, and of the keys of results. Forgetting them costs only time.
constexpr size_t kMostRemembered = 1 << 14;

// Sums what passes through it to another account, if there is one.
class Tally final : public MemoryAccount {
 public:
  explicit Tally(MemoryAccount* outer) : outer_(outer) {}

  void Charge(uint64_t bytes, uint64_t overdraft) override {
    if (outer_ != nullptr) outer_->Charge(bytes, overdraft);
    sum_ += static_cast<int64_t>(bytes);
  }
  void Credit(uint64_t bytes) noexcept override {
    if (outer_ != nullptr) outer_->Credit(bytes);
    sum_ -= static_cast<int64_t>(bytes);
  }
  void Check() const override {
    if (outer_ != nullptr) outer_->Check();
  }
  [[nodiscard]] uint64_t Room() const override {
    return outer_ != nullptr ? outer_->Room() : UINT64_MAX;
  }

  // Credits the whole sum, and returns it.
  uint64_t Settle() {
    const uint64_t bytes = std::max<int64_t>(sum_, 0);
    Credit(bytes);
    return bytes;
  }

 private:
  MemoryAccount* outer_;
  std::atomic<int64_t> sum_ = 0;
};

}  // namespace

struct Cache::Entry {
  Kind kind;
  std::string key;
  bool is_being_made = true;
  Any value;  // null if making it failed. Whoever uses it has a copy
  uint64_t bytes = 0;
  Shelf* shelf = nullptr;  // null if it is not kept
  Entries::iterator place;

  [[nodiscard]] uint64_t Cost() const { return std::max(bytes, kLeastCost); }
};

Cache::Any Cache::GetAny(Kind kind, const std::string& key, const std::function<Any()>& make,
                         const std::function<bool(const void*)>& holds) {
  const WorkLimits& limits = CurrentLimits();
  // The cache's own memory is nobody's work, and neither is what it frees.
  const WorkScope uncounted({limits.stop});
  const std::string whole_key = fmt::format("{} {}", static_cast<int>(kind), key);
  for (;;) {
    std::unique_lock lock(mutex_);
    const auto found = by_key_.find(whole_key);
    const bool is_new = found == by_key_.end();
    const auto entry = is_new ? std::make_shared<Entry>(Entry{kind, whole_key}) : found->second;
    if (is_new) {
      by_key_.emplace(entry->key, entry);
      lock.unlock();
      return Make(entry, limits, make);
    }
    made_.wait(lock, limits.stop, [&] { return !entry->is_being_made; });
    ThrowIfStopped();
    // If its maker failed or was stopped, this caller has a try.
    if (!entry->value) continue;
    Any value = entry->value;
    const uint64_t owed = entry->shelf != nullptr ? 0 : entry->bytes;
    lock.unlock();

    bool hit = false;
    {
      const WorkScope counted(limits);
      value = Borrow(std::move(value), owed);
      hit = holds(value.get());
    }
    lock.lock();
    // One that is out of date may still be in use, so it stays on its shelf, as the next to go.
    if (!hit) Unlist(*entry);
    if (Shelf* shelf = entry->shelf) Move(*entry, hit ? kept_ : *shelf, hit);
    lock.unlock();
    if (!hit) continue;
    if (observer_) observer_(kind, true);
    return value;
  }
}

Cache::Any Cache::Make(const std::shared_ptr<Entry>& entry, const WorkLimits& limits,
                       const std::function<Any()>& make) {
  Tally tally(limits.memory);
  Any value;
  std::exception_ptr failure;
  try {
    if (observer_) observer_(entry->kind, false);
    const WorkScope counted({limits.stop, &tally});
    Any made = make();
    // A stop or a shortage may have been taken for a fault in the input.
    ThrowIfStopped();
    value = std::move(made);
  } catch (...) {
    failure = std::current_exception();
  }

  Entries dropped;
  std::unique_lock lock(mutex_);
  entry->is_being_made = false;
  made_.notify_all();
  entry->value = value;
  entry->bytes = value ? tally.Settle() : 0;
  const bool is_kept = value && Admit(entry, dropped);
  if (!is_kept) Unlist(*entry);
  lock.unlock();
  if (failure) std::rethrow_exception(failure);
  const WorkScope counted(limits);
  return Borrow(std::move(value), is_kept ? 0 : entry->bytes);
}

bool Cache::Admit(const std::shared_ptr<Entry>& entry, Entries& dropped) {
  if (results_seen_.size() == kMostRemembered) results_seen_.clear();
  const bool is_on_trial = entry->kind == Kind::kResult &&
                           results_seen_.insert(std::hash<std::string>()(entry->key)).second;
  const uint64_t room =
      is_on_trial ? std::min({budget_ - kept_.bytes, budget_ / 2, kMostOnTrial}) : budget_;
  const uint64_t cost = entry->Cost();

  // Nothing is dropped unless that makes enough room.
  uint64_t left = on_trial_.bytes + (is_on_trial ? 0 : kept_.bytes);
  std::vector<Entry*> to_drop;
  for (Shelf* shelf : {&on_trial_, &kept_}) {
    if (shelf == &kept_ && is_on_trial) break;
    for (auto oldest = shelf->entries.rbegin();
         oldest != shelf->entries.rend() && left + cost > room; ++oldest) {
      if ((*oldest)->value.use_count() > 1) continue;
      to_drop.push_back(oldest->get());
      left -= (*oldest)->Cost();
    }
  }
  if (left + cost > room) return false;
  for (Entry* old : to_drop) {
    Unlist(*old);
    old->shelf->bytes -= old->Cost();
    dropped.splice(dropped.end(), std::exchange(old->shelf, nullptr)->entries, old->place);
  }

  entry->shelf = is_on_trial ? &on_trial_ : &kept_;
  entry->place = entry->shelf->entries.insert(entry->shelf->entries.begin(), entry);
  entry->shelf->bytes += cost;
  return true;
}

void Cache::Move(Entry& entry, Shelf& shelf, bool to_front) {
  entry.shelf->bytes -= entry.Cost();
  shelf.bytes += entry.Cost();
  shelf.entries.splice(to_front ? shelf.entries.begin() : shelf.entries.end(),
                       std::exchange(entry.shelf, &shelf)->entries, entry.place);
}

void Cache::Unlist(const Entry& entry) {
  const auto found = by_key_.find(entry.key);
  if (found != by_key_.end() && found->second.get() == &entry) by_key_.erase(found);
}

std::string Cache::ContentOf(const std::string& stamp) const {
  const std::lock_guard lock(mutex_);
  const auto found = contents_by_stamp_.find(stamp);
  return found != contents_by_stamp_.end() ? found->second : "";
}

void Cache::NoteContent(const std::string& stamp, const std::string& content) {
  const WorkScope uncounted({});
  const std::lock_guard lock(mutex_);
  if (contents_by_stamp_.size() == kMostRemembered) contents_by_stamp_.clear();
  contents_by_stamp_[stamp] = content;
}

uint64_t Cache::UsedBytes() const {
  const std::lock_guard lock(mutex_);
  return kept_.bytes + on_trial_.bytes;
}

}  // namespace rasterd
