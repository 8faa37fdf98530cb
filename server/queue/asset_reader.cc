#include "server/queue/asset_reader.h"

#include <fmt/core.h>

#include "host/files/mapped_file.h"
#include "server/store/digest.h"

namespace rasterd {
namespace {

constexpr const char* kDamagedCode = "asset_damaged";
// Forgetting them costs only time.
constexpr size_t kMostRemembered = 1 << 14;

}  // namespace

AssetReader::Known AssetReader::Recall(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto found = known_.find(id);
  return found != known_.end() ? found->second : Known();
}

void AssetReader::Remember(const std::string& id, Known known) {
  const std::lock_guard lock(mutex_);
  if (known_.size() == kMostRemembered) known_.clear();
  known_[id] = std::move(known);
}

void AssetReader::Forget(const std::string& id) {
  const std::lock_guard lock(mutex_);
  known_.erase(id);
}

void AssetReader::NoteContent(const std::string& id, std::span<const SharedBytes> pieces) {
  Known known = Recall(id);
  if (!known.checksum.empty()) return;
  known.checksum = Checksum(id, pieces);
  Remember(id, std::move(known));
}

std::optional<SharedBytes> AssetReader::Read(const AssetRecord& asset) {
  return Read(asset, store_.IsLocal() ? store_.StampOf(asset.folder, kFileName) : "");
}

// `stamp` is from before the reading, so that a change meanwhile shows the next time.
std::optional<SharedBytes> AssetReader::Read(const AssetRecord& asset, std::string stamp) {
  const Known known = Recall(asset.id);
  std::optional<SharedBytes> bytes = store_.Get(asset.folder, kFileName);
  if (bytes) {
    std::string checksum = Checksum(asset.id, {&*bytes, 1});
    if (checksum == known.checksum || AssetIdOf(Digest().Add(*bytes).Hex()) == asset.id) {
      ThrowIfChanged(*bytes);  // between the two hashes
      if (stamp.empty() && known.state == State::kIntact) stamp = known.stamp;
      Remember(asset.id, {std::move(checksum), State::kIntact, std::move(stamp)});
      return bytes;
    }
  }
  Remember(asset.id, {known.checksum, State::kFaulty});
  if (!bytes) return std::nullopt;
  throw Error(ErrorKind::kSystem, kDamagedCode,
              fmt::format("The stored asset {} is damaged: {}. Upload it again with POST "
                          "/v1/assets, which mends it.",
                          asset.id, DescribeDamage(bytes->view.size(), asset.bytes)));
}

std::optional<SharedBytes> AssetReader::ReadIfIntact(const AssetRecord& asset) {
  try {
    return Read(asset);
  } catch (const Error& error) {
    if (error.code != kDamagedCode) throw;
    return std::nullopt;
  }
}

bool AssetReader::Check(const AssetRecord& asset, Scrutiny scrutiny) {
  const Known known = Recall(asset.id);
  // Nothing that is cached stems from an unread asset, so it is about to be read anyway.
  const bool is_trusted =
      known.state == State::kUnread || (known.state == State::kIntact && !store_.IsLocal());
  if (is_trusted && scrutiny == Scrutiny::kCheap) return true;
  std::string stamp = store_.StampOf(asset.folder, kFileName);
  return (!stamp.empty() && stamp == known.stamp) || Read(asset, std::move(stamp));
}

}  // namespace rasterd
