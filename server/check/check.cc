#include "server/check/check.h"

#include <fmt/core.h>
#include <unistd.h>

#include <mutex>

#include "core/base/lfs_pointer.h"
#include "core/base/parallel.h"
#include "core/base/paths.h"
#include "core/base/stopwatch.h"
#include "host/cache/cached_source.h"
#include "host/files/disk_source.h"
#include "host/files/errors.h"
#include "host/files/folder_names.h"
#include "host/files/mapped_file.h"
#include "host/files/read_file.h"
#include "host/files/tree.h"
#include "host/memory/borrow.h"
#include "host/memory/memory_budget.h"
#include "host/memory/resources.h"
#include "proto/render.h"
#include "proto/scene_file.h"
#include "server/check/goldens.h"
#include "server/system/progress.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

void RefuseGpu(const Request& request) {
  if (!request.DependsOnDriver()) return;
  throw Error(ErrorKind::kInvalid, "gpu_not_checked",
              "A GPU comparison depends on the machine, so it can have no golden. Take it out of "
              "the scene, or leave the scene out with --exclude.");
}

// Whatever the goldens show, a picture with a pointer for a texture is not the scene's.
void RefuseLfsPointers(const Warnings& warnings) {
  const auto pointer = std::ranges::find(warnings.List(), kLfsPointerCode, &Warning::code);
  if (pointer == warnings.List().end()) return;
  throw Error(ErrorKind::kInvalid, pointer->code, pointer->message);
}

std::string WhyNoScenes(const CheckOptions& options, const std::string& folder) {
  if (!options.selection.filters.empty()) {
    return fmt::format("No scenes in {} match --filter.", folder);
  }
  if (options.selection.models) return fmt::format("No models were found in {}.", folder);
  return fmt::format(
      "No scenes were found in {}. A scene is a NAME.json with \"objects\"; for bare models, give "
      "--scene a template.",
      folder);
}

class Checker {
 public:
  explicit Checker(const CheckOptions& options)
      : options_(options),
        root_(RealFolder(options.folder)),
        names_(root_, options.recipe.asset_roots),
        memory_(options.memory, "--memory"),
        cache_(BatchCacheSize(options.memory)) {
    roots_ = OpenAssetRoots(options.recipe.asset_roots);
    roots_.insert(roots_.begin(),
                  std::make_shared<TreeIndex>(root_ / "", TreeIndex::Extent::kLibrary));
    if (options.selection.models) {
      names_.Add(options.recipe.scene_folder, "<template>/");
      template_ = Request::FromTemplate(options.recipe.scene, kModelName, options.recipe.settings);
      RefuseGpu(*template_);
    }
    if (options.report) report_.emplace(*options.report, root_);
  }

  CheckResult Run() {
    const Stopwatch watch;
    const std::vector<Case> cases = FindCases(root_, options_.selection);
    std::vector<std::optional<SceneResult>> results = CheckScenes(cases);

    CheckResult result = {.folder = options_.folder, .update = options_.update};
    if (result.folder.starts_with('/')) result.folder = root_.filename();
    if (std::ranges::none_of(results, [](const auto& each) { return each.has_value(); })) {
      result.nothing_found = WhyNoScenes(options_, result.folder);
    }
    for (size_t i = 0; i < cases.size(); ++i) {
      const std::string& file = cases[i].file;
      if (!results[i] && !file.empty()) {
        result.other_files[file] =
            IsSetAside(file) ? "only .json scenes are checked" : "not a scene";
        continue;
      }
      SceneResult scene = std::move(results[i]).value_or(SceneResult{cases[i].name});
      if (file.empty()) {
        // Where every scene seems gone, the command is more likely wrong than the goldens.
        const Update update = result.nothing_found.empty() ? options_.update : Update::kNone;
        Goldens(root_, cases[i], update, nullptr, scene).Finish();
      }
      for (const std::string& foreign : scene.foreign_files) {
        result.other_files[foreign] = "not a golden that rasterd wrote";
      }
      if (!file.empty() || !scene.findings.empty()) result.scenes.push_back(std::move(scene));
    }
    result.seconds = watch.Seconds();
    if (report_) report_->Finish(result);
    return result;
  }

