#include "server/cli/cluster_flags.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "host/child/process.h"
#include "host/files/errors.h"

namespace rasterd {
namespace {

constexpr size_t kLongestName = 64;

std::string ReadableFile(const Arguments& arguments, std::string_view flag) {
  if (!arguments.Has(flag)) return "";
  const std::string& path = arguments.Text(flag);
  if (access(path.c_str(), R_OK) == 0) return path;
  throw FileError("read", fmt::format("{} (the --{} file)", path, flag));
}

[[noreturn]] void BecomeClusterProgram(std::vector<std::string> words) {
  words.insert(words.begin(), ProgramBesideThis("rasterd-cluster"));
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  execv(argv[0], argv.data());
  throw Error(ErrorKind::kSystem, "no_cluster_program",
              fmt::format("A cluster needs {}, which cannot be run: {}. Install it beside rasterd.",
                          words[0], std::generic_category().message(errno)));
}

}  // namespace

std::vector<Flag> ClusterFlags() {
  return {{"nats", "URL", "A cluster's queue: nats:// or tls://[USER:PASSWORD@]HOST:PORT"},
          {"s3", "URL", "A cluster's store: https://HOST/BUCKET or https://BUCKET.HOST"},
          {"cluster", "NAME", "Names its streams, and its folder in the bucket", "rasterd"},
          {"nats-creds", "FILE", "A NATS user's JWT and seed"},
          {"nats-ca", "FILE", "The certificates to trust for NATS (default: the system's)"},
          {"nats-cert", "FILE", "A client certificate for NATS"},
          {"nats-key", "FILE", "Its key (default: in the same file)"},
          {"nats-replicas", "N", "Copies of each stream, when it is created", "1"},
          {"take-over", "CODE", "Use the bucket of a NATS that is lost; the refusal gives CODE"}};
}

std::optional<ClusterOptions> JoinCluster(const Arguments& arguments, bool is_worker) {
  const auto is_given = [&](const Flag& flag) {
    return arguments.Has(flag.name) && arguments.Text(flag.name) != flag.fallback;
  };
  if (!is_worker && std::ranges::none_of(ClusterFlags(), is_given)) return std::nullopt;
  if (!arguments.Has("nats") || !arguments.Has("s3")) {
    throw UsageError("A cluster needs both --nats URL and --s3 URL.");
  }
  const std::string& name = arguments.Text("cluster");
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; };
  if (name.empty() || name.size() > kLongestName || !std::ranges::all_of(name, is_plain)) {
    throw arguments.Wrong("cluster", "up to 64 letters, digits and dashes");
  }
  setenv("RASTERD_NATS", arguments.Text("nats").c_str(), 1);
  if (arguments.Has("token")) setenv("RASTERD_TOKEN", arguments.Text("token").c_str(), 1);
  if (cluster_clients == nullptr) BecomeClusterProgram(WordsToPassOn(arguments, is_worker));
  return ClusterOptions{.name = name,
                        .nats = arguments.Text("nats"),
                        .s3 = arguments.Text("s3"),
                        .nats_credentials = ReadableFile(arguments, "nats-creds"),
                        .nats_ca = ReadableFile(arguments, "nats-ca"),
                        .nats_certificate = ReadableFile(arguments, "nats-cert"),
                        .nats_key = ReadableFile(arguments, "nats-key"),
                        .take_over = arguments.Has("take-over") ? arguments.Text("take-over") : "",
                        .replicas = arguments.Integer("nats-replicas", 1, 5),
                        .is_worker = is_worker};
}

std::vector<std::string> WordsToPassOn(const Arguments& arguments, bool is_worker) {
  std::vector<std::string> words = {is_worker ? "worker" : "serve"};
  for (const auto& [flag, values] : arguments.values) {
    for (const Arguments::Value& value : values) {
      if (flag == "token" || flag == "nats" || !value.origin.starts_with("--")) continue;
      const bool is_switch = flag == "json" || flag == "no-token";
      words.push_back(is_switch ? value.origin : fmt::format("{}={}", value.origin, value.text));
    }
  }
  return words;
}

}  // namespace rasterd
