#include "server/store/s3/s3_store.h"

#include <fmt/core.h>

#include <atomic>

#include "core/base/work_limits.h"
#include "server/queue/nats/pairing.h"
#include "server/store/digest.h"
#include "server/store/s3/s3_client.h"
#include "server/store/s3/transfer.h"
#include "server/store/s3/xml.h"
#include "server/system/log.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

using Moment = std::chrono::system_clock::time_point;
using KeyVisitor = std::function<void(const std::string& key, Moment changed)>;

constexpr std::string_view kFormat = "rasterd bucket 1\n";
// S3 takes 5 GB in one request, and 10,000 parts of at least 5 MiB. A failure repeats one part.
constexpr uint64_t kPartBytes = uint64_t{32} << 20;
constexpr uint64_t kMostParts = 10'000;
constexpr std::chrono::seconds kProbeTime(2);
// Work that was stopped may take a second to end.
constexpr std::chrono::milliseconds kAbortTime(500);

pugi::xml_document XmlOf(const S3Answer& answer) {
  return rasterd::XmlOf(AsText(answer.body.view));
}

// A time that cannot be read counts as new, which keeps its folder.
Moment MomentOf(const char* text) {
  const std::optional<Milliseconds> moment = ParseTimestamp(text);
  return moment ? Moment(*moment) : Moment::max();
}

// It fits only these marks, so an option that is left in place harms no later cluster.
std::string CodeOf(const std::vector<std::string>& marks) {
  constexpr size_t kDigits = 12;
  Digest digest;
  for (const std::string& mark : marks) digest.AddField(mark);
  return digest.Hex().substr(0, kDigits);
}

std::vector<std::vector<SharedBytes>> SplitIntoParts(std::span<const SharedBytes> pieces) {
  const uint64_t part_bytes = std::max(kPartBytes, TotalSize(pieces) / kMostParts + 1);
  std::vector<std::vector<SharedBytes>> parts;
  uint64_t room = 0;
  for (const SharedBytes& piece : pieces) {
    for (uint64_t at = 0; at < piece.view.size();) {
      if (room == 0) {
        parts.emplace_back();
        room = part_bytes;
      }
      const uint64_t size = std::min(room, piece.view.size() - at);
      parts.back().push_back(piece.Slice(at, size));
      at += size;
      room -= size;
    }
  }
  return parts;
}

class S3Store : public Store {
 public:
  S3Store(const ClusterOptions& options, const DataFolder& data)
      : client_(options.s3, data),
        format_key_(options.name + "/format"),
        marks_(options.name + "/marks/"),
        root_(options.name + "/store/"),
        take_over_(options.take_over),
        pairing_(options) {}

  void Put(const std::string& folder, const std::string& name,
           std::span<const SharedBytes> pieces) override {
    const std::string key = root_ + folder + "/" + name;
    try {
      if (TotalSize(pieces) > kPartBytes) return PutInParts(key, pieces);
      Send({"PUT", key, "", pieces});
    } catch (const Error& error) {
      if (error.kind != ErrorKind::kStopped) is_writing_in_doubt_ = true;
      throw;
    }
  }

  std::optional<SharedBytes> Get(const std::string& folder, const std::string& name) override {
    S3Answer answer = Send({"GET", root_ + folder + "/" + name}, {"NoSuchKey"});
    return answer.error.empty() ? std::optional(std::move(answer.body)) : std::nullopt;
  }

  std::string StampOf(const std::string& folder, const std::string& name) override {
    // Not HEAD, whose refusals have no code. An empty file has no first byte.
    const S3Answer answer =
        Send({.key = root_ + folder + "/" + name, .range = "0-0"}, {"NoSuchKey", "InvalidRange"});
    return answer.error.empty() ? answer.etag : "";
  }

  [[nodiscard]] bool IsLocal() const override { return false; }

  void RemoveFile(const std::string& folder, const std::string& name) override {
    Send({"DELETE", root_ + folder + "/" + name}, {"NoSuchKey"});
  }

  void Remove(const std::string& folder) override {
    VisitKeys(root_ + folder + "/", [&](const std::string& key, Moment /*changed*/) {
      Send({"DELETE", key}, {"NoSuchKey"});
    });
  }

  void VisitFoldersFrom(const std::string& prefix, const FolderVisitor& visit) override {
    // Keys come sorted, so those of one folder come together.
    std::string folder;
    Moment newest;
    VisitKeys(root_ + prefix, [&](const std::string& key, Moment changed) {
      const std::string next = key.substr(root_.size(), key.find('/', root_.size()) - root_.size());
      if (next != folder && !folder.empty()) visit(folder, std::exchange(newest, {}));
      folder = next;
      newest = std::max(newest, changed);
    });
    if (!folder.empty()) visit(folder, newest);
  }

