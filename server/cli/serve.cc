#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "host/memory/heap_trim.h"
#include "host/memory/resources.h"
#include "proto/json/text.h"
#include "server/cli/cluster_flags.h"
#include "server/cli/commands.h"
#include "server/gpu/client.h"
#include "server/http/server.h"
#include "server/queue/run_job.h"
#include "server/routes/routes.h"
#include "server/store/digest.h"
#include "server/system/console.h"
#include "server/system/heap.h"
#include "server/system/log.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

constexpr int kMostCount = 1'000'000'000;

// The position of the flag's value among `names`.
size_t Choice(const Arguments& arguments, std::string_view flag,
              const std::vector<std::string_view>& names, std::string_view expected) {
  const auto name = std::ranges::find(names, LowerCase(arguments.Text(flag)));
  if (name == names.end()) throw arguments.Wrong(flag, expected);
  return name - names.begin();
}

LogOptions LogOptionsOf(const Arguments& arguments) {
  const size_t format =
      Choice(arguments, "log-format", {"auto", "text", "json"}, "auto, text or json");
  return {format == 0 ? isatty(STDERR_FILENO) == 0 : format == 2,
          static_cast<LogLevel>(Choice(arguments, "log-level", {"info", "warning", "error"},
                                       "info, warning or error"))};
}

StateOptions StateOptionsOf(const Arguments& arguments) {
  const uint64_t memory = AvailableMemory();
  const auto mebibytes = [&](std::string_view flag, uint64_t fallback) {
    return arguments.Has(flag) ? arguments.Mebibytes(flag) : fallback;
  };
  return {.data_folder =
              arguments.Has("data") ? arguments.Text("data") : DataFolder::Default().string(),
          .asset_roots = arguments.All("asset-root"),
          .store_limit = mebibytes("store-limit", UINT64_MAX),
          .memory_limit = mebibytes("memory-limit", memory / 8 * 5),
          .cache_size = arguments.Has("cache-size")
                            ? static_cast<uint64_t>(arguments.Integer("cache-size", 0, 1 << 24))
                                  << 20
                            : std::min(memory / 8, uint64_t{1} << 30)};
}

// Generates a token if one is needed and none is given.
AccessRules AccessRulesOf(const Arguments& arguments, const std::string& host) {
  AccessRules rules = {.on_loopback = IsLoopbackAddress(host)};
  for (const std::string& list : arguments.All("allow-host")) {
    for (std::string_view rest = list; !rest.empty();) {
      rules.allowed_hosts.push_back(LowerCase(TrimSpaces(TakeUntil(rest, ","))));
    }
  }
  if (arguments.Has("token")) {
    if (arguments.Has("no-token")) throw UsageError("Give a token or --no-token, not both.");
    // A secret that was read from a file often ends in a line break.
    rules.token = Trim(arguments.Text("token"));
    if (rules.token.empty() || Printable(rules.token) != rules.token) {
      throw UsageError("The token is empty, or holds a control character. Give another.");
    }
  } else if (!rules.on_loopback && !arguments.Has("no-token")) {
    rules.token = RandomId();
  }
  return rules;
}

bool HasGpu(const Arguments& arguments) {
  const size_t choice = Choice(arguments, "gpu", {"auto", "yes", "no"}, "auto, yes or no");
  if (choice == 2) return false;
  // rasterd-gpu reads it whenever it starts, so a GPU that is lost later is not replaced either.
  setenv("RASTERD_GPU", arguments.Text("gpu").c_str(), 1);
  try {
    Log(LogLevel::kInfo,
        fmt::format("Comparing with {}", GpuWorker()->Open()->Limits().renderer.data()));
    return true;
  } catch (const Error&) {
    if (choice == 1) throw;
    return false;
  }
}

