#include "core/import/side_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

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

// Larger is better. All three are folded.
auto Likeness(const std::string& candidate, const std::string& wanted, const std::string& folder) {
  const std::string rooted = "/" + candidate;
  const std::string rooted_wanted = "/" + wanted;
  return std::tuple(
      candidate == wanted,
      SharedSlashes(candidate.begin(), candidate.end(), folder.begin(), folder.end()),
      SharedSlashes(rooted.rbegin(), rooted.rend(), rooted_wanted.rbegin(), rooted_wanted.rend()),
      FolderOf(candidate) == folder);
}

bool CanBePath(std::string_view reference) {
  return !reference.empty() && reference.size() <= kLongestPath &&
         reference.find('\0') == std::string_view::npos;
}

std::string PathFrom(const std::string& folder, std::string_view reference) {
  return NormalPath(reference.starts_with('/') ? reference : folder + std::string(reference));
}

// The ".001" of "wood.001" is no extension.
std::string WithoutExtension(std::string_view path) {
  constexpr size_t kLongestExtension = 5;
  const std::string_view name = BaseNameOf(path);
  const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size()));
  const bool is_one = !extension.empty() && extension.size() <= kLongestExtension &&
                      !std::ranges::all_of(extension.substr(1), IsDigit);
  return std::string(path.substr(0, path.size() - (is_one ? extension.size() : 0)));
}

}  // namespace

std::optional<SideFile> SideFiles::Find(std::string_view reference, std::string_view referrer) {
  return Accept(reference, Locate(reference, referrer));
}

std::optional<SideFiles::Match> SideFiles::Locate(std::string_view reference,
                                                  std::string_view referrer) {
  if (std::optional<Match> match = LocateAsWritten(reference, referrer)) return match;
  const std::string decoded = PercentDecode(reference);
  return decoded == reference ? std::nullopt : LocateAsWritten(decoded, referrer);
}

std::optional<SideFiles::Match> SideFiles::LocateAsWritten(std::string_view reference,
                                                           std::string_view referrer) {
  ThrowIfStopped();
  if (!CanBePath(reference)) return std::nullopt;
  const std::string folder = FolderFor(referrer);
  const std::string wanted = PathFrom(folder, reference);
  if (std::optional<SideFile> file = Open(wanted)) {
    std::string borrowed_as = model_.files.IsStandIn(wanted) ? "An asset root's " + wanted : "";
    return Match{std::move(*file), std::move(borrowed_as)};
  }
  if (model_.files.IsOutOfReach(wanted)) out_of_reach_.emplace(reference);
  return Choose(Namesakes(NameKeyOf(wanted)), wanted, folder);
}

std::optional<SideFiles::Match> SideFiles::LocateByStem(std::string_view reference,
                                                        std::string_view referrer) const {
  if (!CanBePath(reference)) return std::nullopt;
  const std::string folder = FolderFor(referrer);
  const std::string named = PathFrom(folder, reference);
  const std::string stem = WithoutExtension(named);
  if (BaseNameOf(stem).empty()) return std::nullopt;
  const std::string folded_folder = FoldedPath(NormalPath(folder));
  std::string best;
  decltype(Likeness("", "", "")) best_likeness;
  for (const std::string_view extension : kImageExtensions) {
    const std::string wanted = stem + std::string(extension);
    const std::string folded_wanted = FoldedPath(wanted);
    for (const std::string& path : Namesakes(NameKeyOf(wanted))) {
      ThrowIfStopped();
      const auto likeness = Likeness(FoldedPath(path), folded_wanted, folded_folder);
      if (!best.empty() && likeness <= best_likeness) continue;
      best = wanted;
      best_likeness = likeness;
    }
  }
  // If the named file is as near as any other, it is not absent.
  if (best.empty() || NameKeyOf(best) == NameKeyOf(named)) return std::nullopt;
  return Choose(Namesakes(NameKeyOf(best)), best, folder);
}

std::optional<SideFiles::Match> SideFiles::Choose(const std::vector<std::string>& paths,
                                                  const std::string& wanted,
                                                  const std::string& folder) const {
  if (paths.empty()) return std::nullopt;
  const std::string folded_wanted = FoldedPath(wanted);
  const std::string folded_folder = FoldedPath(NormalPath(folder));
  const auto likeness = [&](const std::string& path) {
    ThrowIfStopped();
    return Likeness(FoldedPath(path), folded_wanted, folded_folder);
  };
  const auto best = std::ranges::max_element(paths, {}, likeness);
  if (std::ranges::count(paths, likeness(*best), likeness) > 1) return std::nullopt;
  std::optional<SideFile> file = Open(*best);
  if (!file) return std::nullopt;
  const bool borrowed = FoldedPath(*best) == folded_wanted ? model_.files.IsStandIn(*best)
                                                           : !model_.files.IsModelsOwn(*best);
  std::string borrowed_as = borrowed ? *best : "";
  return Match{std::move(*file), std::move(borrowed_as)};
}