  // One page of them, which has a thousand; the rest waits for the next time.
  void DropUnfinished(Moment before) override {
    const S3Answer answer = Send({"GET", "", fmt::format("prefix={}&uploads=", UrlEscaped(root_))},
                                 {"AccessDenied", "NotImplemented"});
    if (!answer.error.empty()) {
      return Log(LogLevel::kWarning, "S3 does not list the parts that killed processes have left",
                 {{"code", answer.error}});
    }
    const pugi::xml_document document = XmlOf(answer);
    for (const pugi::xml_node upload :
         document.child("ListMultipartUploadsResult").children("Upload")) {
      const std::string key = upload.child_value("Key");
      if (!key.starts_with(root_)) continue;
      const std::string id = "uploadId=" + UrlEscaped(upload.child_value("UploadId"));
      // SeaweedFS does not tell when an upload began.
      const Moment began = upload.child("Initiated").empty()
                               ? TimeOfFirstPart(key, id)
                               : MomentOf(upload.child_value("Initiated"));
      if (began < before) Send({"DELETE", key, id}, {"NoSuchUpload"});
    }
  }

  void Check() override {
    const S3Answer format = client_.Send({"GET", format_key_}, {"NoSuchKey", "NoSuchBucket"});
    try {
      if (format.error.empty()) CheckFormat(AsText(format.body.view));
      CheckPairing(format);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::kStopped) throw;
      // Without NATS, the bucket is still the one that it was.
      if (is_paired_ && error.kind == ErrorKind::kSystem && format.error.empty()) return;
      is_checked_ = is_paired_ = false;
      throw;
    }
    is_checked_ = is_paired_ = true;
    // Keys that may only read would pass all of the above.
    if (is_writing_in_doubt_) WriteFormat();
    is_writing_in_doubt_ = false;
  }

  bool IsOnlyFor(const std::string& mark) override {
    const std::vector<std::string> others = MarksBeside(mark);
    if (mark.empty() || others.empty()) return !mark.empty();
    Log(LogLevel::kWarning,
        fmt::format("The bucket has also served another NATS, so results that this one does not "
                    "know are kept. If that NATS is gone, start once with --take-over {}",
                    CodeOf(others)));
    return false;
  }

  void Probe() override {
    const TimeLimit limit(kProbeTime);
    Check();
  }

 private:
  void WriteFormat() {
    const SharedBytes content = {AsBytes(kFormat)};
    client_.Send({"PUT", format_key_, "", {&content, 1}});
  }

  void CheckFormat(std::string_view found) const {
    if (found == kFormat) return;
    throw Misfit(fmt::format(
        "S3 at {} holds {} with the format \"{}\", and this release reads \"{}\". Run the release "
        "that made it, or choose another name with --cluster.",
        client_.Url(), format_key_, found.substr(0, std::min<size_t>(found.find('\n'), 40)),
        kFormat.substr(0, kFormat.size() - 1)));
  }

  void CheckPairing(const S3Answer& format) {
    std::optional<BucketEntry> bucket = pairing_.Find();
    if (!bucket) bucket = Pair(format);
    if (!client_.Send({"GET", marks_ + bucket->mark}, {"NoSuchKey", "NoSuchBucket"})
             .error.empty()) {
      if (client_.Url() == bucket->url && format.error.empty() && MarksBeside("").empty()) {
        throw Misfit(fmt::format(
            "S3 at {} has lost {}{}, which ties it to this cluster. Put an empty object there.",
            client_.Url(), marks_, bucket->mark));
      }
      throw Misfit(fmt::format(
          "S3 at {} is not this cluster's bucket, which was {} and holds {}{}. Mend --s3; or, if "
          "that bucket is lost or was taken over, start afresh with another --cluster name.",
          client_.Url(), bucket->url, marks_, bucket->mark));
    }
    if (!is_paired_ && !take_over_.empty()) TakeOver(bucket->mark);
    pairing_.Remember(bucket->mark);
  }

  // Only streams that have no bucket yet may have one made for them.
  BucketEntry Pair(const S3Answer& format) {
    if (format.error == "NoSuchBucket") CreateBucket();
    const BucketEntry own = {pairing_.ChooseMark(), client_.Url()};
    // Nothing is written to an address that turns out to be no bucket's.
    const std::vector<std::string> others = MarksBeside(own.mark);
    // A process that saw its own streams vanish is no stranger.
    if (!others.empty() && take_over_ != CodeOf(others) && !pairing_.Remembers(others)) {
      if (const std::optional<BucketEntry> meanwhile = pairing_.Find()) return *meanwhile;
      throw Misfit(fmt::format(
          "S3 at {} holds {}{}, so it belongs to a cluster of this name in another NATS. Mend "
          "--nats, or choose another name with --cluster. Only if that NATS has lost its files "
          "for good, start once with --take-over {}, which keeps the assets and removes that "
          "cluster's results.",
          client_.Url(), marks_, others[0], CodeOf(others)));
    }
    WriteFormat();
    const SharedBytes content = {AsBytes(kFormat)};
    client_.Send({"PUT", marks_ + own.mark, "", {&content, 1}});
    pairing_.Offer(own);
    return pairing_.Find().value_or(own);
  }

  void TakeOver(const std::string& own) {
    const std::vector<std::string> others = MarksBeside(own);
    if (take_over_ != CodeOf(others)) return;
    for (const std::string& mark : others) client_.Send({"DELETE", marks_ + mark}, {"NoSuchKey"});
  }

  std::vector<std::string> MarksBeside(const std::string& own) {
    std::vector<std::string> marks;
    ListKeys(marks_, [&](const std::string& key, Moment /*changed*/) {
      // Some tools make an object for each folder.
      if (key != marks_ && key != marks_ + own) marks.push_back(key.substr(marks_.size()));
    });
    return marks;
  }

  S3Answer Send(const S3Request& request, std::initializer_list<std::string_view> expected = {}) {
    if (!is_checked_) Check();
    try {
      return client_.Send(request, expected);
    } catch (const Error& error) {
      if (error.kind != ErrorKind::kStopped) is_checked_ = false;
      throw;
    }
  }

  void CreateBucket() {
    // AWS refuses its first region by name, and wants every other named.
    const SharedBytes body =
        OwnText(client_.Region() == "us-east-1"
                    ? ""
                    : fmt::format("<CreateBucketConfiguration><LocationConstraint>{}"
                                  "</LocationConstraint></CreateBucketConfiguration>",
                                  client_.Region()));
    client_.Send({"PUT", "", "", {&body, 1}}, {"BucketAlreadyOwnedByYou", "BucketAlreadyExists"});
  }

  pugi::xml_document List(const std::string& prefix, const std::string& token) {
    const std::string query =
        fmt::format("{}list-type=2&prefix={}",
                    token.empty() ? "" : fmt::format("continuation-token={}&", UrlEscaped(token)),
                    UrlEscaped(prefix));
    pugi::xml_document page = XmlOf(client_.Send({"GET", "", query}));
    if (!page.child("ListBucketResult").empty()) return page;
    throw Misfit(
        fmt::format("S3 at {} is not a bucket. --s3 takes https://HOST/BUCKET or "
                    "https://BUCKET.HOST.",
                    client_.Url()));
  }

  void VisitKeys(const std::string& prefix, const KeyVisitor& visit) {
    if (!is_checked_) Check();
    ListKeys(prefix, visit);
  }

  void ListKeys(const std::string& prefix, const KeyVisitor& visit) {
    std::string token;
    do {
      const pugi::xml_document document = List(prefix, token);
      const pugi::xml_node page = document.child("ListBucketResult");
      for (const pugi::xml_node object : page.children("Contents")) {
        const std::string key = object.child_value("Key");
        if (key.starts_with(prefix)) visit(key, MomentOf(object.child_value("LastModified")));
      }
      const bool has_more = page.child("IsTruncated").text().as_bool();
      token = has_more ? page.child_value("NextContinuationToken") : "";
    } while (!token.empty());
  }

  void PutInParts(const std::string& key, std::span<const SharedBytes> pieces) {
    const std::string upload = "uploadId=" + UrlEscaped(XmlOf(Send({"POST", key, "uploads="}))
                                                            .child("InitiateMultipartUploadResult")
                                                            .child_value("UploadId"));
    try {
      std::string list;
      int number = 0;
      for (const std::vector<SharedBytes>& part : SplitIntoParts(pieces)) {
        const std::string query = fmt::format("partNumber={}&{}", ++number, upload);
        list += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", number,
                            Send({"PUT", key, query, part}).etag);
      }
      const SharedBytes body =
          OwnText("<CompleteMultipartUpload>" + list + "</CompleteMultipartUpload>");
      Send({"POST", key, upload, {&body, 1}});
    } catch (const Error&) {
      Abort(key, upload);
      throw;
    }
  }

  Moment TimeOfFirstPart(const std::string& key, const std::string& upload) {
    const pugi::xml_document parts = XmlOf(Send({"GET", key, upload}, {"NoSuchUpload"}));
    return MomentOf(parts.child("ListPartsResult").child("Part").child_value("LastModified"));
  }

  // S3 keeps the parts, and bills for them, until it is told.
  void Abort(const std::string& key, const std::string& upload) {
    const WorkScope unstoppable({});
    const TimeLimit limit(kAbortTime);
    try {
      client_.Send({"DELETE", key, upload}, {"NoSuchUpload"});
    } catch (const Error&) {
      LogCurrentError("Cannot abort an upload for now");
    }
  }

  S3Client client_;
  const std::string format_key_;
  const std::string marks_;
  const std::string root_;
  const std::string take_over_;
  Pairing pairing_;
  std::atomic<bool> is_paired_ = false;
  std::atomic<bool> is_writing_in_doubt_ = false;
  std::atomic<bool> is_checked_ = false;
};

}  // namespace

std::unique_ptr<Store> OpenS3Store(const ClusterOptions& options, const DataFolder& data) {
  return std::make_unique<S3Store>(options, data);
}

}  // namespace rasterd
