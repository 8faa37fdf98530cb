#include "server/render/submission_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/import.h"
#include "core/import/memory_files.h"
#include "core/import/side_files.h"
#include "server/gpu/client.h"
#include "host/memory/estimate.h"
#include "server/render/zipped_scene.h"
#include "server/system/resources.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

constexpr const char* kMissingHint =
    "A request reads only its uploads, stored assets and the service's --asset-root: send it too, "
    "in a form or a zip.";

constexpr Metrics::Family kStageTime = {"rasterd_stage_seconds_total", Metrics::Type::kCounter,
                                        "Time that finished renders spent in each stage."};
constexpr Metrics::Family kRenders = {"rasterd_renders_total", Metrics::Type::kCounter,
                                      "Finished renders, of requests and of jobs."};

struct KeptTexture {
  std::weak_ptr<const EncodedImage> image;  // another may have its address by now
  std::shared_ptr<const Texture> texture;
};

Request ParseWithin(const Submission& submission, Reservation& reservation) {
  const uint64_t taken = ReserveToParse(submission.scene.view.size(), reservation);
  Request request = submission.Parse();
  // Its inline meshes are no larger than their text.
  reservation.Shrink(taken - std::min<uint64_t>(taken, submission.scene.view.size()));
  return request;
}

// A request's body has no file name, and curl's -d takes the line breaks and zero bytes out of it.
// JSON and XML lose nothing by that.
bool MayHaveLostLineBreaks(const ModelFile& file) {
  const std::string_view text = TrimSpaces(AsText(file.bytes.view));
  return file.path.find('.') == std::string::npos && !text.empty() && !text.starts_with('{') &&
         !text.starts_with('<') &&
         text.find_first_of(std::string_view("\n\r\0", 3)) == std::string_view::npos;
}

Model ImportUpload(const ModelFile& file) {
  try {
    return ImportModel(file);
  } catch (const Error& error) {
    if (error.kind != ErrorKind::kInvalid || !MayHaveLostLineBreaks(file)) throw;
    throw Error(error.kind, error.code,
                fmt::format("{} It has no line breaks: if curl's -d took them out, send it with "
                            "--data-binary.",
                            error.what()),
                error.pointer);
  }
}

}  // namespace

// The uploads, and for base names that none of them has, the asset root.
class SubmissionSource::Files : public FileSource {
 public:
  explicit Files(const SubmissionSource& work) : work_(work) {}

  [[nodiscard]] std::optional<SharedBytes> Open(const std::string& path) const override {
    const auto& uploads = work_.submission_.files;
    if (const auto file = uploads.find(NormalPath(path)); file != uploads.end())
      return file->second;
    return AsksRoot(LowerCase(BaseNameOf(path))) ? OpenInRoot(path) : std::nullopt;
  }

  [[nodiscard]] std::optional<SharedBytes> OpenInRoot(const std::string& path) const {
    RootLookup lookup = {RootLookup::Kind::kFile, path};
    std::optional<SharedBytes> bytes =
        work_.state_.root.Read(lookup, [this](uint64_t size) { work_.reservation_.Grow(size); });
    Note(lookup);
    return bytes;
  }

  [[nodiscard]] std::vector<std::string> List() const override {
    std::vector<std::string> paths;
    for (const auto& [path, bytes] : work_.submission_.files) paths.push_back(path);
    return paths;
  }

  [[nodiscard]] bool IsIndexed() const override { return true; }

  [[nodiscard]] std::vector<std::string> ListNamed(const std::string& name) const override {
    std::vector<std::string> paths;
    if (AsksRoot(name)) {
      RootLookup lookup = {RootLookup::Kind::kSearch, name};
      paths = work_.state_.root.Search(lookup);
      Note(lookup);
    }
    const auto [first, last] = work_.uploads_by_base_name_.equal_range(name);
    for (auto upload = first; upload != last; ++upload) paths.push_back(upload->second);
    return paths;
  }

