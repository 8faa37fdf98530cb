#include "server/queue/job_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/work_limits.h"
#include "proto/sha256.h"
#include "server/store/digest.h"
#include "server/system/shared_bytes.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

constexpr std::string_view kUnsealedInputStart = "5:scene0:";
constexpr size_t kMostListed = 1 << 15;
// Each keeps a page of the heap from being given back.
constexpr size_t kMostListings = 32;

std::string InputSeal(const std::string& folder, std::span<const SharedBytes> pieces) {
  return fmt::format("8:checksum0:{}:{}", kChecksumDigits, Checksum(folder, pieces));
}

// The bits of the checksum as spaces and tabs, which leave the manifest the JSON that it was.
std::string ManifestSeal(const std::string& job, const SharedBytes& manifest) {
  std::string seal;
  for (const char digit : Checksum(job, {&manifest, 1})) {
    const int value = IsDigit(digit) ? digit - '0' : digit - 'a' + 10;
    for (int bit = 8; bit != 0; bit >>= 1) seal += (value & bit) != 0 ? '\t' : ' ';
  }
  return seal;
}

// What follows the seal, if that is the one that `seal_of` makes for it.
template <class SealOf>
std::optional<SharedBytes> Unseal(const SharedBytes& stored, const SealOf& seal_of) {
  const size_t size = seal_of(SharedBytes()).size();
  if (stored.view.size() < size) return std::nullopt;
  const SharedBytes rest = stored.Slice(size, stored.view.size() - size);
  return AsText(stored.view).starts_with(seal_of(rest)) ? std::optional(rest) : std::nullopt;
}

// An output's name may hold any text of the client's.
std::string StoredName(const std::string& name) { return Sha256Hex(AsBytes(name)); }

Error DamagedResult(const std::string& job, const std::string& name, std::string_view damage) {
  return {ErrorKind::kSystem, kResultsLostCode,
          fmt::format("The job {} was done, but its stored {} is damaged: {}. Send the job again, "
                      "without its Idempotency-Key.",
                      job, Quote(name), damage)};
}

}  // namespace

std::vector<SharedBytes> SealInput(const std::string& folder, std::span<const SharedBytes> pieces) {
  std::vector<SharedBytes> sealed = {OwnText(InputSeal(folder, pieces))};
  sealed.insert(sealed.end(), pieces.begin(), pieces.end());
  return sealed;
}

SharedBytes UnsealInput(const std::string& folder, const SharedBytes& stored) {
  if (AsText(stored.view).starts_with(kUnsealedInputStart)) return stored;
  const auto seal_of = [&](const SharedBytes& rest) { return InputSeal(folder, {&rest, 1}); };
  if (std::optional<SharedBytes> packed = Unseal(stored, seal_of)) return std::move(*packed);
  throw Error(ErrorKind::kSystem, "input_damaged",
              "The job's stored input is damaged: it does not match its checksum. Send it again.");
}

// The outputs in a manifest. That may have a hundred megabytes, so no tree is made of it.
class ResultFiles::Listing : nlohmann::json::json_sax_t {
 public:
  struct Output {
    size_t name_hash = 0;
    uint64_t bytes = 0;
    std::array<char, size_t{2}* SHA256_DIGEST_SIZE> sha256 = {};
  };

  // Returns whether the text is a whole manifest.
  bool Parse(std::string_view text) {
    // The parser takes a zero byte for the end.
    if (!text.ends_with('}') ||
        !nlohmann::json::sax_parse(text, static_cast<nlohmann::json::json_sax_t*>(this))) {
      return false;
    }
    std::ranges::sort(outputs_, {}, &Output::name_hash);
    return !outputs_.empty();
  }

  [[nodiscard]] size_t Count() const { return outputs_.size(); }

  [[nodiscard]] uint64_t Size() const {
    uint64_t size = 0;
    for (const Output& output : outputs_) size += output.bytes;
    return size;
  }

  [[nodiscard]] const Output* Find(const std::string& name) const {
    const size_t hash = std::hash<std::string>()(ValidUtf8(name));
    const auto found = std::ranges::lower_bound(outputs_, hash, {}, &Output::name_hash);
    return found != outputs_.end() && found->name_hash == hash ? &*found : nullptr;
  }

 private:
  // The root, its list and an output.
  [[nodiscard]] bool IsInOutput() const { return depth_ == 3 && is_in_outputs_; }

