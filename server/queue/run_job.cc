#include "server/queue/run_job.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <variant>

#include "host/child/process.h"
#include "host/files/errors.h"
#include "host/files/mapped_file.h"
#include "server/render/submission_run.h"
#include "server/system/log.h"
#include "server/system/shared_bytes.h"

namespace rasterd {
namespace {

constexpr int kMostDeaths = 3;
// As where a container's limit on memory ends all its processes, so that no death is seen.
constexpr int kMostLostWorkers = 5;
const Ending kPostponed = {.status = JobStatus::kQueued, .postponed = true};

std::string TicketOf(const Job& job) { return fmt::format("{}:{}", job.id, job.lease); }

// Or the size of the job's results, if it has run: a queue that was restored from a backup has
// forgotten that, and the input went when the job ended.
std::variant<Submission, uint64_t> FetchInput(const Backend& backend, const Job& job,
                                              const std::stop_token& stop, JobClock& clock) {
  const WorkScope scope({stop});
  const JobClock::Pause pause(clock);
  try {
    return backend.InputOf(job);
  } catch (const Error& error) {
    const auto size = error.code == "input_damaged" ? backend.SizeOfResults(job) : std::nullopt;
    if (!size) throw;
    return *size;
  }
}

uint64_t RenderAndStore(ServiceState& state, const Job& job, const Submission& input,
                        Reservation& reservation, JobClock& clock) {
  uint64_t stored = 0;
  const auto put = [&](const std::string& name, const SharedBytes& bytes) {
    // The clients of the queue and the store call back from C, where nothing may throw.
    const WorkScope uncounted({CurrentLimits().stop});
    const JobClock::Pause pause(clock);
    stored += bytes.view.size();
    state.backend.CheckRoom(stored);
    state.backend.PutResult(job, name, bytes);
  };
  const auto sink = [&](const std::string& name, Bytes bytes) {
    put(name, SharedBytes::Own(std::move(bytes)));
  };
  const auto render = [&] {
    const SubmissionRun run(state, input, reservation);
    const AssetReads::Follower follower(state.asset_reads, AssetsOf(run.Scene()), clock);
    {
      const JobClock::Pause pause(clock);
      run.CheckAssets(Scrutiny::kCheap);
    }
    return run.Render(sink);
  };
  const Manifest manifest = IfUnchanged(input.scene, render);  // which lies in the stored input
  put(Backend::kManifestName, OwnText(ManifestJson(manifest)));
  return stored;
}

// Names one run of a job under one service. A child whose service died before it could ask to die
// with it has another parent, and so finds that its ticket is not valid.
std::string ChildTicket(const Job& job, pid_t parent) {
  return fmt::format("{}:{}", TicketOf(job), parent);
}

// A child's memory is a share of the service's. One that needs more ends with ENOMEM, and is run
// again with twice as much. Returns the last one's wait status. Throws MemoryShortage.
int RunWithShare(MemoryBudget& budget, std::vector<std::string> command,
                 const std::stop_token& stop, int clock_file) {
  constexpr uint64_t kProgram = uint64_t{16} << 20;
  uint64_t share = std::min(budget.Total(), std::max(budget.Total() / 8, 4 * kProgram));
  command.insert(command.end(), {"--cache-size=0", ""});
  for (;; share = std::min(2 * share, budget.Total())) {
    // A job that fitted the service must fit its only child.
    const uint64_t limit = share == budget.Total() ? share : share - kProgram;
    command.back() = fmt::format("--memory-limit={}", limit >> 20);
    int status = 0;
    Reservation reservation(budget, Reservation::Use::kJob);
    reservation.Run(stop, [&] {
      reservation.SetAside(share, share);
      status = Process(command, Process::kNowhere, clock_file, Process::Environment::kInherited,
                       STDERR_FILENO)
                   .Wait(stop);
    });
    if (!WIFEXITED(status) || WEXITSTATUS(status) != ENOMEM) return status;
    if (share == budget.Total()) throw budget.Shortage(share + 1);
  }
}

}  // namespace

Ending Failure(ServiceState& state, const Error& error) {
  state.CountError(error);
  return {.status = JobStatus::kFailed,
          .error = ErrorJson(error),
          .lacked_memory = error.code == kMemoryLimitCode};
}

Ending RunJob(ServiceState& state, const Job& job, const std::stop_token& stop, JobClock& clock) {
  try {
    const auto fetched = FetchInput(state.backend, job, stop, clock);
    if (const auto* size = std::get_if<uint64_t>(&fetched)) return {.bytes = *size};
    const auto& input = std::get<Submission>(fetched);
    Reservation reservation(state.memory, Reservation::Use::kJob);
    Ending ending;
    reservation.Run(stop,
                    [&] { ending.bytes = RenderAndStore(state, job, input, reservation, clock); });
    return ending;
  } catch (const std::exception&) {
    if (stop.stop_requested()) return {JobStatus::kQueued};
    const Error error = CurrentError();
    if (error.code != "store_failed") return Failure(state, error);
    // An outage is not the job's fault.
    LogCurrentError("A job will run again", job.id);
    return kPostponed;
  }
}

Ending RunJobInChild(ServiceState& state, std::vector<std::string> arguments, const Job& job,
                     const std::stop_token& stop, JobClock& clock) {
  if (job.lost_workers >= kMostLostWorkers) {
    return Failure(state, {ErrorKind::kSystem, "crashed",
                           fmt::format("{} workers died while they ran the job. It probably "
                                       "needs more memory than they have.",
                                       kMostLostWorkers)});
  }
  // This is the running program, even once an upgrade has replaced its file.
  arguments.insert(arguments.begin(), "/proc/self/exe");
  arguments.insert(arguments.end(), {"--job", ChildTicket(job, getpid())});
  int status = 0;
  try {
    status = RunWithShare(state.memory, std::move(arguments), stop, clock.Share());
  } catch (const MemoryShortage& shortage) {
    return Failure(state, ErrorOf(shortage));
  } catch (const Error& error) {
    if (error.kind != ErrorKind::kStopped) throw;
    return {JobStatus::kQueued};
  }
  if (status == 0) return kPostponed;
  if (stop.stop_requested()) return Ending{JobStatus::kQueued};

  const std::string cause = WIFSIGNALED(status)
                                ? strsignal(WTERMSIG(status))
                                : fmt::format("exit status {}", WEXITSTATUS(status));
  Log(LogLevel::kWarning, "A job's process died", {{"job", job.id}, {"cause", cause}});
  Ending ending = {JobStatus::kQueued};
  if (job.deaths + 1 >= kMostDeaths) {
    ending = Failure(state, {ErrorKind::kSystem, "crashed",
                             fmt::format("The job's own process died {} times, last with: {}. "
                                         "If it was killed, it probably needs more memory.",
                                         kMostDeaths, cause)});
  }
  ending.died = true;
  return ending;
}

int ActAsChild(ServiceState& state, const std::string& ticket) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // When memory runs out, the kernel should take this process and spare the service.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // These reach the whole group, and are the parent's to act on.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
  const std::string id = ticket.substr(0, ticket.find(':'));
  try {
    JobClock clock(Descriptor(dup(STDOUT_FILENO)));
    std::optional<JobClock::Pause> pause(std::in_place, clock);
    const std::optional<Job> job = state.backend.Records().FindJob(id);
    pause.reset();
    if (job && job->status == JobStatus::kRunning && ChildTicket(*job, getppid()) == ticket) {
      const Ending ending = RunJob(state, *job, {}, clock);
      if (ending.lacked_memory) return ENOMEM;
      pause.emplace(clock);
      state.backend.Records().Release(*job, ending);
    }
  } catch (const Error&) {
    LogCurrentError("A job will run again", id);
  }
  return 0;
}

}  // namespace rasterd