  // All uploads belong together. Of the root, a model that lies there owns its folder's tree.
  [[nodiscard]] bool IsModelsOwn(const std::string& path) const override {
    const auto& uploads = work_.submission_.files;
    return uploads.contains(path) ||
           (!uploads.contains(model_path_) && path.starts_with(FolderOf(model_path_)));
  }

  void SetModel(std::string path) { model_path_ = std::move(path); }

  [[nodiscard]] std::string MissingHint() const override { return kMissingHint; }

  [[nodiscard]] RootLookups Lookups() const {
    const std::lock_guard lock(work_.mutex_);
    return lookups_;
  }

 private:
  [[nodiscard]] bool AsksRoot(const std::string& base_name) const {
    return !base_name.empty() && !work_.state_.root.IsEmpty() &&
           !work_.uploads_by_base_name_.contains(base_name);
  }

  void Note(const RootLookup& lookup) const {
    const std::lock_guard lock(work_.mutex_);
    lookups_.insert(lookup);
    work_.lookups_.insert(lookup);
  }

  const SubmissionSource& work_;
  std::string model_path_;
  mutable RootLookups lookups_;
};

struct SubmissionSource::LoadedModel {
  Model model;
  RootLookups lookups;
  uint64_t bytes = 0;
};

SubmissionSource::SubmissionSource(ServiceState& state, const Submission& submission,
                                   Reservation& reservation)
    : state_(state),
      submission_(submission),
      reservation_(reservation),
      request_(ParseWithin(submission, reservation)),
      files_fingerprint_(submission.FilesFingerprint()) {
  for (const auto& [path, bytes] : submission.files) {
    uploads_by_base_name_.emplace(LowerCase(BaseNameOf(path)), path);
  }
}

std::string SubmissionSource::Fingerprint() const {
  return submission_.Fingerprint(files_fingerprint_);
}

void SubmissionSource::CheckAssets() const {
  for (const std::string& id : AssetsOf(request_)) {
    if (!state_.backend.Records().FindAsset(id)) throw AssetNotFound(id);
  }
}

RootLookups SubmissionSource::Lookups() const {
  const std::lock_guard lock(mutex_);
  return lookups_;
}

void SubmissionSource::ReserveFrame() const { reservation_.Grow(MemoryToDraw(request_)); }

Manifest SubmissionSource::Render(const OutputSink& sink) const {
  ReserveFrame();
  Manifest manifest = rasterd::Render(request_, *this, sink, GpuWorker());
  std::map<std::string_view, double> ms = {{"load", manifest.load_ms}};
  for (const ViewRecord& view : manifest.views) {
    for (const StageTime& time : view.times) ms[time.stage] += time.ms;
    ms["encode"] += view.encode_ms;
  }
  for (const auto& [stage, time] : ms) {
    state_.metrics.Record(kStageTime, Label("stage", stage), time / 1000);
  }
  state_.metrics.Record(kRenders, "");
  return manifest;
}

SourceFile SubmissionSource::Open(const std::string& name) const {
  return OpenIn(std::make_shared<const Files>(*this), name);
}

SourceFile SubmissionSource::OpenIn(const std::shared_ptr<const Files>& files,
                                    const std::string& name) const {
  if (IsAssetName(name)) {
    std::optional<SharedBytes> bytes = state_.backend.GetAsset(name);
    if (!bytes) throw AssetNotFound(name);
    // An asset looks the same in every request.
    return {name, std::move(*bytes),
            std::make_shared<MemoryFiles>("Upload them together, in a form or a zip.")};
  }
  if (uploads_by_base_name_.contains(LowerCase(BaseNameOf(NormalPath(name))))) {
    // Clients drop the folder from an upload's name, so names match as those inside a model do.
    const ModelFile scene = {"", {}, *files};
    Warnings none;
    if (std::optional<SideFile> file = SideFiles(scene, none).Find(name)) {
      return {std::move(file->path), std::move(file->bytes), files};
    }
  } else if (std::optional<SharedBytes> bytes = files->OpenInRoot(name)) {
    return {NormalPath(name), std::move(*bytes), files};
  }
  throw Error(ErrorKind::kInvalid, "file_not_found",
              fmt::format("The file \"{}\" was not found. {}", name, kMissingHint));
}

