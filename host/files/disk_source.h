#pragma once
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "host/files/lookup.h"
#include "host/files/mapped_file.h"
#include "host/files/reach.h"
#include "host/files/read_file.h"

namespace rasterd {

// The one way from a render to a disk. It confines each path, and tells an observer what was read
// or missed.
class DiskSource : public LookupSource {
 public:
  // Whom the files are read for.
  enum class Reader {
    // Whoever owns the disk. A scene may name any file; a model, only those within its Reach.
    kOwner,
    // Likewise, but paths are relative to the scene, or to a bound model. Warnings name paths and
    // goldens keep warnings, so they must not show where a tree was checked out.
    kGoldens,
    // A client of the service. Every path must lie in a root, and is relative to it.
    kClient,
  };

  // How a file's bytes are held. A client's are always copied.
  enum class Holding {
    kMapped,
    // With a stamp, so that a cache need not read the file again. No signal handler is needed.
    kCopied,
  };

  // The scene's names are relative to `scene_folder`, which is empty or ends with a slash. For
  // goldens it is real. The observer hears one lookup at a time.
  DiskSource(Reader reader, std::string scene_folder, AssetRoots roots,
             LookupObserver observer = {}, Holding holding = Holding::kMapped);

  // Makes `name` stand for the file at `path`, wherever the scene is. If its bytes are given, as a
  // pipe's must be, the first FindNamed hands them over.
  void Bind(const std::string& name, std::string path, std::optional<SharedBytes> bytes = {});

  [[nodiscard]] NamedFile FindNamed(const std::string& name) const override;
  [[nodiscard]] std::optional<Answer> Find(const Lookup& lookup) const override;
  [[nodiscard]] bool IsOutOfReach(const Lookup& lookup) const override;
  [[nodiscard]] std::string MissingHint(const std::string& folder) const override;
  void ThrowIfChanged() const override;

 private:
  struct Binding {
    std::string path;
    std::optional<SharedBytes> bytes;
  };

  [[nodiscard]] Answer AnswerOf(const DiskFile& file) const;
  // Nothing if `read` finds the file absent or unreadable.
  [[nodiscard]] std::optional<Answer> TryToMap(const std::function<DiskFile()>& read) const;
  [[nodiscard]] std::string PathOf(const std::string& name) const;
  [[nodiscard]] std::optional<NamedFile> FindInRoots(const std::string& name) const;
  [[nodiscard]] std::optional<Answer> FindSideFile(const Lookup& lookup) const;
  [[nodiscard]] Answer Search(const Lookup& lookup) const;
  [[nodiscard]] const Reach& ReachOf(const std::string& folder) const;
  void Report(const Lookup& lookup, const std::optional<Answer>& answer) const;

  Reader reader_;
  Holding holding_;
  std::string scene_folder_;
  AssetRoots roots_;
  LookupObserver observer_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Binding> bindings_;
  mutable std::map<std::string, Reach> reaches_;
  mutable std::vector<std::shared_ptr<const MappedFile>> mapped_;
};

}  // namespace rasterd
