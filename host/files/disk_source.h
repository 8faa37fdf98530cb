#pragma once
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "host/files/reach.h"
#include "host/files/read_file.h"
#include "proto/load/source.h"

namespace rasterd {

// One question that a render put to the disk.
struct Lookup {
  enum class Kind {
    kNamedFile,  // `name` is what the scene calls it
    kSideFile,   // `name` is a path that a model in `folder` gave
    kSearch,     // `name` is sought within reach of `folder`; the answer's bytes list the matches
  };
  Kind kind = Kind::kNamedFile;
  std::string folder;
  std::string name;
};

// The files of a command. A scene may name any file; a model, only those within its Reach.
class DiskSource : public Source {
 public:
  // Hears each lookup with its answer, one at a time.
  using Observer = std::function<void(const Lookup&, const std::optional<DiskFile>&)>;

  // The scene's names are relative to `scene_folder`, which is empty or ends with a slash.
  DiskSource(std::string scene_folder, AssetRoots roots, Observer observer = {});

  // Makes `name` stand for the file at `path`, wherever the scene is. If its bytes are given, as a
  // pipe's must be, the first Open hands them over.
  void Bind(const std::string& name, std::string path, std::optional<SharedBytes> bytes = {});

  // Lets messages say that a side file exists out of reach. Only for a reader who owns the disk.
  void TellOfFilesOutOfReach() { tells_of_files_out_of_reach_ = true; }

  // The result must not outlive this.
  [[nodiscard]] SourceFile Open(const std::string& name) const override;

  // Nothing if the file is absent, unreadable or out of reach.
  [[nodiscard]] std::optional<DiskFile> Answer(const Lookup& lookup) const;

 private:
  class ModelFiles;
  struct Binding {
    std::string path;
    std::optional<SharedBytes> bytes;
  };

  [[nodiscard]] std::string PathOf(const std::string& name) const;
  [[nodiscard]] const Reach& ReachOf(const std::string& folder) const;
  void Report(const Lookup& lookup, const std::optional<DiskFile>& answer) const;

  std::string scene_folder_;
  AssetRoots roots_;
  Observer observer_;
  bool tells_of_files_out_of_reach_ = false;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Binding> bindings_;
  mutable std::map<std::string, Reach> reaches_;
};

}  // namespace rasterd