std::shared_ptr<const SubmissionSource::LoadedModel> SubmissionSource::Import(
    const std::string& name) const {
  const ModelReference reference = SplitModelReference(name);
  const auto files = std::make_shared<Files>(*this);
  const SourceFile file = OpenIn(files, reference.path);
  files->SetModel(file.path);
  const ModelFormat* format = FormatOfContent(file.bytes.view);
  const uint64_t unpacked = MemoryToUnpack(file);
  const uint64_t taken = reservation_.GrowUpTo(
      std::max<uint64_t>(unpacked, file.bytes.view.size() / 2),
      std::max(2 * unpacked,
               MemoryToLoad(format != nullptr ? format->name : "obj", file.bytes.view.size())));

  LoadedModel loaded = {ImportUpload({file.path, file.bytes, *file.files, {}, reference.member}),
                        files->Lookups()};
  if (submission_.scene.view.empty() && !IsAssetName(name)) {
    WarnOfZippedScene(file.bytes, loaded.model.warnings);
  }
  loaded.bytes = MemoryOf(loaded.model);
  reservation_.Shrink(taken);
  reservation_.Grow(loaded.bytes);
  // Images keep alive what they are slices of.
  const auto images = ImagesOf(loaded.model);
  for (const auto& image : images) loaded.bytes += image->bytes.view.size();
  if (!images.empty() && !IsAssetName(name)) {
    loaded.bytes += submission_.scene.view.size();
    for (const auto& [path, bytes] : submission_.files) loaded.bytes += bytes.view.size();
  }
  return std::make_shared<const LoadedModel>(std::move(loaded));
}

std::shared_ptr<const Model> SubmissionSource::LoadModel(const std::string& name) const {
  const bool is_asset = IsAssetName(name);
  if (is_asset && !state_.backend.Records().FindAsset(AssetOf(name))) {
    throw AssetNotFound(AssetOf(name));
  }
  // An upload's warnings depend on whether a scene came with it.
  const std::string key = is_asset ? name
                                   : fmt::format("model {} {} {}", files_fingerprint_,
                                                 submission_.scene.view.empty(), name);
  auto loaded = state_.cache.Find<LoadedModel>(key);
  const bool hit = loaded && StillHold(loaded->lookups, state_.root);
  state_.CountLookup("model", hit);
  if (hit) {
    Remember(loaded->lookups);
  } else {
    loaded = Import(name);
    state_.cache.Put(key, loaded, loaded->bytes);
  }
  return {loaded, &loaded->model};
}

TextureKeeper SubmissionSource::KeptTextures() const {
  return [this](const std::shared_ptr<const EncodedImage>& image, int use, size_t bytes,
                const std::function<Texture()>& decode) {
    const std::string key = fmt::format("texture {} {}", static_cast<const void*>(&*image), use);
    const auto kept = state_.cache.Find<KeptTexture>(key);
    const bool hit = kept && kept->image.lock() == image;
    state_.CountLookup("texture", hit);
    if (hit) return kept->texture;
    // The decoded image lives beside its texture for a moment.
    reservation_.Grow(2 * bytes);
    auto texture = std::make_shared<const Texture>(decode());
    reservation_.Shrink(bytes);
    state_.cache.Put(key, std::make_shared<const KeptTexture>(KeptTexture{image, texture}), bytes);
    return texture;
  };
}

void SubmissionSource::Remember(const RootLookups& lookups) const {
  const std::lock_guard lock(mutex_);
  lookups_.insert(lookups.begin(), lookups.end());
}

bool StillHold(const RootLookups& lookups, const AssetRoot& root) {
  return std::ranges::all_of(lookups,
                             [&](const RootLookup& lookup) { return root.StillHolds(lookup); });
}

}  // namespace rasterd