 private:
  [[nodiscard]] std::vector<std::optional<SceneResult>> CheckScenes(
      const std::vector<Case>& cases) const {
    std::vector<std::optional<SceneResult>> results(cases.size());
    Progress progress(cases.size(), static_cast<double>(cases.size()));
    // In a log, nothing may come before the notice of another revision.
    const bool shows_progress = isatty(STDERR_FILENO) != 0;
    std::mutex mutex;
    ParallelFor(cases.size(), [&](size_t i) {
      if (!cases[i].file.empty()) results[i] = CheckScene(cases[i]);
      if (!shows_progress) return;
      const std::lock_guard lock(mutex);
      progress.Advance(1);
      progress.Show();
    });
    return results;
  }

  // Nothing for a JSON file that is no scene.
  [[nodiscard]] std::optional<Request> RequestOf(const Case& entry) const {
    if (entry.obstacle) throw Error(*entry.obstacle);
    if (template_) return template_;
    if (IsSetAside(entry.file)) return std::nullopt;
    const SharedBytes file = Borrow(ReadFile(root_ / entry.file).bytes);
    return IfUnchanged(file, [&]() -> std::optional<Request> {
      try {
        return Request::FromScene(AsText(file.view));
      } catch (const Error&) {
        if (!entry.goldens.empty() || IsMeantAsScene(AsText(file.view))) throw;
        return std::nullopt;
      }
    });
  }

  // Returns false for a JSON file that is no scene.
  bool Compare(const Case& entry, Goldens& goldens, SceneResult& result) const {
    const std::optional<Request> request = RequestOf(entry);
    if (!request) return false;
    RefuseGpu(*request);
    const fs::path folder = fs::path(RealPath(root_ / FolderOf(entry.file))) / "";
    DiskSource files(DiskSource::Reader::kGoldens,
                     template_ ? options_.recipe.scene_folder : folder.native(), roots_);
    if (template_) files.Bind(kModelName, folder / BaseNameOf(entry.file));
    const auto check = [&](const std::string& name, Bytes bytes) {
      goldens.CheckOutput(name, std::move(bytes));
    };
    const Manifest manifest = Render(*request, CachedSource(files, cache_), check);
    RefuseLfsPointers(manifest.warnings);
    goldens.CheckRecord(manifest);
    result.warnings = manifest.warnings;
    return true;
  }

  [[nodiscard]] std::optional<SceneResult> CheckScene(const Case& entry) const {
    const Stopwatch watch;
    Reservation reservation(memory_, Reservation::Use::kTask);
    SceneResult result = {entry.name, entry.file};
    std::optional<Goldens> goldens;
    try {
      reservation.Run({}, [&] {
        result = {entry.name, entry.file};
        Goldens of_this_try(root_, entry, options_.update, report_ ? &*report_ : nullptr, result);
        if (Compare(entry, of_this_try, result)) goldens.emplace(std::move(of_this_try));
      });
      if (!goldens) return std::nullopt;
    } catch (const std::exception&) {
      const Error error = CurrentError();
      result.verdict = Verdict::kError;
      result.findings = {
          {FindingKind::kError, error.code, "it cannot be rendered", PlacedDetail(error)}};
    }
    if (goldens) goldens->Finish();
    result.warnings = names_.Shown(result.warnings);
    for (Finding& finding : result.findings) finding.details = names_.Shown(finding.details);
    result.seconds = watch.Seconds();
    return result;
  }

  const CheckOptions& options_;
  fs::path root_;
  FolderNames names_;
  mutable MemoryBudget memory_;
  mutable Cache cache_;
  AssetRoots roots_;
  std::optional<Request> template_;
  std::optional<ReportFolder> report_;
};

}  // namespace

CheckResult RunCheck(const CheckOptions& options) { return Checker(options).Run(); }

}  // namespace rasterd
