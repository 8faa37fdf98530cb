#include "server/check/suite.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/import.h"
#include "host/files/errors.h"
#include "host/files/tree.h"
#include "server/check/folders.h"
#include "server/check/record.h"
#include "server/system/globs.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSceneExtension = ".json";
constexpr std::string_view kSetAsideExtension = ".jsonc";

// Where the path enters a folder of goldens, or npos.
size_t FindGoldens(const std::string& path) {
  return ("/" + path).find(fmt::format("/{}/", kGoldensFolder));
}

class Scan {
 public:
  Scan(const fs::path& root, const Selection& selection)
      : root_(root), wants_models_(selection.models), excluded_(selection.excludes) {
    TreeVisitor visitor;
    visitor.follows_links = true;
    visitor.enters = [&](const std::string& path) {
      // An update deletes what is left over, and a link among the goldens may lead anywhere.
      if (FindGoldens(path) != std::string::npos && fs::is_symlink(root / path)) return false;
      return BaseNameOf(path) != "node_modules" && !excluded_.Match(path);
    };
    visitor.file = [&](const std::string& path) {
      if (!AddGolden(path)) AddSource(path);
    };
    visitor.unreadable = [&](const std::string& path, std::error_code reason) {
      if (path.empty()) throw FileError("read", root.string(), reason.value());
      cases_[path + "/"] = {path + "/", path + "/", {}, FileError("read", path, reason.value())};
    };
    WalkTree(root, visitor);
  }

  std::vector<Case> TakeCases() {
    std::vector<Case> cases;
    for (auto& [name, entry] : cases_) {
      entry.name = name;
      // Other tools call their folders "goldens" too.
      if (!entry.file.empty() ||
          (std::ranges::any_of(entry.goldens, IsOutputName) && !IsOwned(name))) {
        cases.push_back(std::move(entry));
      }
    }
    return cases;
  }

 private:
  // Goldens may have an owner of another name: through a link, or where letter case is ignored.
  bool IsOwned(const std::string& name) {
    const auto identity = [&](const std::string& owner) {
      struct stat status = {};
      stat((root_ / Case{owner}.Folder()).c_str(), &status);
      return std::pair(status.st_dev, status.st_ino);
    };
    for (const std::string& owner : std::exchange(owners_, {})) owned_.insert(identity(owner));
    return owned_.contains(identity(name));
  }

  // Returns whether the path lies in a folder of goldens.
  bool AddGolden(const std::string& path) {
    const size_t at = FindGoldens(path);
    if (at == std::string::npos) return false;
    std::string_view file = std::string_view(path).substr(path.find('/', at) + 1);
    const std::string name = path.substr(0, at).append(TakeUntil(file, "/"));
    const std::string golden(file);
    if (golden == kRecordName || IsImageName(golden) || IsOutputName(golden))
      cases_[name].goldens.insert(golden);
    return true;
  }

  void AddSource(const std::string& path) {
    const bool is_json = LowerCase(path).ends_with(kSceneExtension);
    const bool is_set_aside = IsSetAside(path);
    if (!is_json && !is_set_aside && FormatOfName(path) == nullptr) return;
    const std::string name = path.substr(0, path.size() - (is_json ? kSceneExtension.size() : 0));
    owners_.push_back(name.substr(0, name.size() - (is_set_aside ? kSetAsideExtension.size() : 0)));
    if ((is_json || is_set_aside) == wants_models_ || excluded_.Match(path) ||
        excluded_.Match(name))
      return;
    Case& entry = cases_[name];
    if (!entry.file.empty()) {
      entry.obstacle.emplace(
          ErrorKind::kInvalid, "name_clash",
          fmt::format("{} and {} would share their goldens. Rename one.", entry.file, path));
    }
    entry.file = path;
  }

  fs::path root_;
  bool wants_models_;
  Globs excluded_;
  std::map<std::string, Case> cases_;
  std::vector<std::string> owners_;  // the names of all sources, until IsOwned needs their folders
  std::set<std::pair<dev_t, ino_t>> owned_;
};

// By its name, its file's, or that of a folder above it.
bool IsNamed(const Case& entry, const Globs& globs) {
  for (fs::path path = entry.name; !path.empty(); path = path.parent_path()) {
    if (globs.Match(path)) return true;
  }
  return !entry.file.empty() && globs.Match(entry.file);
}

std::vector<Case> Filtered(std::vector<Case> cases, const std::vector<std::string>& filters) {
  std::vector<std::string> patterns;
  for (const std::string& filter : filters) {
    const Globs exact({filter});
    const bool names_one =
        std::ranges::any_of(cases, [&](const Case& entry) { return IsNamed(entry, exact); });
    patterns.push_back(names_one || filter.empty() ? filter : "*" + filter + "*");
  }
  const Globs globs(patterns);
  std::erase_if(cases, [&](const Case& entry) { return !IsNamed(entry, globs); });
  return cases;
}

}  // namespace

std::string Case::Folder() const {
  return fmt::format("{}{}/{}", FolderOf(name), kGoldensFolder, BaseNameOf(name));
}

bool IsSetAside(const std::string& file) { return LowerCase(file).ends_with(kSetAsideExtension); }

std::vector<Case> FindCases(const fs::path& root, const Selection& selection) {
  std::vector<Case> cases = Scan(root, selection).TakeCases();
  return selection.filters.empty() ? cases : Filtered(std::move(cases), selection.filters);
}

}  // namespace rasterd
