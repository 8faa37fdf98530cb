#include <fmt/core.h>

#include "manual.h"
#include "server/cli/commands.h"

namespace rasterd {
namespace {

// Picks among a shell's three ways to complete the value of a flag, by the value's name.
std::string_view ForValue(std::string_view name, std::string_view folders, std::string_view files,
                          std::string_view nothing) {
  if (name == "FOLDER") return folders;
  return name == "FILE" || name == "PATH" ? files : nothing;
}

// In single quotes, as zsh and fish read them, with a backslash before each of `special`.
std::string Quote(std::string_view text, std::string_view special = "") {
  std::string quoted = "'";
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) quoted += '\\';
    quoted += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return quoted + "'";
}

std::vector<std::string> Spellings(const Flag& flag) {
  std::vector<std::string> spellings = {fmt::format("--{}", flag.name)};
  if (flag.letter != 0) spellings.push_back(fmt::format("-{}", flag.letter));
  return spellings;
}

std::string BashCase(const Command& command) {
  std::string flags;
  std::string values;
  for (const Flag& flag : FlagsOf(command)) {
    flags += fmt::format(" --{}", flag.name);
    if (flag.value.empty()) continue;
    for (const std::string& spelling : Spellings(flag)) {
      values += fmt::format("        {}) paths={} ;;\n", spelling,
                            ForValue(flag.value, "dirnames", "default", ""));
    }
  }
  return fmt::format(
      "    {})\n      flags='{}' paths={}\n      case $3 in\n{}      esac\n      ;;\n",
      command.name, flags, command.operands.empty() ? "" : "default", values);
}

std::string ZshCase(const Command& command) {
  std::string words;
  for (const Flag& flag : FlagsOf(command)) {
    const std::string value =
        flag.value.empty()
            ? ""
            : fmt::format(":{}:{}", flag.value, ForValue(flag.value, "_files -/", "_files", " "));
    for (const std::string& spelling : Spellings(flag)) {
      words += fmt::format(" \\\n    '*{}['{}']{}'", spelling, Quote(flag.help, "[]"), value);
    }
  }
  for (const std::string_view operand : command.operands) {
    words += fmt::format(" ':{}:{}'", operand, operand == "FOLDER" ? "_files -/" : "_files");
  }
  return fmt::format("  {}) _arguments{} ;;\n", command.name, words);
}

}  // namespace

std::string BashCompletion() {
  std::string names;
  std::string cases;
  for (const Command& command : AllCommands()) {
    names += fmt::format(" {}", command.name);
    cases += BashCase(command);
  }
  return fmt::format(R"(_rasterd() {{
  local flags='--help --version' paths=
  case ${{COMP_WORDS[1]}} in
{}  esac
  if [[ $2 == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$2")
  elif ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '{}' -- "$2")
  elif [[ $paths ]]; then
    compopt -o "$paths"
  fi
}}
complete -F _rasterd rasterd
)",
                     cases, names);
}

std::string ZshCompletion() {
  std::string names;
  std::string cases;
  for (const Command& command : AllCommands()) {
    names += fmt::format("    {}:{}\n", command.name, Quote(command.summary));
    cases += ZshCase(command);
  }
  return fmt::format(R"(#compdef rasterd
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string FishCompletion() {
  std::string script;
  for (const Command& command : AllCommands()) {
    script += fmt::format("complete -c rasterd -n __fish_use_subcommand -f -a {} -d {}\n",
                          command.name, Quote(command.summary));
    for (const Flag& flag : FlagsOf(command)) {
      script += fmt::format(
          "complete -c rasterd -n '__fish_seen_subcommand_from {}' -l {}{}{} -d {}\n", command.name,
          flag.name, flag.letter != 0 ? fmt::format(" -s {}", flag.letter) : "",
          flag.value.empty()
              ? ""
              : ForValue(flag.value, " -x -a '(__fish_complete_directories)'", " -r", " -x"),
          Quote(flag.help));
    }
  }
  return script;
}

}  // namespace rasterd
