#include "core/import/side_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/base/lfs_pointer.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/base/uri.h"

namespace rasterd {
namespace {

// Longer than any file system allows.
constexpr size_t kLongestPath = 4096;

template <class Iterator>
ptrdiff_t SharedSlashes(Iterator a, Iterator a_end, Iterator b, Iterator b_end) {
  return std::count(a, std::mismatch(a, a_end, b, b_end).first, '/');
}

// Larger is better. All three are in lower case.
auto Likeness(const std::string& candidate, const std::string& wanted, const std::string& folder) {
  const std::string rooted = "/" + candidate;
  const std::string rooted_wanted = "/" + wanted;
  return std::tuple(
      candidate == wanted,
      SharedSlashes(candidate.begin(), candidate.end(), folder.begin(), folder.end()),
      SharedSlashes(rooted.rbegin(), rooted.rend(), rooted_wanted.rbegin(), rooted_wanted.rend()),
      FolderOf(candidate) == folder);
}

}  // namespace

std::optional<SideFile> SideFiles::Find(std::string_view reference, std::string_view referrer) {
  if (std::optional<SideFile> file = FindAsWritten(reference, referrer)) return file;
  const std::string decoded = PercentDecode(reference);
  return decoded == reference ? std::nullopt : FindAsWritten(decoded, referrer);
}

std::optional<SideFile> SideFiles::FindAsWritten(std::string_view reference,
                                                 std::string_view referrer) {
  ThrowIfStopped();
  if (reference.empty() || reference.size() > kLongestPath) return std::nullopt;
  if (reference.find('\0') != std::string_view::npos) return std::nullopt;
  const std::string folder(FolderOf(referrer.empty() ? model_.path : referrer));
  const std::string wanted =
      NormalPath(reference.starts_with('/') ? reference : folder + std::string(reference));
  if (auto file = Open(wanted)) return file;
  if (model_.files.IsOutOfReach(wanted)) out_of_reach_.emplace(reference);

  const std::string lower_wanted = LowerCase(wanted);
  const std::string lower_folder = LowerCase(NormalPath(folder));
  const auto likeness = [&](const std::string& path) {
    return Likeness(LowerCase(path), lower_wanted, lower_folder);
  };
  const std::vector<std::string>& namesakes = Namesakes(wanted);
  if (namesakes.empty()) return std::nullopt;
  const auto best = std::ranges::max_element(namesakes, {}, likeness);
  if (std::ranges::count(namesakes, likeness(*best), likeness) > 1) return std::nullopt;
  std::optional<SideFile> file = Open(*best);
  if (file && LowerCase(*best) != lower_wanted && !model_.files.IsModelsOwn(*best)) {
    warnings_.Add({"borrowed_file",
                   fmt::format("{} names \"{}\", which is not there. {} has that name and is used, "
                               "but it lies outside the model's folder and may be another model's.",
                               BaseNameOf(model_.path), reference, *best)});
  }
  return file;
}

std::optional<SideFile> SideFiles::FindContent(std::string_view reference,
                                               std::string_view referrer) {
  std::optional<SideFile> file = Find(reference, referrer);
  if (!file || !IsLfsPointer(AsText(file->bytes.view))) return file;
  lfs_pointers_.emplace(reference);
  return std::nullopt;
}

SideFile SideFiles::Require(std::string_view kind, std::string_view reference) {
  if (std::optional<SideFile> file = FindContent(reference)) return std::move(*file);
  const Warning missing = Missing(kind, reference);
  throw Error(ErrorKind::kInvalid, missing.code, missing.message);
}

std::shared_ptr<const EncodedImage> SideFiles::FindImage(std::string_view reference,
                                                         std::string_view referrer) {
  std::optional<SideFile> file = FindContent(reference, referrer);
  if (!file) {
    warnings_.Add(Missing("texture", reference, "missing_texture"));
    return nullptr;
  }
  std::shared_ptr<const EncodedImage>& image = images_[file->path];
  if (!image) {
    image = std::make_shared<const EncodedImage>(EncodedImage{file->path, std::move(file->bytes)});
  }
  return image;
}

Warning SideFiles::Missing(std::string_view kind, std::string_view reference,
                           const char* code) const {
  if (!lfs_pointers_.contains(std::string(reference)))
    return {code, MissingMessage(kind, reference)};
  return {kLfsPointerCode, LfsPointerMessage(fmt::format("the {} \"{}\" that {} names", kind,
                                                         reference, BaseNameOf(model_.path)))};
}

std::string SideFiles::MissingMessage(std::string_view kind, std::string_view reference) const {
  if (out_of_reach_.contains(std::string(reference))) {
    return fmt::format(
        "The {} \"{}\" that {} names exists, but lies outside the folders that a model may read. "
        "Name a folder that holds it with --asset-root.",
        kind, reference, BaseNameOf(model_.path));
  }
  const std::string hint = model_.files.MissingHint();
  return fmt::format("The {} \"{}\" that {} names was not found.{}{}", kind,
                     reference.substr(0, kLongestPath), BaseNameOf(model_.path),
                     hint.empty() || hint.starts_with(' ') ? "" : " ", hint);
}

std::optional<SideFile> SideFiles::Open(const std::string& path) const {
  std::optional<SharedBytes> bytes = model_.files.Open(path);
  if (!bytes) return std::nullopt;
  return SideFile{path, std::move(*bytes)};
}

const std::vector<std::string>& SideFiles::Namesakes(std::string_view path) {
  const std::string name = LowerCase(BaseNameOf(path));
  if (model_.files.IsIndexed()) {
    if (!paths_by_base_name_) paths_by_base_name_.emplace();
    const auto [entry, added] = paths_by_base_name_->try_emplace(name);
    if (added && !name.empty()) entry->second = model_.files.ListNamed(name);
    return entry->second;
  }
  if (!paths_by_base_name_) {
    paths_by_base_name_.emplace();
    for (std::string& listed : model_.files.List()) {
      const std::string base_name = LowerCase(BaseNameOf(listed));
      (*paths_by_base_name_)[base_name].push_back(std::move(listed));
    }
  }
  return (*paths_by_base_name_)[name];
}

}  // namespace rasterd
