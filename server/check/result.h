#pragma once
#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "server/check/comparison.h"

namespace rasterd {

enum class FindingKind {
  kChanged,
  kMissing,
  kLeftOver,
  kUnreadable,
  kCamera,
  kWarning,
  kDepthScale,
  kRevision,  // only --update acts on this one
  kError,
};

// One way in which a scene and its goldens disagree.
struct Finding {
  FindingKind kind;
  std::string subject;  // an output's name, "camera", "warnings", or an error's code
  std::string message;  // one line of our own words
  std::string details;  // lines that may hold the user's text
  std::optional<Comparison> comparison;
  // "golden", "actual" and "diff", as far as they exist, by their paths in the report's folder.
  std::map<std::string, std::string> pictures;
};

// What a run may do to the goldens.
enum class Update {
  kNone,
  kUnlessLost,  // a scene keeps its goldens if it has a new warning that a part is lost
  kAll,
};

enum class Verdict { kPassed, kFailed, kError, kUpdated };

struct SceneResult {
  std::string name;
  std::string file;  // relative to the tree; empty for goldens that no scene owns
  Verdict verdict = Verdict::kPassed;
  std::vector<Finding> findings;
  Warnings warnings;
  int64_t revision = 0;  // of its goldens; 0 if that is not known
  double seconds = 0;
  std::vector<std::string> foreign_files;  // among its goldens, but not written by rasterd
};

struct CheckResult {
  std::string folder;                              // as the user named it, or else its name
  std::vector<SceneResult> scenes;                 // sorted by name
  std::map<std::string, std::string> other_files;  // each with why it is left alone
  std::string nothing_found;                       // why there were no scenes, if so
  double seconds = 0;
  Update update = Update::kNone;

  [[nodiscard]] size_t Count(Verdict verdict) const {
    return std::ranges::count(scenes, verdict, &SceneResult::verdict);
  }
  [[nodiscard]] bool Passed() const {
    return nothing_found.empty() && Count(Verdict::kFailed) + Count(Verdict::kError) == 0;
  }
};

}  // namespace rasterd