std::optional<SideFile> SideFiles::Accept(std::string_view reference, std::optional<Match> match) {
  if (!match) return std::nullopt;
  if (!match->borrowed_as.empty()) {
    warnings_.Add({"borrowed_file",
                   fmt::format("{} names \"{}\", which is not there. {} has that name and is used, "
                               "but it lies outside the model's folder and may be another model's.",
                               BaseNameOf(model_.path), reference, match->borrowed_as)});
  }
  return std::move(match->file);
}

std::optional<SideFile> SideFiles::UnlessLfsPointer(std::string_view reference,
                                                    std::optional<SideFile> file) {
  if (!file || !IsLfsPointer(AsText(file->bytes.view))) return file;
  lfs_pointers_.emplace(reference);
  return std::nullopt;
}

std::optional<SideFile> SideFiles::FindContent(std::string_view reference,
                                               std::string_view referrer) {
  return UnlessLfsPointer(reference, Find(reference, referrer));
}

std::optional<SideFile> SideFiles::FindCompanion(std::string_view extension) {
  const std::string name = WithoutExtension(BaseNameOf(model_.path)) + std::string(extension);
  std::optional<Match> match = LocateAsWritten(name, {});
  if (!match || !match->borrowed_as.empty() ||
      FoldedPath(match->file.path) != FoldedPath(PathFrom(FolderFor({}), name))) {
    return std::nullopt;
  }
  std::optional<SideFile> file = UnlessLfsPointer(name, std::move(match->file));
  if (!file) warnings_.Add(Missing("file", name));
  return file;
}

Warning SideFiles::Substituted(std::string_view kind, std::string_view reference,
                               std::string_view path) const {
  return {"substituted_file",
          fmt::format("The {} \"{}\" that {} names is not there, so {} is used in its place.", kind,
                      reference.substr(0, kLongestPath), BaseNameOf(model_.path), path)};
}

SideFile SideFiles::Require(std::string_view kind, std::string_view reference) {
  if (std::optional<SideFile> file = FindContent(reference)) return std::move(*file);
  const Warning missing = Missing(kind, reference);
  throw Error(ErrorKind::kInvalid, missing.code, missing.message);
}

std::shared_ptr<const EncodedImage> SideFiles::FindImage(std::string_view reference,
                                                         std::string_view referrer) {
  std::optional<Match> match = Locate(reference, referrer);
  // The model's own file in another format is likelier than another model's of the same name. But
  // one that is named after the model may be a picture of it.
  const auto stem_of = [](std::string_view path) { return WithoutExtension(NameKeyOf(path)); };
  if (!match || (!match->borrowed_as.empty() && stem_of(reference) != stem_of(model_.path))) {
    std::optional<Match> other = LocateByStem(reference, referrer);
    if (other && (!match || other->borrowed_as.empty())) {
      warnings_.Add(Substituted("texture", reference, other->file.path));
      match = std::move(other);
    }
  }
  std::optional<SideFile> file = UnlessLfsPointer(reference, Accept(reference, std::move(match)));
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
  if (!IsLfsPointerAt(reference)) return {code, MissingMessage(kind, reference)};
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
  return fmt::format("The {} \"{}\" that {} names was not found.{}{}{}", kind,
                     reference.substr(0, kLongestPath), BaseNameOf(model_.path),
                     CodePageHint(reference.substr(0, kLongestPath)),
                     hint.empty() || hint.starts_with(' ') ? "" : " ", hint);
}

std::optional<SideFile> SideFiles::Open(const std::string& path) const {
  std::optional<SharedBytes> bytes = model_.files.Open(path);
  if (!bytes) return std::nullopt;
  return SideFile{path, std::move(*bytes)};
}

std::string SideFiles::CodePageHint(std::string_view reference) const {
  const std::string name = NameKeyOf(reference);
  if (!IsUtf8(name)) {
    return " Its name is not UTF-8, and rasterd does not guess a code page. If the file is there, "
           "save the text that names it as UTF-8, or use an ASCII name.";
  }
  if (IsAscii(name) || Namesakes(kLegacyNamesKey).empty()) return "";
  return " Some files there have names that are not UTF-8, and rasterd does not guess a code page. "
         "If it is one of them, rename it, or zip the files again with UTF-8 names.";
}

std::string SideFiles::FolderFor(std::string_view referrer) const {
  return std::string(FolderOf(referrer.empty() ? model_.path : referrer));
}

const std::vector<std::string>& SideFiles::Namesakes(const std::string& key) const {
  const auto [entry, added] = namesakes_.try_emplace(key);
  if (!added || key.empty()) return entry->second;
  if (model_.files.IsIndexed()) return entry->second = model_.files.ListNamed(key);
  if (!index_) {
    index_.emplace();
    for (const std::string& path : model_.files.List()) index_->Add(path);
  }
  return entry->second = index_->Find(key);
}

}  // namespace rasterd
