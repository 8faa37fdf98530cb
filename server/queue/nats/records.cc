#include "server/queue/nats/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <nlohmann/json.hpp>

#include "server/store/digest.h"

namespace rasterd {
namespace {

using Json = nlohmann::json;

constexpr size_t kTokenDigits = 32;

std::string Text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Milliseconds MomentIn(const Json& json, const char* name) {
  return Milliseconds(json.value(name, int64_t{0}));
}

}  // namespace

std::string TokenOf(std::string_view text) {
  return Digest().Add({AsBytes(text)}).Hex().substr(0, kTokenDigits);
}

bool IsGroupId(std::string_view text) {
  return !text.empty() && text.size() <= kTokenDigits &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0; });
}

std::string AssetKey(std::string_view id) { return "asset." + TokenOf(id); }
std::string GroupKey(const std::string& group) { return "order." + group; }
std::string NamesKey(const std::string& group, size_t part) {
  return fmt::format("{}.names.{}", group, part);
}
std::string JobKey(const std::string& group, size_t index) {
  return fmt::format("{}.job.{}", group, index);
}
std::string CancelKey(const std::string& group) { return group + ".cancel"; }
std::string LaneKey(Lane lane, bool needs_gpu) {
  return fmt::format("{}{}", lane == Lane::kSingle ? "job" : "batch", needs_gpu ? "-gpu" : "");
}

std::string Encode(const Tombstone& tombstone) {
  return Text({{"removed", tombstone.removed.count()}});
}

std::string Encode(const BucketEntry& bucket) {
  return Text({{"mark", bucket.mark}, {"url", bucket.url}});
}

std::string Encode(const AssetRecord& asset) {
  return Text({{"id", asset.id}, {"folder", asset.folder}, {"bytes", asset.bytes}});
}

std::string Encode(const GroupEntry& group) {
  return Text({{"batch_size", group.batch_size},
               {"key", group.key},
               {"fingerprint", group.fingerprint},
               {"bytes", group.bytes},
               {"created", group.created.count()},
               {"needs_gpu", group.needs_gpu}});
}

std::string Encode(const JobEntry& job) {
  return Text({{"status", job.status},
               {"forgotten", job.is_forgotten},
               {"ended", job.ended.count()},
               {"error", job.error},
               {"bytes", job.bytes},
               {"lease", job.lease},
               {"interrupted", job.interrupted},
               {"deaths", job.deaths},
               {"lost_workers", job.lost_workers},
               {"message", job.message},
               {"receipt", job.receipt}});
}

std::string Encode(std::span<const std::string> names) {
  return Text(std::vector(names.begin(), names.end()));
}

std::string Encode(Milliseconds moment) { return std::to_string(moment.count()); }

std::optional<Tombstone> DecodeTombstone(const std::string& data) {
  const Json json = Json::parse(data);
  if (!json.contains("removed")) return std::nullopt;
  return Tombstone{MomentIn(json, "removed")};
}

std::optional<AssetRecord> DecodeAsset(const std::string& data) {
  const Json json = Json::parse(data);
  if (json.contains("removed")) return std::nullopt;
  return AssetRecord{json.at("id"), json.at("folder"), json.at("bytes")};
}

std::optional<GroupEntry> DecodeGroup(const std::string& data) {
  const Json json = Json::parse(data);
  if (json.contains("removed")) return std::nullopt;
  return GroupEntry{json.at("batch_size"),     json.at("key"),
                    json.at("fingerprint"),    json.at("bytes"),
                    MomentIn(json, "created"), json.at("needs_gpu")};
}

BucketEntry DecodeBucket(const std::string& data) {
  const Json json = Json::parse(data);
  return {json.at("mark"), json.at("url")};
}

JobEntry DecodeJob(const std::string& data) {
  const Json json = Json::parse(data);
  return {json.at("status"),       json.at("forgotten"), MomentIn(json, "ended"), json.at("error"),
          json.at("bytes"),        json.at("lease"),     json.at("interrupted"),  json.at("deaths"),
          json.at("lost_workers"), json.at("message"),   json.at("receipt")};
}

std::vector<std::string> DecodeNames(const std::string& data) { return Json::parse(data); }

Milliseconds DecodeMoment(const std::string& data) { return Milliseconds(std::stoll(data)); }

std::optional<Milliseconds> ParseTimestamp(const std::string& text) {
  tm fields = {};
  if (strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &fields) == nullptr) return std::nullopt;
  return std::chrono::seconds(timegm(&fields));
}

}  // namespace rasterd
