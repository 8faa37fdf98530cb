#include "server/thumbs/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "core/import/import.h"
#include "core/import/unsupported.h"
#include "host/files/tree.h"
#include "host/memory/estimate.h"
#include "host/memory/resources.h"
#include "server/system/progress.h"
#include "server/system/staged_files.h"
#include "server/thumbs/library.h"
#include "server/thumbs/own_files.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t caught_signal = 0;

// While it lives, SIGINT and SIGTERM only set `caught_signal`.
class CatchSignals {
 public:
  CatchSignals() {
    for (const int signal : {SIGINT, SIGTERM}) {
      if (std::signal(signal, [](int number) { caught_signal = number; }) == SIG_IGN) {
        std::signal(signal, SIG_IGN);
      }
    }
  }
  ~CatchSignals() { HandleFatalSignals(); }
};

Error RefusalOf(const fs::path& output, std::string_view reason) {
  return {ErrorKind::kInvalid, "bad_path",
          fmt::format("{} {}. Give -o a new folder.", output.string(), reason)};
}

// A folder that no earlier run made is taken only if nothing of the user's can be lost in it.
void CheckOutputFolder(const fs::path& library, const fs::path& output) {
  const auto refusal = [&](std::string_view reason) { return RefusalOf(output, reason); };
  if (output == library) throw refusal("is the library itself, which is never changed");
  if (!fs::exists(output) || fs::exists(output / kThumbsStateFolder)) return;
  if (!fs::is_directory(output)) throw refusal("is not a folder");
  if (IsWithin(output.native(), library.native()) && !fs::is_empty(output)) {
    throw refusal("is a part of the library, which is never changed");
  }
  for (const char* name : {kGalleryName, kReportName}) {
    if (fs::exists(output / name)) throw refusal(fmt::format("has a {} of its own", name));
  }
}

WorkerTask TaskFor(const LibraryEntry& entry, uint64_t frame_memory) {
  const uint64_t model_memory = EstimateToLoad(FormatOfName(entry.path)->name, entry.bytes);
  // An empty frame takes about as long as loading this many bytes does.
  constexpr double kBaseEffort = 8e6;
  return {entry.path, frame_memory + model_memory, kBaseEffort + static_cast<double>(model_memory)};
}

// Only once it has been opened is a zip known to hold photographs, or STEP files.
bool IsZipWithoutModel(const Record& record) {
  return FormatOfName(record.model) == FormatOfName(".zip") &&
         (record.error_code == kNoModelCode || record.error_code == kUnsupportedCode);
}

// As when the link leads to a share that is not mounted.
bool IsBehindBrokenLink(const fs::path& model) {
  for (fs::path folder = model.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    std::error_code unknown;
    if (fs::is_symlink(folder, unknown) && !fs::exists(folder, unknown)) return true;
  }
  return false;
}

class Batch {
 public:
  Batch(const BatchOptions& options, const fs::path& library, fs::path output)
      : options_(options),
        output_(std::move(output)),
        thumbnailer_(options.recipe, library, output_,
                     BatchCacheSize(options.limits.memory) / options.limits.threads),
        entries_(ScanLibrary(".", options.excludes)),
        journal_(MakeStateFolder()) {}

  BatchResult Run() {
    if (options_.prune && entries_.empty() && !journal_.Records().empty()) {
      throw Error(ErrorKind::kInvalid, "empty_library",
                  fmt::format("{} has no models, so --prune would delete every thumbnail. If it is "
                              "a share, mount it. To delete them all, remove {}.",
                              fs::current_path().string(), output_.string()));
    }
    BatchResult result;
    {
      const CatchSignals catching;
      std::vector<WorkerTask> tasks = StaleTasks();
      result.set_aside = SetChangedFilesAside(tasks);
      Make(std::move(tasks));
      result.signal = caught_signal;
    }
    for (const LibraryEntry& entry : entries_) {
      BatchItem item = ItemOf(entry);
      const bool is_no_3d_file = item.outcome == ThumbOutcome::kUnsupported && item.error &&
                                 item.error->code == kNoModelCode;
      if (!is_no_3d_file) result.items.push_back(std::move(item));
    }
    if (options_.prune && result.signal == 0) result.pruned = Prune(result.items);
    journal_.Compact();

    StagedFiles staged(output_ / kThumbsStateFolder);
    staged.Add(output_ / kReportName, AsBytes(ReportJson(result)));
    staged.Add(output_ / kGalleryName,
               AsBytes(GalleryHtml(result, fs::current_path().filename().string())));
    staged.Commit();
    return result;
  }

 private:
  // The files that lie where this model's thumbnails go, and hold something.
  [[nodiscard]] std::vector<std::string> FilesInTheWay(const std::string& model) const {
    std::vector<std::string> files = thumbnailer_.FilesOf(model);
    std::erase_if(files, [&](const std::string& file) {
      std::error_code absent;
      return fs::file_size(output_ / file, absent) == 0 || absent || !thumbnailer_.MayChange(file);
    });
    return files;
  }

  [[nodiscard]] fs::path MakeStateFolder() const {
    fs::path folder = output_ / kThumbsStateFolder;
    if (fs::exists(output_) && !fs::exists(folder)) {
      for (const LibraryEntry& entry : entries_) {
        if (entry.obstacle) continue;
        const std::vector<std::string> files = FilesInTheWay(entry.path);
        if (!files.empty()) throw RefusalOf(output_, fmt::format("has a {} of its own", files[0]));
      }
    }
    fs::create_directories(folder);
    return folder;
  }