ServerOptions ServerOptionsOf(const Arguments& arguments, bool is_worker) {
  ServerOptions options = {.routes = AllRoutes()};
  options.host = arguments.Text("host") == "localhost" ? "127.0.0.1" : arguments.Text("host");
  in6_addr address = {};
  if (inet_pton(AF_INET, options.host.c_str(), &address) != 1 &&
      inet_pton(AF_INET6, options.host.c_str(), &address) != 1) {
    throw arguments.Wrong("host", "an IP address, such as the loopback 127.0.0.1, or 0.0.0.0");
  }
  options.port = arguments.Integer("port", 0, 65535);
  options.access = AccessRulesOf(arguments, options.host);
  options.state = StateOptionsOf(arguments);
  options.state.cluster = JoinCluster(arguments, is_worker);
  options.runners = {.threads = arguments.threads,
                     .job_timeout = Seconds(arguments.Seconds("job-timeout")),
                     .child_arguments = WordsToPassOn(arguments, is_worker)};
  options.grace = Seconds(arguments.Seconds("grace"));
  if (is_worker) {
    options.runners.kind = ProcessKind::kWorker;
    // It answers only probes.
    options.connection_limit = 64;
    options.timeout = options.idle_timeout = Seconds(60);
    return options;
  }
  if (options.state.cluster) options.runners.kind = ProcessKind::kFrontEnd;
  options.runners.retention = Seconds(arguments.Seconds("retention"));
  // More than the threads, so that a small render need not wait for large ones to end.
  options.renders = arguments.Has("renders") ? arguments.Integer("renders", 1, 4096)
                                             : std::max(4, 2 * arguments.threads);
  options.queue_limit = arguments.Integer("queue-limit", 0, kMostCount);
  options.batch_limit = arguments.Integer("batch-limit", 1, kMostCount);
  options.connection_limit = arguments.Integer("connection-limit", 1, kMostCount);
  options.body_limit = arguments.Mebibytes("body-limit");
  options.bodies_limit = std::max(4 * options.body_limit, uint64_t{1} << 30);
  options.timeout = Seconds(arguments.Seconds("timeout"));
  options.idle_timeout = Seconds(arguments.Seconds("idle-timeout"));
  return options;
}

ExitStatus Run(const Arguments& arguments, bool is_worker) {
  ServerOptions options = ServerOptionsOf(arguments, is_worker);
  LogOptions log = LogOptionsOf(arguments);
  log.secret = options.access.token;
  SetUpLog(log);
  TuneHeapForService(options.state.memory_limit);
  // A stray RASTERD_JOB must not turn a service into a child.
  if (arguments.Has("job") && arguments.values.at("job").back().origin == "--job") {
    ServiceState state(options.state, Role::kChild);
    int status = 0;
    RunWithThreads(arguments.threads, [&] { status = ActAsChild(state, arguments.Text("job")); });
    if (status != 0) std::_Exit(status);
    return kExitDone;
  }

  if (options.state.cluster && is_worker) {
    const bool has_gpu = options.state.cluster->has_gpu = HasGpu(arguments);
    Log(LogLevel::kInfo, has_gpu ? "Taking all jobs" : "Taking the jobs that need no GPU");
  }
  const std::jthread trimmer = TrimHeapWhenIdle();
  const std::string new_token = arguments.Has("token") ? "" : options.access.token;
  Serve(options, [&](const std::string& url, int port) {
    Json json = {{"url", url}, {"port", port}};
    std::string text = fmt::format("Listening on {}\n", url);
    if (!new_token.empty()) {
      json["token"] = new_token;
      text += fmt::format("Token: {}\n", new_token);
    }
    PrintResult(arguments.Has("json") ? JsonText(json) + "\n" : text);
    Log(LogLevel::kInfo, "Started", {{"url", url}, {"data", options.state.data_folder}});
  });
  return kExitDone;
}

