#pragma once
#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "core/base/work_limits.h"

namespace rasterd {

// Keeps what was used last, within a budget of bytes. Thread-safe.
//
// A value costs what its making left allocated. That passes from the maker's MemoryAccount to the
// cache, which drops nothing that is in use. If there is no room, each user pays for it instead.
class Cache {
 public:
  // A result is on trial until it is asked for again. Those on trial have little room, and push out
  // only each other.
  enum class Kind { kModel, kImageFile, kTexture, kEnvironment, kResult };
  static constexpr std::array<std::string_view, 5> kKindNames = {"model", "image_file", "texture",
                                                                 "environment", "result"};
  // Each entry counts as at least this much, which bounds their number.
  static constexpr uint64_t kLeastCost = uint64_t{256} << 10;

  using Observer = std::function<void(Kind kind, bool hit)>;
  explicit Cache(uint64_t budget, Observer observer = {})
      : budget_(budget), observer_(std::move(observer)) {}

  // The value of this key, if `holds` accepts it, and else what `make` gives. Callers that come
  // while it is being made wait for it. A kind implies its values' type. Drop the result, and any
  // part of it, before the current account ends, and the result last.
  template <class Value>
  std::shared_ptr<const Value> Get(Kind kind, const std::string& key,
                                   const std::function<Value()>& make,
                                   const std::function<bool(const Value&)>& holds = {}) {
    return std::static_pointer_cast<const Value>(GetAny(
        kind, key, [&] { return std::make_shared<const Value>(make()); },
        [&](const void* value) { return !holds || holds(*static_cast<const Value*>(value)); }));
  }

  // What content a file with this stamp had, as far as it is remembered; else empty.
  [[nodiscard]] std::string ContentOf(const std::string& stamp) const;
  void NoteContent(const std::string& stamp, const std::string& content);

  [[nodiscard]] uint64_t UsedBytes() const;

 private:
  using Any = std::shared_ptr<const void>;
  struct Entry;
  using Entries = std::list<std::shared_ptr<Entry>>;
  struct Shelf {
    Entries entries;  // the last used first
    uint64_t bytes = 0;
  };

  Any GetAny(Kind kind, const std::string& key, const std::function<Any()>& make,
             const std::function<bool(const void*)>& holds);
  Any Make(const std::shared_ptr<Entry>& entry, const WorkLimits& limits,
           const std::function<Any()>& make);

  // These need the lock. Values are freed from `dropped` once it is released.
  bool Admit(const std::shared_ptr<Entry>& entry, Entries& dropped);
  static void Move(Entry& entry, Shelf& shelf, bool to_front);
  void Unlist(const Entry& entry);

  uint64_t budget_;
  Observer observer_;
  mutable std::mutex mutex_;
  std::condition_variable_any made_;
  std::unordered_map<std::string_view, std::shared_ptr<Entry>> by_key_;
  Shelf kept_;
  Shelf on_trial_;
  std::unordered_set<size_t> results_seen_;  // hashes of their keys
  std::unordered_map<std::string, std::string> contents_by_stamp_;
};

}  // namespace rasterd
