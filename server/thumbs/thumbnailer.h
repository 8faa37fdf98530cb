#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "host/cache/cache.h"
#include "host/files/folder_names.h"
#include "host/files/reach.h"
#include "host/files/recipe.h"
#include "proto/request.h"
#include "server/thumbs/record.h"

namespace rasterd {

inline constexpr const char* kGalleryName = "index.html";
inline constexpr const char* kReportName = "report.json";

// Makes the thumbnails of one model at a time. The working folder must be the library when it is
// made and used: records and messages then hold relative paths, and a library can be moved.
class Thumbnailer {
 public:
  // Both paths are real. Throws an Error if the recipe is no valid scene.
  Thumbnailer(Recipe recipe, std::filesystem::path library, std::filesystem::path output,
              uint64_t cache_size);

  [[nodiscard]] const Request& Scene() const { return request_; }

  // The model's outputs, relative to the output folder.
  [[nodiscard]] std::vector<std::string> OutputsOf(const std::string& model) const;
  // Those, and the manifest with its cameras if it has several views.
  [[nodiscard]] std::vector<std::string> FilesOf(const std::string& model) const;

  // Renders and writes them, on the caller's oneTBB arena. A failure goes into the record.
  [[nodiscard]] Record Make(const std::string& model) const;

  enum class Freshness { kStale, kFresh, kFreshWithNewStamps };
  // Whether making it again would give the same. Updates the stamps of files that were only
  // touched.
  [[nodiscard]] Freshness Check(Record& record) const;

  // Whether writing or deleting this file of the output folder would leave the library as it is.
  [[nodiscard]] bool MayChange(const std::string& file) const;

 private:
  [[nodiscard]] bool KeepsCameras() const;
  [[nodiscard]] std::string FileOf(const std::string& model, const std::string& output) const;

  Recipe recipe_;
  std::filesystem::path library_;
  std::filesystem::path output_;
  Request request_;
  std::vector<std::string> outputs_;
  AssetRoots roots_;
  FolderNames names_;
  uint64_t recipe_hash_;
  mutable Cache cache_;  // of the template's own files; each worker has a copy
};

}  // namespace rasterd
