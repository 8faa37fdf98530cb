#pragma once
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "server/queue/queue.h"
#include "server/store/store.h"

namespace rasterd {

// Gives out only assets that are as they were uploaded, and remembers what it has seen, so that it
// need not hash one twice. Thread-safe. Functions throw Error, such as "asset_damaged".
class AssetReader {
 public:
  // An asset's folder holds it under this name.
  static constexpr const char* kFileName = "content";

  explicit AssetReader(Store& store) : store_(store) {}

  // Nothing if its file is gone.
  [[nodiscard]] std::optional<SharedBytes> Read(const AssetRecord& asset);
  // Whether its file is there. Reads it only if it may have changed.
  [[nodiscard]] bool Check(const AssetRecord& asset, Scrutiny scrutiny);
  // Likewise reads it, but answers no in place of "asset_damaged".
  [[nodiscard]] std::optional<SharedBytes> ReadIfIntact(const AssetRecord& asset);
  // The pieces are known to have this id.
  void NoteContent(const std::string& id, std::span<const SharedBytes> pieces);
  void Forget(const std::string& id);

 private:
  enum class State { kUnread, kIntact, kFaulty };
  struct Known {
    std::string checksum;  // of the right bytes, if they were ever seen
    State state = State::kUnread;
    std::string stamp;  // of the file that was found intact; may be empty
  };

  [[nodiscard]] std::optional<SharedBytes> Read(const AssetRecord& asset, std::string stamp);
  [[nodiscard]] Known Recall(const std::string& id) const;
  void Remember(const std::string& id, Known known);

  Store& store_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, Known> known_;
};

}  // namespace rasterd
