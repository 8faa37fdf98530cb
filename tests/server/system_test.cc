#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>

#include "core/base/parallel.h"
#include "host/memory/resources.h"
#include "proto/json/text.h"
#include "server/system/text.h"
#include "server/thumbs/record.h"
#include "server/thumbs/workers.h"

namespace rasterd {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::Key;
using testing::Pair;

TEST(ValidUtf8, ReplacesWhatJsonReplaces) {
  // The bytes at each edge of UTF-8's ranges.
  constexpr std::string_view kEdges =
      "a\x80\x8F\x90\x9F\xA0\xBF\xC1\xC2\xDF\xE0\xED\xEF\xF0\xF4\xF5";
  for (size_t digits = 0; digits < 0x10000; ++digits) {
    std::string text;
    for (const int shift : {0, 4, 8, 12}) text += kEdges[digits >> shift & 15];
    ASSERT_EQ('"' + ValidUtf8(text) + '"', JsonString(text)) << digits;
  }
}

class InFolder : public testing::Test {
 protected:
  InFolder() { fs::create_directories(Folder()); }
  ~InFolder() override { fs::remove_all(Folder()); }

  static fs::path Folder() { return testing::TempDir() + "rasterd-" + std::to_string(getpid()); }
  static void Write(const std::string& name, const std::string& text) {
    fs::create_directories((Folder() / name).parent_path());
    std::ofstream(Folder() / name) << text;
  }
};

using Resources = InFolder;

TEST_F(Resources, TheTightestControlGroupAboveTheProcessCounts) {
  Write("proc/self/cgroup", "0::/pod/container\n");
  Write("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
  Write("sys/fs/cgroup/pod/container/memory.max", "max\n");
  EXPECT_EQ(AvailableCpus(Folder()), AvailableCpus(Folder() / "nowhere"));
  Write("sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
  Write("sys/fs/cgroup/memory.max", "1048576\n");
  EXPECT_EQ(AvailableCpus(Folder()), 1);
  EXPECT_EQ(AvailableMemory(Folder()), 1048576);
}

TEST_F(Resources, TheOlderHierarchyCountsToo) {
  Write("proc/self/cgroup", "4:memory:/docker/a\n3:cpuset:/\n2:cpu,cpuacct:/docker/a\n");
  Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  Write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(AvailableCpus(Folder()), 1);
  EXPECT_EQ(AvailableMemory(Folder()), 4096);
}

TEST(Printable, EscapesControlsAndKeepsOtherText) {
  EXPECT_EQ(Printable("a\n\x1b[m \xc2\x9b é木"), "a\\x0a\\x1b[m \\x9b é木");
}

using ThumbsJournal = InFolder;

TEST_F(ThumbsJournal, ARecordCutShortCostsOnlyItself) {
  {
    Journal journal(Folder());
    journal.Put({"caf\xe9.stl"});
    journal.Put({"cut.stl"});
  }
  fs::resize_file(Folder() / "journal", fs::file_size(Folder() / "journal") - 3);
  Journal(Folder()).Put({"later.stl"});
  const Journal journal(Folder());
  EXPECT_THAT(journal.Records(), ElementsAre(Key("caf\xe9.stl"), Key("later.stl")));
}

// Each task's error code, or else the number of threads that it had.
std::map<std::string, std::string> RunTasks(std::vector<WorkerTask> tasks, double seconds = 1e6) {
  std::map<std::string, std::string> results;
  WorkerCallbacks callbacks;
  callbacks.make = [](const std::string& model) {
    constexpr rlimit kNoCore = {0, 0};
    setrlimit(RLIMIT_CORE, &kNoCore);
    if (model == "aborts") std::abort();
    if (model == "hangs") pause();
    if (model == "killed" || (model == "killed in company" && WorkerCount() == 1)) raise(SIGKILL);
    return Record{.model = model, .error_code = std::to_string(WorkerCount())};
  };
  callbacks.done = [&](const WorkerTask& task, const Record& record) {
    results[task.model] += record.error_code;
  };
  callbacks.goes_on = [] { return true; };
  RunInWorkers(std::move(tasks), {.threads = 2, .memory = 100, .seconds = seconds}, callbacks);
  return results;
}

TEST(Workers, ADeathCostsOnlyItsOwnTask) {
  EXPECT_THAT(RunTasks({{"aborts", 1}, {"killed in company", 1}, {"killed", 1}, {"plain", 1}}),
              ElementsAre(Pair("aborts", "crashed"), Pair("killed", "out_of_memory"),
                          Pair("killed in company", "2"), Pair("plain", "1")));
}

TEST(Workers, AHangEndsAtTheTimeout) {
  EXPECT_THAT(RunTasks({{"hangs", 1}}, 0.01), ElementsAre(Pair("hangs", "timeout")));
}

TEST(Workers, ATaskPastTheBudgetRunsAloneWithEveryThread) {
  EXPECT_THAT(RunTasks({{"a", 1}, {"huge", 5000}, {"y", 1}, {"z", 1}}),
              ElementsAre(Pair("a", "1"), Pair("huge", "2"), Pair("y", "1"), Pair("z", "1")));
}

TEST(Threads, WorkThatNoBusyHelperReachesLeavesNothingBehind) {
  const auto peak_kilobytes = [] {
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const auto in_two = [](const std::function<void(size_t)>& body) {
    RunWithThreads(2, [&] { ParallelFor(2, body); });
  };
  const auto allowance = AllowThreads(2);
  std::latch both_busy(2);
  std::latch done(1);
  const std::jthread long_work(in_two, [&](size_t /*index*/) {
    both_busy.count_down();
    done.wait();
  });
  both_busy.wait();
  const auto before = peak_kilobytes();
  for (int i = 0; i < 5000; ++i) in_two([](size_t /*index*/) {});
  EXPECT_LT(peak_kilobytes() - before, 10'000);
  done.count_down();
}

}  // namespace
}  // namespace rasterd
