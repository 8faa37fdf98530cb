#pragma once
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/import/file_names.h"
#include "core/import/import.h"

namespace rasterd {

struct SideFile {
  std::string path;  // in the model's FileSource
  SharedBytes bytes;
};

// Finds the files that a model names. A reference is matched exactly, then in any letter case and
// Unicode form and with either slash, then by its base name: of several files with that name, the
// nearest to the model, else the one whose folders agree best with the reference, provided that
// there is no tie. So absolute and Windows paths from an exporter's machine are found. Failing
// that, it is matched with its percent escapes decoded, as those of a form's file names are. Not
// thread-safe.
class SideFiles {
 public:
  // Both must outlive this.
  SideFiles(const ModelFile& model, Warnings& warnings) : model_(model), warnings_(warnings) {}

  // `reference` is relative to the file at `referrer`, by default the model. Warns only of a file
  // that its base name alone found, outside the model's own tree.
  std::optional<SideFile> Find(std::string_view reference, std::string_view referrer = {});

  // Likewise, but a Git LFS pointer counts as missing.
  std::optional<SideFile> FindContent(std::string_view reference, std::string_view referrer = {});

  // Throws an Error if it is missing. `kind` is such as "buffer".
  SideFile Require(std::string_view kind, std::string_view reference);

  // The file beside the model that has its name with this extension. Never another model's.
  std::optional<SideFile> FindCompanion(std::string_view extension);

  // The same pointer for every use of one file. If it is absent, an image with the same stem stands
  // in, with a warning. Null, with a warning, if there is none.
  std::shared_ptr<const EncodedImage> FindImage(std::string_view reference,
                                                std::string_view referrer = {});

  // For a file that FindContent did not find.
  [[nodiscard]] Warning Missing(std::string_view kind, std::string_view reference,
                                const char* code = "missing_file") const;
  // Likewise, if the file at `path` stands in for it.
  [[nodiscard]] Warning Substituted(std::string_view kind, std::string_view reference,
                                    std::string_view path) const;
  [[nodiscard]] bool IsLfsPointerAt(std::string_view reference) const {
    return lfs_pointers_.contains(std::string(reference));
  }

 private:
  struct Match {
    SideFile file;
    std::string borrowed_as;  // for a message; empty unless it may be another model's
  };

  [[nodiscard]] std::string MissingMessage(std::string_view kind, std::string_view reference) const;
  [[nodiscard]] std::string CodePageHint(std::string_view reference) const;
  [[nodiscard]] std::optional<SideFile> Open(const std::string& path) const;
  // The paths with this name key.
  const std::vector<std::string>& Namesakes(const std::string& key) const;
  [[nodiscard]] std::string FolderFor(std::string_view referrer) const;
  // The one of these paths that is most like `wanted`, unless there is a tie.
  std::optional<Match> Choose(const std::vector<std::string>& paths, const std::string& wanted,
                              const std::string& folder) const;
  std::optional<Match> Locate(std::string_view reference, std::string_view referrer);
  std::optional<Match> LocateAsWritten(std::string_view reference, std::string_view referrer);
  std::optional<Match> LocateByStem(std::string_view reference, std::string_view referrer) const;
  // Warns if it is borrowed.
  std::optional<SideFile> Accept(std::string_view reference, std::optional<Match> match);
  std::optional<SideFile> UnlessLfsPointer(std::string_view reference,
                                           std::optional<SideFile> file);

  const ModelFile& model_;
  Warnings& warnings_;
  mutable std::optional<NameIndex> index_;  // of a source that has none
  mutable std::map<std::string, std::vector<std::string>> namesakes_;
  std::map<std::string, std::shared_ptr<const EncodedImage>> images_;
  std::set<std::string> out_of_reach_;  // these two hold references
  std::set<std::string> lfs_pointers_;
};

}  // namespace rasterd
