#include "host/files/mapped_file.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <functional>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "host/files/read_file.h"

namespace rasterd {
namespace {

constinit std::atomic<void (*)(int)> other_bus_errors = nullptr;

// The process's mappings. The handler of SIGBUS may take the lock, since that signal comes from the
// thread's own read of a mapping, and no thread reads one while it holds the lock.
class Mappings {
 public:
  // It is never destroyed, as mappings may last until the process ends.
  static Mappings& All() {
    static auto* const kAll = new Mappings;
    return *kAll;
  }

  void Add(uint8_t* start, std::shared_ptr<MappedFile> file) {
    const std::lock_guard lock(mutex_);
    by_start_.emplace(start, std::move(file));
  }

  void Remove(uint8_t* start) {
    const std::lock_guard lock(mutex_);
    by_start_.erase(start);
  }

  std::shared_ptr<const MappedFile> At(const uint8_t* start) {
    const std::lock_guard lock(mutex_);
    const auto found = by_start_.find(start);
    return found != by_start_.end() ? found->second : nullptr;
  }

 private:
  Mappings() {
    struct sigaction action = {};
    action.sa_sigaction = OnBusError;
    action.sa_flags = SA_SIGINFO;
    // The handler of another signal may jump away, and would leave the lock held.
    sigfillset(&action.sa_mask);
    sigaction(SIGBUS, &action, nullptr);
  }

  static void OnBusError(int signal, siginfo_t* info, void* /*context*/) {
    const int saved = errno;
    const bool is_fault = info->si_code > 0;
    if (!is_fault || !All().PutZerosFrom(static_cast<const uint8_t*>(info->si_addr))) {
      if (const auto handler = other_bus_errors.load()) handler(signal);
      std::signal(signal, SIG_DFL);
      raise(signal);
    }
    errno = saved;
  }

  // Up to the end of the mapping, so that one fault serves for all the pages that are gone.
  bool PutZerosFrom(const uint8_t* address) {
    const std::lock_guard lock(mutex_);
    const auto found = by_start_.lower_bound(address);
    if (found == by_start_.end()) return false;
    const auto& [start, file] = *found;
    const auto size = static_cast<size_t>(file->status.st_size);
    const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
    if (offset >= (size + page_ - 1) / page_ * page_) return false;
    file->lost_pages = true;
    const size_t kept = offset / page_ * page_;
    return mmap(start + kept, size - kept, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                0) != MAP_FAILED;
  }

  size_t page_ = sysconf(_SC_PAGESIZE);
  std::mutex mutex_;
  std::map<uint8_t*, std::shared_ptr<MappedFile>, std::greater<>> by_start_;
};

}  // namespace

Error FileChanged(std::string_view name) {
  return {ErrorKind::kSystem, "file_changed",
          fmt::format("{} changed while it was read. Try again once it is complete.", name)};
}

bool IsSameVersion(const struct stat& a, const struct stat& b) {
  // A program can put the time of modification back, but not that of the last change of status.
  const auto version = [](const struct stat& status) {
    return std::tie(status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                    status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  };
  return version(a) == version(b);
}

void MappedFile::ThrowIfChanged() const {
  struct stat now = {};
  if (stat(path.c_str(), &now) == 0 && IsSameFile(now, status) && !IsSameVersion(now, status)) {
    throw FileChanged(name);
  }
  if (!lost_pages) return;
  throw Error(ErrorKind::kSystem, "file_changed",
              fmt::format("{} changed, or its disk failed, while it was read. Try again.", name));
}

std::optional<SharedBytes> MapFile(int descriptor, const struct stat& status, std::string path,
                                   std::string name) {
  Mappings& mappings = Mappings::All();
  const auto size = static_cast<size_t>(status.st_size);
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (memory == MAP_FAILED) return std::nullopt;
  const std::shared_ptr<uint8_t> owner(static_cast<uint8_t*>(memory), [size](uint8_t* start) {
    Mappings::All().Remove(start);
    munmap(start, size);
  });
  auto file = std::make_shared<MappedFile>();
  file->path = std::move(path);
  file->name = std::move(name);
  file->status = status;
  mappings.Add(owner.get(), std::move(file));
  const ByteView view(owner.get(), size);
  return SharedBytes{view, owner, view};
}

std::shared_ptr<const MappedFile> FileUnder(const SharedBytes& bytes) {
  return bytes.IsMapped() ? Mappings::All().At(bytes.mapping.data()) : nullptr;
}

void ThrowIfChanged(const SharedBytes& bytes) {
  if (const auto file = FileUnder(bytes)) file->ThrowIfChanged();
}

SharedBytes StableCopy(const SharedBytes& bytes) {
  return IfUnchanged(bytes,
                     [&] { return SharedBytes::Own(Bytes(bytes.view.begin(), bytes.view.end())); });
}

void OnOtherBusErrors(void (*handler)(int)) {
  other_bus_errors = handler;
  Mappings::All();
}

}  // namespace rasterd