  bool Descend() {
    ++depth_;
    if (IsInOutput()) outputs_.emplace_back();
    return true;
  }
  bool Ascend() {
    --depth_;
    return true;
  }

  bool key(string_t& name) override {
    ThrowIfStopped();
    if (depth_ == 1) is_in_outputs_ = name == "outputs";
    key_ = name;
    return true;
  }
  bool string(string_t& text) override {
    if (!IsInOutput()) return true;
    Output& output = outputs_.back();
    if (key_ == "name") output.name_hash = std::hash<std::string>()(text);
    if (key_ == "sha256") text.copy(output.sha256.data(), output.sha256.size());
    return true;
  }
  bool number_unsigned(number_unsigned_t number) override {
    if (IsInOutput() && key_ == "bytes") outputs_.back().bytes = number;
    return true;
  }
  bool start_object(size_t /*size*/) override { return Descend(); }
  bool start_array(size_t /*size*/) override { return Descend(); }
  bool end_object() override { return Ascend(); }
  bool end_array() override { return Ascend(); }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*number*/) override { return true; }
  bool number_float(number_float_t /*number*/, const string_t& /*text*/) override { return true; }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

  std::vector<Output> outputs_;
  int depth_ = 0;
  bool is_in_outputs_ = false;
  std::string key_;
};

void ResultFiles::Put(const std::string& job, const std::string& name, const SharedBytes& bytes) {
  const std::array pieces = {
      name == kManifestName ? OwnText(ManifestSeal(job, bytes)) : SharedBytes(), bytes};
  store_.Put(job, StoredName(name), pieces);
}

std::optional<ResultFiles::StoredManifest> ResultFiles::ReadManifest(const std::string& job) {
  std::optional<SharedBytes> text = store_.Get(job, StoredName(kManifestName));
  if (!text) return std::nullopt;
  if (!AsText(text->view).starts_with('{')) {
    text = Unseal(*text, [&](const SharedBytes& rest) { return ManifestSeal(job, rest); });
    if (!text) throw DamagedResult(job, kManifestName, "it does not match its checksum");
  }
  const auto listing = std::make_shared<Listing>();
  if (!listing->Parse(AsText(text->view))) {
    throw DamagedResult(job, kManifestName, "it is not a whole manifest");
  }
  text->Evict(text->view);
  const std::lock_guard lock(mutex_);
  if (listings_.size() == kMostListings || listed_ + listing->Count() > kMostListed) {
    listings_.clear();
    listed_ = 0;
  }
  listed_ += listing->Count();
  listings_[job] = listing;
  return StoredManifest{std::move(*text), listing};
}

std::shared_ptr<const ResultFiles::Listing> ResultFiles::ListingOf(const std::string& job) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = listings_.find(job); found != listings_.end()) return found->second;
  }
  return ReadManifest(job).value_or(StoredManifest()).listing;
}

std::optional<uint64_t> ResultFiles::SizeIfComplete(const std::string& job) {
  const std::optional<StoredManifest> manifest = ReadManifest(job);
  if (!manifest) return std::nullopt;
  return manifest->text.view.size() + manifest->listing->Size();
}

std::optional<SharedBytes> ResultFiles::Get(const std::string& job, const std::string& name,
                                            std::string* sha256) {
  // The listings are nobody's work.
  const WorkScope uncounted({CurrentLimits().stop});
  if (name == kManifestName) {
    std::optional<StoredManifest> manifest = ReadManifest(job);
    if (!manifest) return std::nullopt;
    if (sha256 != nullptr) *sha256 = Digest().Add(manifest->text).Hex();
    return std::move(manifest->text);
  }
  const std::shared_ptr<const Listing> listing = ListingOf(job);
  const Listing::Output* output = listing ? listing->Find(name) : nullptr;
  std::optional<SharedBytes> bytes;
  if (output != nullptr) bytes = store_.Get(job, StoredName(name));
  if (!bytes) return std::nullopt;
  const std::string found = Digest().Add(*bytes).Hex();
  if (!std::ranges::equal(found, output->sha256)) {
    throw DamagedResult(job, name, DescribeDamage(bytes->view.size(), output->bytes));
  }
  if (sha256 != nullptr) *sha256 = found;
  return bytes;
}

}  // namespace rasterd
