#include "server/thumbs/thumbnailer.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "host/cache/cached_source.h"
#include "host/files/disk_source.h"
#include "host/files/errors.h"
#include "host/files/read_file.h"
#include "host/files/settle.h"
#include "host/files/tree.h"
#include "proto/render.h"
#include "proto/scene_spec.h"
#include "server/system/staged_files.h"
#include "server/thumbs/own_files.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCamerasName = "manifest.json";

uint64_t Hash(ByteView bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

// The time of the last change of status is part of it, since a copy can keep the other.
uint64_t StampOf(const Answer& answer) {
  const struct stat& status = answer.status;
  if (!S_ISREG(status.st_mode)) return Hash(answer.read().view);
  const std::array<int64_t, 5> facts = {status.st_size, status.st_mtim.tv_sec,
                                        status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                                        status.st_ctim.tv_nsec};
  return XXH3_64bits(facts.data(), sizeof facts);
}

Dependency DependencyOf(Lookup lookup, const std::optional<Answer>& answer) {
  if (!answer) return {std::move(lookup)};
  const SharedBytes bytes = answer->read();
  const std::shared_ptr<const MappedFile> file = FileUnder(bytes);
  const bool settled = file && Settle(*file);
  const uint64_t content = Hash(bytes.view);
  return {std::move(lookup), settled ? StampOf(*answer) : content, content};
}

uint64_t HashOf(const Recipe& recipe) {
  std::vector<std::string> texts = {recipe.scene};
  for (const Setting& setting : recipe.settings) texts.push_back(setting.key + "=" + setting.value);
  texts.insert(texts.end(), recipe.asset_roots.begin(), recipe.asset_roots.end());
  uint64_t hash = Hash(ReadFile("/proc/self/exe").bytes.view);
  for (const std::string& text : texts) hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
  return hash;
}

// A folder cannot share its name with the gallery or the report. Names that already end in
// underscores get one more, so that no two folders meet.
std::string ClearOfReports(std::string path) {
  const size_t end = std::min(path.find('/'), path.size());
  const std::string name = LowerCase(path.substr(0, path.find_last_not_of('_', end - 1) + 1));
  if (name == kGalleryName || name == kReportName) path.insert(end, 1, '_');
  return path;
}

// A model's name may leave no room for an extension. The hash keeps two such names apart.
std::string WithExtension(const std::string& model, const std::string& extension) {
  constexpr size_t kLongestName = 255;
  const std::string_view name = BaseNameOf(model);
  if (name.size() + extension.size() <= kLongestName) return model + extension;
  const std::string ending = fmt::format("~{:016x}{}", Hash(AsBytes(name)), extension);
  size_t kept = kLongestName - ending.size();
  while (kept > 0 && (name[kept] & 0xC0) == 0x80) --kept;  // within a character of UTF-8
  return fmt::format("{}{}{}", FolderOf(model), name.substr(0, kept), ending);
}

void RefuseBlank(const Manifest& manifest) {
  const auto is_blank = [](const ViewRecord& view) { return view.nothing_in_view.has_value(); };
  if (!std::ranges::all_of(manifest.views, is_blank)) return;
  const Warning& first = *manifest.views.front().nothing_in_view;
  throw Error(ErrorKind::kInvalid, first.code, first.message);
}

}  // namespace

Thumbnailer::Thumbnailer(Recipe recipe, fs::path library, fs::path output, uint64_t cache_size)
    : recipe_(std::move(recipe)),
      library_(std::move(library)),
      output_(std::move(output)),
      request_(Request::FromTemplate(recipe_.scene, kModelName, recipe_.settings)),
      outputs_(request_.OutputNames()),
      roots_(OpenAssetRoots(recipe_.asset_roots)),
      names_(library_, recipe_.asset_roots),
      recipe_hash_(HashOf(recipe_)),
      cache_(cache_size) {
  roots_.insert(roots_.begin(), std::make_shared<TreeIndex>("", TreeIndex::Extent::kLibrary));
  names_.Add(output_, "<output>/");
  if (!recipe_.scene.empty()) names_.Add(recipe_.scene_folder, "<template>/");
}

