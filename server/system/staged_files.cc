#include "server/system/staged_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <random>
#include <tuple>

#include "core/base/descriptor.h"
#include "host/files/errors.h"
#include "host/files/mapped_file.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;

// A handler may run on any thread, so a signal mask would not keep it from the list of files.
// This is kIdle, kChanging, or the number of the signal that is ending the process.
constexpr int kIdle = 0;
constexpr int kChanging = -1;
std::atomic<int> activity = kIdle;
std::atomic<StagedFiles*> current = nullptr;

void Die(int signal) {
  StagedFiles::Abandon();
  std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  raise(signal);
  // The first process of a container is immune to that.
  std::_Exit(128 + signal);
}

void OnTermination(int signal) {
  if (activity.exchange(signal) == kIdle) Die(signal);
}

void OnBusError(int /*signal*/) {
  StagedFiles::Abandon();
  std::ignore = WriteAll(STDERR_FILENO,
                         AsBytes("error: A file shrank, or its disk failed, while it was read.\n"));
  std::_Exit(3);
}

// Puts off the end of the process until the list of files and the disk agree again.
class Uninterrupted {
 public:
  Uninterrupted() {
    if (int idle = kIdle; !activity.compare_exchange_strong(idle, kChanging)) {
      for (;;) pause();
    }
  }
  ~Uninterrupted() {
    if (int seen = kChanging; !activity.compare_exchange_strong(seen, kIdle)) Die(seen);
  }
};

fs::path NearestFolder(const fs::path& destination) {
  fs::path folder = fs::absolute(destination).parent_path();
  while (!fs::exists(folder)) folder = folder.parent_path();
  return folder;
}

}  // namespace

StagedFiles::StagedFiles(fs::path staging_folder) : staging_folder_(std::move(staging_folder)) {
  current = this;
}

StagedFiles::~StagedFiles() {
  const Uninterrupted guard;
  Abandon();
  current = nullptr;
}

void StagedFiles::Add(const fs::path& destination, ByteView bytes) {
  const auto failure = [&](int number) { return FileError("write", destination.string(), number); };
  // What would make the renaming fail is found now, while nothing has been replaced.
  struct stat existing = {};
  const bool exists = stat(destination.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) throw failure(errno);
  if (exists && S_ISDIR(existing.st_mode)) throw failure(EISDIR);
  if (exists && access(destination.c_str(), W_OK) != 0) throw failure(errno);

  const fs::path folder = staging_folder_.empty() ? NearestFolder(destination) : staging_folder_;
  const std::string staged =
      folder / fmt::format(".rasterd-{}-{:08x}.part", files_.size(), std::random_device()());
  Descriptor file;
  {
    const Uninterrupted guard;
    file = Descriptor(open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file.IsOpen()) throw failure(errno);
    files_.push_back({staged, destination});
  }
  if (exists) fchmod(file.Number(), existing.st_mode & 0777);
  if (!WriteAll(file.Number(), bytes) || close(file.Release()) != 0) throw failure(errno);
}

void StagedFiles::Commit() {
  const Uninterrupted guard;
  for (const File& file : files_) {
    const fs::path folder = fs::path(file.destination).parent_path();
    if (!folder.empty()) fs::create_directories(folder);
  }
  for (const File& file : files_) {
    if (rename(file.staged.c_str(), file.destination.c_str()) != 0) {
      throw FileError("write", file.destination);
    }
  }
  files_.clear();
}

void StagedFiles::Abandon() {
  if (const StagedFiles* staged = current) {
    for (const File& file : staged->files_) unlink(file.staged.c_str());
  }
}

void WriteTogether(const std::map<fs::path, ByteView>& files) {
  static std::mutex turn;
  const std::lock_guard lock(turn);
  StagedFiles staged;
  for (const auto& [destination, bytes] : files) staged.Add(destination, bytes);
  staged.Commit();
}

void HandleFatalSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a signal stays ignored.
    if (std::signal(signal, OnTermination) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  OnOtherBusErrors(OnBusError);
  // These two become errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace rasterd
