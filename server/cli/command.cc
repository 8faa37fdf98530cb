#include "server/cli/command.h"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>

#include "server/system/text.h"

namespace rasterd {
namespace {

// What getopt_long returns for a flag with no letter is this plus the flag's index.
constexpr int kFirstLongCode = 256;

void ReadWords(const Command& command, const std::vector<Flag>& flags,
               std::vector<std::string> words, Arguments& arguments) {
  // Operands come in their turn, and a missing value is told apart from an unknown flag.
  std::string letters = "-:";
  std::vector<option> options;
  for (const Flag& flag : flags) {
    const bool is_switch = flag.value.empty();
    const int code =
        flag.letter != 0 ? flag.letter : kFirstLongCode + static_cast<int>(options.size());
    options.push_back({flag.name, is_switch ? no_argument : required_argument, nullptr, code});
    if (flag.letter != 0) letters += fmt::format("{}{}", flag.letter, is_switch ? "" : ":");
  }
  options.push_back({});

  words.emplace(words.begin(), command.name);
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  optind = 0;
  for (;;) {
    const size_t position = std::max(optind, 1);
    // getopt_long would take a negative number for flags.
    if (optind > 0 && position < argv.size() && ParseNumber(words[position], -HUGE_VAL, 0.0)) {
      arguments.operands.push_back(words[optind++]);
      continue;
    }
    const int code = getopt_long(static_cast<int>(argv.size()), argv.data(), letters.c_str(),
                                 options.data(), nullptr);
    if (code == -1) break;
    if (code == 1) {
      arguments.operands.emplace_back(optarg);
    } else if (code == ':' || code == '?') {
      throw UsageError(fmt::format("{} {}. See `rasterd {} --help`.", WithoutValue(words[position]),
                                   code == ':' ? "needs a value" : "is not an option here",
                                   command.name));
    } else {
      const char* name = std::ranges::find(options, code, &option::val)->name;
      arguments.values[name].push_back(
          {optarg != nullptr ? optarg : "", fmt::format("--{}", name)});
    }
  }
  arguments.operands.insert(arguments.operands.end(), words.begin() + optind, words.end());
}

}  // namespace

std::vector<std::string> Arguments::All(std::string_view flag) const {
  std::vector<std::string> texts;
  if (!Has(flag)) return texts;
  for (const Value& value : values.find(flag)->second) texts.push_back(value.text);
  return texts;
}

const std::string& Arguments::Text(std::string_view flag) const {
  return values.at(std::string(flag)).back().text;
}

int Arguments::Integer(std::string_view flag, int least, int most) const {
  if (const auto number = ParseNumber(Text(flag), least, most)) return *number;
  throw Wrong(flag, fmt::format("a whole number from {} to {}", least, most));
}

double Arguments::Seconds(std::string_view flag) const {
  if (const auto seconds = ParseNumber(Text(flag), 1e-3, 1e9)) return *seconds;
  throw Wrong(flag, "a number of seconds from 0.001 to 1000000000");
}

uint64_t Arguments::Mebibytes(std::string_view flag) const {
  return static_cast<uint64_t>(Integer(flag, 1, 1 << 24)) << 20;
}

Error Arguments::Wrong(std::string_view flag, std::string_view expected) const {
  const Value& value = values.at(std::string(flag)).back();
  return UsageError(fmt::format("{} takes {}, not \"{}\".", value.origin, expected, value.text));
}

std::string WithoutValue(const std::string& word) { return word.substr(0, word.find('=')); }

Error UsageError(const std::string& detail) { return {ErrorKind::kUnreadable, "usage", detail}; }

const std::vector<Flag>& CommonFlags() {
  static const std::vector<Flag> kFlags = {
      {"threads", "N", "Threads to use (default: the CPUs that the process may use)"},
      {"isa", "NAME", "baseline, sse4, avx2, avx512 or neon (default: the best here)", "", 0,
       "baseline sse4 avx2 avx512 neon"},
      {"json", "", "Print the result, or the error, as one JSON object"},
      {"help", "", "Print this help", "", 'h'},
      {"version", "", "Print the version"},
  };
  return kFlags;
}

std::vector<Flag> FlagsOf(const Command& command) {
  std::vector<Flag> flags = command.flags;
  flags.insert(flags.end(), CommonFlags().begin(), CommonFlags().end());
  return flags;
}

std::string VariableOf(const Flag& flag) {
  std::string name = fmt::format("RASTERD_{}", flag.name);
  for (char& c : name) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

std::string UsageOf(const Command& command) {
  std::string usage = fmt::format("rasterd {}", command.name);
  for (const std::string_view operand : command.operands) usage += fmt::format(" {}", operand);
  return usage + " [OPTIONS]";
}

std::string DescriptionOf(const Flag& flag) {
  if (flag.fallback.empty()) return std::string(flag.help);
  return fmt::format("{} (default: {})", flag.help, flag.fallback);
}

Arguments ParseArguments(const Command& command, std::vector<std::string> words) {
  const std::vector<Flag> flags = FlagsOf(command);
  Arguments arguments;
  ReadWords(command, flags, std::move(words), arguments);

  for (const Flag& flag : flags) {
    if (arguments.Has(flag.name)) continue;
    const std::string variable = VariableOf(flag);
    const char* text =
        command.is_service && !flag.value.empty() ? std::getenv(variable.c_str()) : nullptr;
    // Kubernetes sets RASTERD_PORT=tcp://... in every pod that sees a Service named rasterd.
    if (text != nullptr && *text != '\0' && !std::string_view(text).starts_with("tcp://")) {
      arguments.values[flag.name] = {{text, variable}};
    } else if (!flag.fallback.empty()) {
      arguments.values[flag.name] = {{std::string(flag.fallback), "the default"}};
    }
  }

  const size_t given = arguments.operands.size();
  const size_t wanted = command.operands.size();
  if (given == wanted || arguments.Has("help") || arguments.Has("version")) return arguments;
  std::string problem =
      given < wanted ? fmt::format("{} is missing", command.operands[given])
      : command.is_service
          ? "It takes only options"  // the stray word may be a secret
          : fmt::format("\"{}\" is one argument too many", arguments.operands[wanted]);
  if (given == wanted + 1 && !arguments.Has("output") &&
      std::ranges::count(flags, 'o', &Flag::letter) != 0) {
    problem += ". To write there, put -o before it";
  }
  throw UsageError(fmt::format("{}. Usage: {}", problem, UsageOf(command)));
}

std::string HelpFor(const std::vector<Flag>& flags) {
  std::string help;
  for (const Flag& flag : flags) {
    const std::string letter = flag.letter != 0 ? fmt::format("-{},", flag.letter) : "";
    help += fmt::format("  {:3} {:24}{}\n", letter, fmt::format("--{} {}", flag.name, flag.value),
                        DescriptionOf(flag));
  }
  return help;
}

std::string HelpFor(const Command& command) {
  return fmt::format("{}.\n\nUsage: {}\n\nOptions:\n{}{}\n{}", command.summary, UsageOf(command),
                     HelpFor(command.flags), HelpFor(CommonFlags()), command.details);
}

}  // namespace rasterd