std::string Thumbnailer::FileOf(const std::string& model, const std::string& output) const {
  return ClearOfReports(outputs_.size() == 1 ? WithExtension(model, fs::path(output).extension())
                                             : model + "/" + output);
}

bool Thumbnailer::KeepsCameras() const {
  return outputs_.size() > 1 && request_.Spec().ViewCount() > 1;
}

std::vector<std::string> Thumbnailer::OutputsOf(const std::string& model) const {
  std::vector<std::string> files;
  for (const std::string& output : outputs_) files.push_back(FileOf(model, output));
  return files;
}

std::vector<std::string> Thumbnailer::FilesOf(const std::string& model) const {
  std::vector<std::string> files = OutputsOf(model);
  if (KeepsCameras()) files.push_back(FileOf(model, kCamerasName));
  return files;
}

bool Thumbnailer::MayChange(const std::string& file) const {
  const std::string folder = fs::weakly_canonical((output_ / file).parent_path());
  const bool output_in_library = IsWithin(output_.native(), library_.native());
  return IsWithin(folder, output_.native()) &&
         (output_in_library || !IsWithin(folder, library_.native()));
}

Record Thumbnailer::Make(const std::string& model) const {
  std::vector<Dependency> dependencies;
  DiskSource source(
      DiskSource::Reader::kOwner, recipe_.scene_folder, roots_,
      [&](const Lookup& lookup, const std::optional<Answer>& answer) {
        dependencies.push_back(DependencyOf(
            {lookup.kind, names_.Marked(lookup.folder), names_.Marked(lookup.name)}, answer));
      });
  source.Bind(kModelName, model);

  Record record = {model};
  bool repeatable = true;
  bool writing = false;
  try {
    StagedFiles staged(output_ / kThumbsStateFolder);
    const auto write = [&](const std::string& output, ByteView bytes) {
      writing = true;
      const std::string file = FileOf(model, output);
      if (!MayChange(file)) {
        throw Error(
            ErrorKind::kInvalid, "bad_path",
            fmt::format("{} would lie in the library, or outside the output folder. Give -o "
                        "another folder.",
                        file));
      }
      staged.Add(output_ / file, bytes);
      NoteWritten(record, file, bytes);
    };
    Manifest manifest = Render(request_, CachedSource(source, cache_), write);
    RefuseBlank(manifest);
    manifest.warnings = names_.Shown(manifest.warnings);
    if (KeepsCameras()) write(kCamerasName, AsBytes(SteadyManifestJson(manifest)));
    staged.Commit();
    record.triangles = manifest.views.front().stats.triangles;
    record.warnings = manifest.warnings.List();
  } catch (const std::exception&) {
    const Error error = CurrentError();
    record = Record::Failure(model, {error.kind, error.code, names_.Shown(error.what())});
    repeatable = !writing && error.kind == ErrorKind::kInvalid;
  }
  record.dependencies = std::move(dependencies);
  record.recipe = repeatable ? recipe_hash_ : 0;
  return record;
}

Thumbnailer::Freshness Thumbnailer::Check(Record& record) const {
  if (record.recipe != recipe_hash_) return Freshness::kStale;
  const auto is_intact = [&](const std::string& file) {
    return IsAsWritten(record, output_, file);
  };
  if (record.error_code.empty() && !std::ranges::all_of(FilesOf(record.model), is_intact)) {
    return Freshness::kStale;
  }

  DiskSource source(DiskSource::Reader::kOwner, recipe_.scene_folder, roots_);
  source.Bind(kModelName, record.model);
  Freshness freshness = Freshness::kFresh;
  for (Dependency& dependency : record.dependencies) {
    const Lookup& lookup = dependency.lookup;
    const std::optional<Answer> answer =
        source.Find({lookup.kind, names_.Unmarked(lookup.folder), names_.Unmarked(lookup.name)});
    if ((answer ? StampOf(*answer) : 0) == dependency.stamp) continue;
    const Dependency now = DependencyOf(lookup, answer);
    if (now.content != dependency.content) return Freshness::kStale;
    if (now.stamp != dependency.stamp) freshness = Freshness::kFreshWithNewStamps;
    dependency.stamp = now.stamp;
  }
  return freshness;
}

}  // namespace rasterd
