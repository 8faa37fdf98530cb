#pragma once
#include <sys/stat.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "proto/load/source.h"

// Every file that a render reads or misses is a Lookup. What was made from some lookups holds for
// as long as they get the same answers: that is how the cache, ETags and `thumbs` stay right.
namespace rasterd {

// `thumbs` stores the first three members.
struct Lookup {
  enum class Kind {
    kNamedFile,  // `name` is what the scene calls it
    kSideFile,   // `name` is a path that a model in `folder` gave
    kSearch,     // `name` is sought within reach of `folder`; the answer's bytes list the matches
  };

  Kind kind = Kind::kNamedFile;
  std::string folder;
  std::string name;
  std::string base;  // if it is not empty, paths are relative to this folder

  auto operator<=>(const Lookup&) const = default;  // NOLINT(modernize-use-nullptr): clang 14
};

// What a lookup found. It need not have been read yet.
struct Answer {
  static Answer Of(SharedBytes bytes);
  static Answer OfMatches(const std::vector<std::string>& paths);
  [[nodiscard]] std::vector<std::string> Matches() const;

  std::function<SharedBytes()> read;  // throws Error
  std::string stamp;                  // if it is not empty, an equal stamp means equal bytes
  struct stat status = {};            // of a file on a disk, from before it is read
  bool is_models_own = true;          // a side file belongs with its model, not to a wider library
};

// A file that a scene names.
struct NamedFile {
  Answer answer;
  std::string path;    // as SourceFile::path
  std::string folder;  // these two are for the lookups of its side files
  std::string base;
  bool is_uploaded = false;

  [[nodiscard]] Lookup Beside(Lookup::Kind kind, std::string name) const {
    return {kind, folder, std::move(name), base};
  }
};

// Hears each lookup with its answer.
using LookupObserver = std::function<void(const Lookup&, const std::optional<Answer>&)>;

// Likewise, and may change the answer.
using LookupFilter = std::function<void(const Lookup&, std::optional<Answer>&)>;

// A source that answers lookups. Its functions are called from several threads at once.
class LookupSource : public Source {
 public:
  // Throws an Error, whose code is "file_not_found" if there is none.
  [[nodiscard]] virtual NamedFile FindNamed(const std::string& name) const = 0;
  // Nothing if the file is absent, unreadable or out of reach.
  [[nodiscard]] virtual std::optional<Answer> Find(const Lookup& lookup) const = 0;

  // As FileSource's, for the side files of a model.
  [[nodiscard]] virtual bool IsOutOfReach(const Lookup& /*lookup*/) const { return false; }
  [[nodiscard]] virtual std::string MissingHint(const std::string& folder) const = 0;

  // The results must not outlive this. `filter` gets the lookups of side files.
  [[nodiscard]] SourceFile Open(const std::string& name) const final;
  [[nodiscard]] std::shared_ptr<const FileSource> SideFilesOf(const NamedFile& file,
                                                              LookupFilter filter = {}) const;
};

}  // namespace rasterd
