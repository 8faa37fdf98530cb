#include "server/cli/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/base/descriptor.h"
#include "core/base/isa.h"
#include "core/base/text.h"
#include "core/output/outputs.h"
#include "host/files/errors.h"
#include "host/memory/resources.h"
#include "proto/report/manifest.h"
#include "server/system/console.h"
#include "server/system/staged_files.h"

namespace rasterd {
namespace {

constexpr int kMostThreads = 1024;

std::string Overview() {
  std::string help = fmt::format("{}\n\nUsage: rasterd COMMAND [OPTIONS]\n\nCommands:\n", kAbout);
  for (const Command& command : AllCommands()) {
    help += fmt::format("  {:10}{}\n", command.name, command.summary);
  }
  return help + "\nEvery command takes:\n" + HelpFor(CommonFlags()) +
         fmt::format("\nExit status: {} `rasterd COMMAND --help` tells more.\n", kExitStatuses);
}

std::string Version(bool as_json) {
  std::string isas;
  for (const Isa isa : SupportedIsas()) {
    isas +=
        fmt::format("{0}{1}{2}{1}", isas.empty() ? "" : ", ", as_json ? "\"" : "", IsaName(isa));
  }
  if (as_json) {
    return fmt::format("{{\"version\": \"{}\", \"image_revision\": {}, \"isas\": [{}]}}\n",
                       RASTERD_VERSION, kImageRevision, isas);
  }
  return fmt::format("rasterd {} (image revision {}; this CPU runs {})\n", RASTERD_VERSION,
                     kImageRevision, isas);
}

Isa ChosenIsa(const Arguments& arguments) {
  std::string names;
  for (const Isa isa : SupportedIsas()) {
    if (IsaName(isa) == LowerCase(arguments.Text("isa"))) return isa;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", IsaName(isa));
  }
  throw arguments.Wrong("isa", fmt::format("an instruction set that this CPU runs ({})", names));
}

// Removes the command's name, which may follow common flags. With none, gives a nameless command.
Command TakeCommand(std::vector<std::string>& words) {
  auto word = words.begin();
  while (word != words.end() && word->starts_with('-')) {
    const bool takes_value = std::ranges::any_of(CommonFlags(), [&](const Flag& flag) {
      return !flag.value.empty() && *word == fmt::format("--{}", flag.name);
    });
    word += takes_value && word + 1 != words.end() ? 2 : 1;
  }
  if (word == words.end()) return {};
  const std::string name = *word;
  words.erase(word);
  if (name == "help") {
    words.emplace_back("--help");
    return TakeCommand(words);
  }
  std::string names;
  for (Command& command : AllCommands()) {
    if (command.name == name) return std::move(command);
    names += fmt::format("{}{}", names.empty() ? "" : ", ", command.name);
  }
  throw UsageError(fmt::format("\"{}\" is not a command. Start with one of: {}.",
                               WithoutValue(std::string(name)), names));
}

ExitStatus Run(std::vector<std::string> words) {
  const Command command = TakeCommand(words);
  Arguments arguments = ParseArguments(command, std::move(words));
  if (arguments.Has("version")) {
    PrintResult(Version(arguments.Has("json")));
    return kExitDone;
  }
  if (arguments.Has("help")) {
    PrintResult(command.name.empty() ? Overview() : HelpFor(command));
    return kExitDone;
  }
  if (command.name.empty()) {
    std::ignore = WriteAll(STDERR_FILENO, AsBytes(Overview()));
    return kExitBadInput;
  }
  if (arguments.Has("isa")) UseIsa(ChosenIsa(arguments));
  arguments.threads =
      arguments.Has("threads") ? arguments.Integer("threads", 1, kMostThreads) : AvailableCpus();
  // Static, because giving it up would make oneTBB adjust its threads just before the exit.
  static const auto kAllowance = AllowThreads(arguments.threads);
  return command.run(arguments);
}

}  // namespace

std::vector<Command> AllCommands() {
  return {RenderCommand(), ThumbsCommand(), InspectCommand(), ExplainCommand(), CompareCommand(),
          CheckCommand(),  BenchCommand(),  ServeCommand(),   WorkerCommand(),  HealthCommand()};
}

ExitStatus RunCommandLine(std::vector<std::string> words) {
  HandleFatalSignals();
  const bool as_json = std::ranges::count(words, "--json") != 0;
  try {
    return Run(std::move(words));
  } catch (const std::exception&) {
    const Error error = CurrentError();
    PrintMessage("error: " + PlacedDetail(error));
    if (as_json) std::ignore = WriteAll(STDOUT_FILENO, AsBytes(ErrorJson(error) + "\n"));
    const bool not_the_input =
        error.kind == ErrorKind::kSystem || error.kind == ErrorKind::kStopped;
    return not_the_input ? kExitFailed : kExitBadInput;
  }
}

}  // namespace rasterd
