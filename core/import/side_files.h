#pragma once
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/import/import.h"

namespace rasterd {

struct SideFile {
  std::string path;  // in the model's FileSource
  SharedBytes bytes;
};

// Finds the files that a model names. A reference is matched exactly, then in any letter case and
// with either slash, then by its base name: of several files with that name, the one whose folders
// agree best with the reference, else the nearest to the model, provided that there is no tie. So
// absolute and Windows paths from an exporter's machine are found. Failing that, it is matched with
// its percent escapes decoded, as those of a form's file names are. Not thread-safe.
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

  // The same pointer for every use of one file. Null, with a warning, if it is missing.
  std::shared_ptr<const EncodedImage> FindImage(std::string_view reference,
                                                std::string_view referrer = {});

  // For a file that FindContent did not find.
  [[nodiscard]] Warning Missing(std::string_view kind, std::string_view reference,
                                const char* code = "missing_file") const;

 private:
  [[nodiscard]] std::string MissingMessage(std::string_view kind, std::string_view reference) const;
  [[nodiscard]] std::optional<SideFile> Open(const std::string& path) const;
  // The paths with the base name of `path`, in any letter case.
  const std::vector<std::string>& Namesakes(std::string_view path);
  std::optional<SideFile> FindAsWritten(std::string_view reference, std::string_view referrer);

  const ModelFile& model_;
  Warnings& warnings_;
  std::optional<std::map<std::string, std::vector<std::string>>> paths_by_base_name_;
  std::map<std::string, std::shared_ptr<const EncodedImage>> images_;
  std::set<std::string> out_of_reach_;  // these two hold references
  std::set<std::string> lfs_pointers_;
};

}  // namespace rasterd
