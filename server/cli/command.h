#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"

namespace rasterd {

enum ExitStatus { kExitDone = 0, kExitPartlyFailed = 1, kExitBadInput = 2, kExitFailed = 3 };

struct Flag {
  const char* name;        // without the dashes
  std::string_view value;  // how the help names its value; empty for a switch
  std::string_view help;
  std::string_view fallback;  // the value when it is not given, if there is one
  char letter = 0;
  std::string_view choices;  // for shells to offer, with spaces between them
};

// A command's arguments, as parsed. Functions that take a flag's name throw a usage Error if its
// value is not what they read. Of several values, the last counts.
class Arguments {
 public:
  struct Value {
    std::string text;
    std::string origin;  // "--port" or "RASTERD_PORT"
  };

  [[nodiscard]] bool Has(std::string_view flag) const { return values.contains(flag); }
  [[nodiscard]] std::vector<std::string> All(std::string_view flag) const;
  // The flag must have been given, or have a fallback.
  [[nodiscard]] const std::string& Text(std::string_view flag) const;
  [[nodiscard]] int Integer(std::string_view flag, int least, int most) const;
  [[nodiscard]] double Seconds(std::string_view flag) const;
  [[nodiscard]] uint64_t Mebibytes(std::string_view flag) const;  // gives bytes

  // Says that the flag's value is wrong, and what it should be.
  [[nodiscard]] Error Wrong(std::string_view flag, std::string_view expected) const;

  std::vector<std::string> operands;  // as many as the command names
  std::map<std::string, std::vector<Value>, std::less<>> values;
  int threads = 1;
};

struct Command {
  std::string_view name;
  std::vector<std::string_view> operands;
  std::string_view summary;  // one line
  std::string_view details;  // whole lines for its own help, with examples
  std::vector<Flag> flags;
  ExitStatus (*run)(const Arguments& arguments);
  bool is_service = false;  // then RASTERD_NAME stands in for a missing --name
};

// "--name" of "--name=value", for a message: the value may be a secret.
std::string WithoutValue(const std::string& word);

Error UsageError(const std::string& detail);

// Parses the words other than the command's name. With --help, operands are not checked.
Arguments ParseArguments(const Command& command, std::vector<std::string> words);

// The flags that every command takes.
const std::vector<Flag>& CommonFlags();
// The command's own flags, and then those.
std::vector<Flag> FlagsOf(const Command& command);

std::string VariableOf(const Flag& flag);
std::string UsageOf(const Command& command);
std::string DescriptionOf(const Flag& flag);  // with its default
std::string HelpFor(const Command& command);
std::string HelpFor(const std::vector<Flag>& flags);

}  // namespace rasterd
