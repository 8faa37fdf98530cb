#include "host/cache/cached_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "core/shade/pbr/environment_map.h"
#include "host/cache/content_key.h"
#include "host/cache/replace_images.h"
#include "host/files/mapped_file.h"
#include "host/files/recipe.h"

namespace rasterd {
namespace {

// All that a reader can learn from a lookup. `content` is the key of what it found.
std::string GistOf(const Answer& answer, const std::string& content) {
  return answer.is_models_own ? content : content + " borrowed";
}

}  // namespace

// A file that is read only if it must be, and then once.
class CachedSource::Content {
 public:
  Content(const Answer& answer, Cache& cache) : answer_(answer), cache_(cache) {
    if (!answer.stamp.empty()) key_ = cache.ContentOf(answer.stamp);
    if (!key_.empty()) return;
    bytes_ = answer.read();
    key_ = Identify(*bytes_, answer, cache);
  }

  static std::string Identify(const SharedBytes& bytes, const Answer& answer, Cache& cache) {
    std::string key = ContentKey(bytes.view);
    if (answer.stamp.empty()) return key;
    rasterd::ThrowIfChanged(bytes);
    cache.NoteContent(answer.stamp, key);
    return key;
  }

  [[nodiscard]] const std::string& Key() const { return key_; }

  [[nodiscard]] SharedBytes Read() const {
    if (bytes_) return *bytes_;
    SharedBytes bytes = answer_.read();
    if (Identify(bytes, answer_, cache_) == key_) return bytes;
    throw Error(ErrorKind::kSystem, "file_changed", "A file changed while it was read. Try again.");
  }

 private:
  const Answer& answer_;
  Cache& cache_;
  std::string key_;
  std::optional<SharedBytes> bytes_;
};

struct CachedSource::KeptModel {
  Model model;
  // The model's, unless nothing in it depends on that.
  std::optional<std::string> path;
  std::string missing_hint;
  // The gist of each lookup of a side file; empty if it found nothing.
  std::map<std::pair<Lookup::Kind, std::string>, std::string> side_files;
};

SourceFile CachedSource::Open(const std::string& name) const { return files_.Open(name); }

CachedSource::KeptModel CachedSource::Load(const NamedFile& file, const SharedBytes& bytes,
                                           const std::string& member) const {
  KeptModel kept = {.missing_hint = files_.MissingHint(file.folder)};
  std::mutex mutex;
  std::vector<std::shared_ptr<const MappedFile>> mapped = {FileUnder(bytes)};
  const auto note = [&](const Lookup& lookup, std::optional<Answer>& answer) {
    std::string key;
    std::shared_ptr<const MappedFile> side_file;
    if (answer) {
      // The reader gets the very bytes that the key is of.
      const SharedBytes read = answer->read();
      key = GistOf(*answer, Content::Identify(read, *answer, cache_));
      answer->read = Answer::Of(read).read;
      side_file = FileUnder(read);
    }
    const std::lock_guard lock(mutex);
    mapped.push_back(std::move(side_file));
    // If it has changed meanwhile, no later lookup will match.
    const auto [known, is_new] = kept.side_files.try_emplace({lookup.kind, lookup.name}, key);
    if (!is_new && known->second != key) known->second = "changed";
  };
  kept.model = Import({file.path, bytes, *files_.SideFilesOf(file, note), {}, member});
  if (!kept.side_files.empty() || !kept.model.warnings.List().empty() ||
      FormatOfContent(bytes.view) == nullptr) {
    kept.path = file.path;
  }
  // An image may be a slice of an upload or of a mapped file, which must not be kept with it.
  ReplaceImages(kept.model, [](const EncodedImage& image) {
    const bool is_its_own = image.bytes.owner.use_count() == 1 && !image.bytes.IsMapped();
    EncodedImage copy = image;
    if (!is_its_own) copy.bytes = StableCopy(image.bytes);
    copy.key = ContentKey(copy.bytes.view);
    return copy;
  });
  for (const auto& each : mapped) {
    if (each) each->ThrowIfChanged();
  }
  return kept;
}

bool CachedSource::Fits(const KeptModel& kept, const NamedFile& file) const {
  if (!kept.path) return true;
  return kept.path == file.path && kept.missing_hint == files_.MissingHint(file.folder) &&
         std::ranges::all_of(kept.side_files, [&](const auto& side_file) {
           const auto& [kind, name] = side_file.first;
           const std::optional<Answer> answer = files_.Find(file.Beside(kind, name));
           return side_file.second ==
                  (answer ? GistOf(*answer, Content(*answer, cache_).Key()) : "");
         });
}

std::shared_ptr<const Model> CachedSource::LoadModel(const std::string& name) const {
  if (name == kModelName) return files_.LoadModel(name);
  const ModelReference reference = SplitModelReference(name);
  const NamedFile file = files_.FindNamed(reference.path);
  const Content content(file.answer, cache_);
  const auto kept = cache_.Get<KeptModel>(
      Cache::Kind::kModel,
      fmt::format("{} {} {}", content.Key(), FlavourOf(file), reference.member),
      [&] { return Load(file, content.Read(), reference.member); },
      [&](const KeptModel& found) { return Fits(found, file); });
  return {kept, &kept->model};
}

std::shared_ptr<const EncodedImage> CachedSource::LoadImage(const std::string& name) const {
  const NamedFile file = files_.FindNamed(name);
  const Content content(file.answer, cache_);
  EncodedImage image = {.name = name, .key = content.Key()};
  if (file.answer.stamp.empty()) {
    image.bytes = content.Read();
    // What is decoded from it is kept under its key.
    if (image.bytes.IsMapped()) image.bytes = StableCopy(image.bytes);
  } else {
    // One that is not in hand is kept, so that a warm render need not fetch it for its size.
    const auto kept = cache_.Get<SharedBytes>(Cache::Kind::kImageFile, image.key,
                                              [&] { return StableCopy(content.Read()); });
    image.bytes = {kept->view, kept};
  }
  return std::make_shared<const EncodedImage>(std::move(image));
}

std::shared_ptr<const EnvironmentMap> CachedSource::LoadEnvironment(const std::string& name) const {
  const NamedFile file = files_.FindNamed(name);
  const Content content(file.answer, cache_);
  return cache_.Get<EnvironmentMap>(Cache::Kind::kEnvironment, content.Key(), [&] {
    const SharedBytes bytes = content.Read();
    return EnvironmentMap(IfUnchanged(bytes, [&] { return DecodeEnvironment(name, bytes.view); }));
  });
}

TextureKeeper CachedSource::KeptTextures() const {
  return [this](const EncodedImage& image, int use, const std::function<Texture()>& decode) {
    if (image.key.empty()) return std::make_shared<const Texture>(decode());
    return cache_.Get(Cache::Kind::kTexture, fmt::format("{} {}", image.key, use), decode);
  };
}

}  // namespace rasterd
