#include "server/jobs/run_job.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "server/jobs/work.h"
#include "server/store/digest.h"
#include "server/system/errors.h"
#include "server/system/log.h"

namespace rasterd {
namespace {

constexpr int kMostDeaths = 3;

std::string TicketOf(const Job& job) { return fmt::format("{}:{}", job.id, job.lease); }

uint64_t RenderAndStore(Workshop& workshop, const Job& job, const Submission& input,
                        Reservation& reservation, const std::stop_token& stop) {
  uint64_t stored = 0;
  const auto put = [&](const std::string& name, const SharedBytes& bytes) {
    stored += bytes.view.size();
    workshop.backend.CheckRoom(stored);
    workshop.backend.PutResult(job, name, bytes);
  };
  const auto sink = [&](const std::string& name, Bytes bytes) {
    put(name, SharedBytes::Own(std::move(bytes)));
  };
  const Manifest manifest = Work(workshop, input, reservation).Render(sink, stop);
  put(Backend::kManifestName, OwnText(ManifestJson(manifest)));
  return stored;
}

// Names one run of a job under one service. A child whose service died before it could ask to die
// with it has another parent, and so finds that its ticket is not valid.
std::string ChildTicket(const Job& job, pid_t parent) {
  return fmt::format("{}:{}", TicketOf(job), parent);
}

// Returns the wait status.
int RunToEnd(std::vector<std::string> words, const std::stop_token& stop) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t child = 0;
  // This is the running program, even once an upgrade has replaced its file.
  const int failure =
      posix_spawn(&child, "/proc/self/exe", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw FileError("start", "a process for a job", failure);
  {
    // It is not reaped while it may be killed, so its number cannot be another's.
    const std::stop_callback killer(stop, [child] { kill(child, SIGKILL); });
    siginfo_t ignored;
    TEMP_FAILURE_RETRY(waitid(P_PID, child, &ignored, WEXITED | WNOWAIT));
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace

Ending Failure(Workshop& workshop, const Error& error) {
  workshop.CountError(error);
  return {JobStatus::kFailed, ErrorJson(error)};
}

Ending RunJob(Workshop& workshop, const Job& job, const std::stop_token& stop) {
  try {
    const Submission input = workshop.backend.InputOf(job);
    Reservation reservation(workshop.memory, Reservation::Use::kJob);
    for (;;) {
      try {
        return {.bytes = RenderAndStore(workshop, job, input, reservation, stop)};
      } catch (const MemoryShortage& shortage) {
        if (!shortage.CanEverFit()) throw shortage.AsError();
        reservation.Await(shortage.needed, stop);
      }
    }
  } catch (const std::exception&) {
    if (stop.stop_requested()) return {JobStatus::kQueued};
    const Error error = CurrentError();
    // An outage is not the job's fault: its lease lapses, and it runs again.
    if (error.code == "store_failed") throw;
    return Failure(workshop, error);
  }
}

std::optional<Ending> RunJobInChild(Workshop& workshop, std::vector<std::string> arguments,
                                    const Job& job, const std::stop_token& stop) {
  arguments.insert(arguments.begin(), "rasterd");
  arguments.insert(arguments.end(), {"--job", ChildTicket(job, getpid())});
  const int status = RunToEnd(std::move(arguments), stop);
  if (status == 0) return std::nullopt;
  if (stop.stop_requested()) return Ending{JobStatus::kQueued};

  const std::string cause = WIFSIGNALED(status)
                                ? strsignal(WTERMSIG(status))
                                : fmt::format("exit status {}", WEXITSTATUS(status));
  Log(LogLevel::kWarning, "A job's process died", {{"job", job.id}, {"cause", cause}});
  Ending ending = {JobStatus::kQueued};
  if (job.deaths + 1 >= kMostDeaths) {
    ending = Failure(workshop, {ErrorKind::kSystem, "crashed",
                                fmt::format("The job's own process died {} times, last with: {}. "
                                            "If it was killed, it probably needs more memory.",
                                            kMostDeaths, cause)});
  }
  ending.died = true;
  return ending;
}

void ActAsChild(Workshop& workshop, const std::string& ticket) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // When memory runs out, the kernel should take this process and spare the service.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // These reach the whole group, and are the parent's to act on.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
  try {
    const std::optional<Job> job =
        workshop.backend.Records().FindJob(ticket.substr(0, ticket.find(':')));
    if (job && job->status == JobStatus::kRunning && ChildTicket(*job, getppid()) == ticket) {
      workshop.backend.Release(*job, RunJob(workshop, *job, {}));
    }
  } catch (const Error&) {
    LogCurrentError("A job will run again");
  }
}

}  // namespace rasterd
