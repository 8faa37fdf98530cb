#include "host/memory/resources.h"

#include <oneapi/tbb/global_control.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace rasterd {
namespace {

// The folders whose limits bind this process, in both versions of the control group hierarchy.
std::vector<std::string> ControlGroups(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream membership(root + "/proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, with no controllers in version 2.
  for (std::string number, controllers, path; std::getline(membership, number, ':') &&
                                              std::getline(membership, controllers, ':') &&
                                              std::getline(membership, path);) {
    std::string mount = root + "/sys/fs/cgroup";
    if (!controllers.empty()) {
      if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
      mount += "/" + controller;
    }
    for (; path.size() > 1 && path.starts_with('/'); path.resize(path.rfind('/'))) {
      folders.push_back(mount + path);
    }
    folders.push_back(mount);
  }
  return folders;
}

}  // namespace

int AvailableCpus(const std::string& root) {
  cpu_set_t allowed;
  int64_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
  for (const std::string& folder : ControlGroups(root, "cpu")) {
    // No limit is spelled "max" or -1.
    int64_t quota = 0;
    int64_t period = 0;
    std::ifstream(folder + "/cpu.max") >> quota >> period;
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) cpus = std::min(cpus, (quota + period - 1) / period);
  }
  return static_cast<int>(cpus);
}

uint64_t AvailableMemory(const std::string& root) {
  auto bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const std::string& folder : ControlGroups(root, "memory")) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      if (uint64_t limit = 0; std::ifstream(folder + file) >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

uint64_t DefaultBatchMemory() { return AvailableMemory() / 4 * 3; }

std::shared_ptr<void> AllowThreads(int threads) {
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                               threads);
}

}  // namespace rasterd
