#include "server/render/submission_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/base/uri.h"
#include "core/import/side_files.h"
#include "host/memory/borrow.h"
#include "server/render/asset_names.h"

namespace rasterd {
namespace {

// Stands for a stored asset's folder. That holds nothing, so an asset looks the same in every
// request.
constexpr const char* kStore = "<store>";

std::string StampOf(const Lookup& lookup, const std::optional<Answer>& answer) {
  if (!answer) return "";
  return lookup.kind == Lookup::Kind::kSearch ? std::string(AsText(answer->read().view))
                                              : answer->stamp;
}

}  // namespace

bool StillHold(const RootLookups& lookups, const LiveRoots& roots) {
  if (lookups.empty()) return true;
  const DiskSource disk(DiskSource::Reader::kClient, "", roots.Current());
  return std::ranges::all_of(lookups, [&](const auto& known) {
    return StampOf(known.first, disk.Find(known.first)) == known.second;
  });
}

SubmissionSource::SubmissionSource(const RenderResources& resources, const Submission& submission)
    : resources_(resources),
      submission_(submission),
      roots_(DiskSource::Reader::kClient, "", resources.roots.Current(),
             [this](const Lookup& lookup, const std::optional<Answer>& answer) {
               const std::string stamp = StampOf(lookup, answer);
               // Else the result would be kept for a state of the roots that it does not show.
               if (lookups_.try_emplace(lookup, stamp).first->second != stamp)
                 throw FileChanged(lookup.name);
             }) {
  for (const auto& [path, bytes] : submission.files) uploads_.Add(path);
}

bool SubmissionSource::IsUploaded(std::string_view path) const {
  const auto has = [this](std::string_view spelling) {
    return uploads_.Has(NameKeyOf(NormalPath(spelling)));
  };
  return has(path) || (path.find('%') != std::string_view::npos && has(PercentDecode(path)));
}

void SubmissionSource::CheckAsset(const std::string& id, Scrutiny scrutiny) const {
  // The clients of the queue and the store call back from C, where nothing may throw.
  const WorkScope uncounted({CurrentLimits().stop});
  if (!resources_.HasAsset(id, scrutiny)) throw AssetNotFound(id);
}

void SubmissionSource::CheckAssets(const std::vector<std::string>& ids, Scrutiny scrutiny) const {
  for (const std::string& id : ids) CheckAsset(id, scrutiny);
  has_checked_assets_ = true;
}

NamedFile SubmissionSource::FindNamed(const std::string& name) const {
  if (IsAssetName(name)) {
    if (!has_checked_assets_) CheckAsset(name, Scrutiny::kCheap);
    const auto fetch = [this, name] {
      const WorkScope uncounted({CurrentLimits().stop});
      std::optional<SharedBytes> bytes = resources_.ReadAsset(name);
      if (!bytes) throw AssetNotFound(name);
      return std::move(*bytes);
    };
    return {{[fetch] { return Borrow(fetch()); }, name}, name, kStore};
  }
  if (!IsUploaded(name)) return roots_.FindNamed(name);

  // Clients drop the folder from an upload's name, so names match as those inside a model do.
  const auto files = SideFilesOf({});
  const ModelFile scene = {"", {}, *files};
  Warnings none;
  if (std::optional<SideFile> file = SideFiles(scene, none).Find(name)) {
    return {.answer = Answer::Of(std::move(file->bytes)),
            .path = std::move(file->path),
            .is_uploaded = true};
  }
  throw Error(ErrorKind::kInvalid, "file_not_found",
              fmt::format("The file \"{}\" was not found. {}", name, MissingHint("")));
}

// The uploads come first, and the roots are asked only for base names that none of them has.
std::optional<Answer> SubmissionSource::Find(const Lookup& lookup) const {
  if (lookup.folder == kStore) return std::nullopt;
  if (!IsUploaded(lookup.name))
    return resources_.roots.IsEmpty() ? std::nullopt : roots_.Find(lookup);
  if (lookup.kind == Lookup::Kind::kSearch) return Answer::OfMatches(uploads_.Find(lookup.name));
  const auto file = submission_.files.find(NormalPath(lookup.name));
  return file != submission_.files.end() ? std::optional(Answer::Of(file->second)) : std::nullopt;
}

std::string SubmissionSource::MissingHint(const std::string& folder) const {
  return folder == kStore ? "Upload them together, in a form or a zip."
                          : roots_.MissingHint(folder);
}

}  // namespace rasterd