std::vector<Flag> ServeFlags() {
  std::vector<Flag> flags = {
      {"host", "ADDRESS", "The address to listen on; all but loopback need a token", "127.0.0.1"},
      {"port", "N", "The port; 0 picks a free one", "8080"},
      {"data", "FOLDER", "Where assets and jobs are kept (default: ~/.local/share/rasterd)"},
      {"token", "TEXT", "The bearer token (default: none on loopback, else a new one)"},
      {"no-token", "", "Let anyone who can reach the address use the service"},
      {"allow-host", "NAMES", "Further Host names to accept on loopback, as from a proxy"},
      {"asset-root", "FOLDER", "A tree whose files scenes and models may name; repeatable"},
      {"renders", "N", "Renders at a time (default: twice the threads, at least 4)"},
      {"queue-limit", "N", "Requests that may wait for their turn; likewise jobs", "1024"},
      {"batch-limit", "N", "Jobs of batches that may wait", "1000000"},
      {"connection-limit", "N", "Open connections", "4096"},
      {"body-limit", "MIB", "The largest request body", "2048"},
      {"memory-limit", "MIB", "For all renders together (default: 5/8 of the memory)"},
      {"cache-size", "MIB", "For models and results (default: 1/8 of it, at most 1024)"},
      {"store-limit", "MIB", "For assets and jobs (default: until the disk is full)"},
      {"timeout", "SECONDS", "The longest a render may wait and run", "300"},
      {"job-timeout", "SECONDS", "The longest a job may run", "3600"},
      {"idle-timeout", "SECONDS", "The longest a client may stay silent", "60"},
      {"retention", "SECONDS", "How long a job or batch is kept once it has ended", "86400"},
      // Shorter than the ten seconds after which container runtimes kill a process.
      {"grace", "SECONDS", "How long work may go on after SIGTERM", "7"},
      {"log-format", "NAME", "text, json, or auto: text on a terminal", "auto", 0,
       "auto text json"},
      {"log-level", "NAME", "info, warning or error", "info", 0, "info warning error"},
      {"job", "TICKET", "Run one job and exit; the service does this itself after a crash"}};
  std::ranges::copy(ClusterFlags(), std::back_inserter(flags));
  return flags;
}

std::vector<Flag> WorkerFlags() {
  std::vector<Flag> flags = ClusterFlags();
  flags.push_back({"gpu", "WHETHER",
                   "Take GPU jobs: yes (on a real GPU), no, or auto (if EGL works)", "auto", 0,
                   "auto yes no"});
  flags.push_back({"port", "N", "For /healthz, /readyz and /metrics; 0 picks a free one", "0"});
  flags.push_back({"data", "FOLDER", "For large downloads (default: ~/.local/share/rasterd)"});
  const std::vector<Flag> shared = ServeFlags();
  for (const std::string_view name :
       {"host", "token", "no-token", "asset-root", "memory-limit", "cache-size", "job-timeout",
        "grace", "log-format", "log-level", "job"}) {
    flags.push_back(*std::ranges::find(shared, name, &Flag::name));
  }
  return flags;
}

}  // namespace

Command ServeCommand() {
  return {"serve",
          {},
          "Render over HTTP",
          "Each option with a value has a variable: RASTERD_QUEUE_LIMIT stands for --queue-limit.\n"
          "The address goes to standard output, and the log to standard error.\n\n"
          "Example:\n"
          "  rasterd serve &\n"
          "  curl --data-binary @bunny.obj 'localhost:8080/v1/render?size=256' -o bunny.png\n",
          ServeFlags(),
          [](const Arguments& arguments) { return Run(arguments, false); },
          /*is_service=*/true};
}

Command WorkerCommand() {
  return {
      "worker",
      {},
      "Render a cluster's jobs",
      "It runs one job for each thread. Each option with a value has a variable: RASTERD_NATS\n"
      "stands for --nats. S3's credentials come from AWS_ACCESS_KEY_ID and "
      "AWS_SECRET_ACCESS_KEY,\nor from a web identity, AWS_PROFILE or a container's endpoint.\n\n"
      "Example:\n"
      "  rasterd worker --nats nats://localhost:4222 --s3 http://localhost:8333/renders\n",
      WorkerFlags(),
      [](const Arguments& arguments) { return Run(arguments, true); },
      /*is_service=*/true};
}

}  // namespace rasterd