  // An edit cannot be told from damage, so the thumbnail is redone and the file is kept.
  size_t SetChangedFilesAside(const std::vector<WorkerTask>& tasks) {
    const auto& records = journal_.Records();
    if (records.empty()) return 0;  // deleting the journal asks for all to be replaced
    size_t moved = 0;
    for (const WorkerTask& task : tasks) {
      const auto known = records.find(task.model);
      for (const std::string& file : FilesInTheWay(task.model)) {
        if (known != records.end() && IsAsWritten(known->second, output_, file)) continue;
        SetAside(output_, file);
        ++moved;
      }
    }
    return moved;
  }

  bool IsFresh(const std::string& model) {
    const auto known = journal_.Records().find(model);
    if (known == journal_.Records().end()) return false;
    Record record = known->second;
    auto freshness = Thumbnailer::Freshness::kStale;
    try {
      freshness = thumbnailer_.Check(record);
    } catch (const Error&) {
      return false;  // making it again tells the cause, and spares the other models
    }
    if (freshness == Thumbnailer::Freshness::kFreshWithNewStamps) journal_.Put(std::move(record));
    return freshness != Thumbnailer::Freshness::kStale;
  }

  std::vector<WorkerTask> StaleTasks() {
    const uint64_t frame_memory = EstimateToDraw(thumbnailer_.Scene()).usual;
    std::vector<WorkerTask> tasks;
    for (const LibraryEntry& entry : entries_) {
      if (caught_signal != 0) break;
      if (entry.obstacle) continue;
      if (IsFresh(entry.path)) {
        outcomes_[entry.path] = ThumbOutcome::kUnchanged;
      } else {
        tasks.push_back(TaskFor(entry, frame_memory));
      }
    }
    // Largest first, so that the run does not end with one thread on one large model.
    std::ranges::stable_sort(tasks, std::greater(), &WorkerTask::effort);
    return tasks;
  }

  void Make(std::vector<WorkerTask> tasks) {
    double effort = 0;
    for (const WorkerTask& task : tasks) effort += task.effort;
    Progress progress(tasks.size(), effort);
    WorkerCallbacks callbacks;
    callbacks.make = [&](const std::string& model) { return thumbnailer_.Make(model); };
    callbacks.done = [&](const WorkerTask& task, Record record) {
      if (!record.error_code.empty() && !IsZipWithoutModel(record)) {
        const bool names_model = record.error_detail.find(task.model) != std::string::npos;
        progress.Note(
            fmt::format("failed: {}{}", names_model ? "" : task.model + ": ", record.error_detail));
      }
      journal_.Put(std::move(record));
      outcomes_[task.model] = ThumbOutcome::kRendered;
      progress.Advance(task.effort);
    };
    callbacks.goes_on = [&] {
      progress.Show();
      return caught_signal == 0;
    };
    RunInWorkers(std::move(tasks), options_.limits, callbacks);
  }

  [[nodiscard]] BatchItem ItemOf(const LibraryEntry& entry) const {
    BatchItem item = {entry.path, entry.bytes};
    if (entry.obstacle) {
      const bool unsupported = entry.obstacle->code == kUnsupportedCode;
      item.outcome = unsupported ? ThumbOutcome::kUnsupported : ThumbOutcome::kFailed;
      item.error = entry.obstacle;
    } else if (const auto outcome = outcomes_.find(entry.path); outcome != outcomes_.end()) {
      const Record& record = journal_.Records().at(entry.path);
      if (record.error_code.empty()) {
        item.outcome = outcome->second;
        item.files = thumbnailer_.OutputsOf(entry.path);
        item.triangles = record.triangles;
        item.warnings = record.warnings;
      } else {
        item.outcome =
            IsZipWithoutModel(record) ? ThumbOutcome::kUnsupported : ThumbOutcome::kFailed;
        item.error.emplace(ErrorKind::kInvalid, record.error_code, record.error_detail);
      }
    }
    return item;
  }

  // Deletes only files that are as the journal lists them. A model that failed keeps its earlier
  // thumbnails, as do those in a folder that could not be read.
  size_t Prune(const std::vector<BatchItem>& items) {
    std::set<std::string> wanted;
    std::vector<std::string> unreadable;
    for (const BatchItem& item : items) {
      if (item.model.ends_with('/')) unreadable.push_back(item.model);
      for (std::string& file : thumbnailer_.FilesOf(item.model)) wanted.insert(std::move(file));
    }
    size_t pruned = 0;
    for (auto [model, record] : std::map(journal_.Records())) {
      const bool is_present = outcomes_.contains(model);
      if (!is_present && IsBehindBrokenLink(model)) continue;
      if (std::ranges::any_of(unreadable, [&name = model](const std::string& folder) {
            return name.starts_with(folder);
          })) {
        continue;
      }
      size_t dropped = 0;
      for (const auto& [file, size] : std::map(record.files)) {
        if (wanted.contains(file)) continue;
        const bool may_go = thumbnailer_.MayChange(file) && IsAsWritten(record, output_, file);
        pruned += may_go && DeleteBelow(output_, file) ? 1 : 0;
        dropped += record.files.erase(file);
        record.hashes.erase(file);
      }
      if (dropped != 0 || !is_present) journal_.Forget(model);
      if (dropped != 0 && is_present) journal_.Put(std::move(record));
    }
    return pruned;
  }

  const BatchOptions& options_;
  fs::path output_;
  Thumbnailer thumbnailer_;
  std::vector<LibraryEntry> entries_;
  Journal journal_;
  // The models whose record is up to date, and whether this run made it.
  std::map<std::string, ThumbOutcome> outcomes_;
};

}  // namespace

BatchResult RunBatch(const BatchOptions& options) {
  const fs::path library = RealFolder(options.library);
  const fs::path output = PlannedFolder(options.output);
  CheckOutputFolder(library, output);
  fs::current_path(library);
  return Batch(options, library, output).Run();
}

}  // namespace rasterd
