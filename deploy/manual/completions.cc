#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "manual.h"
#include "scene_keys.h"
#include "server/cli/commands.h"

namespace rasterd {
namespace {

// How one shell completes each kind of value. {} stands for words with spaces between them.
struct Ways {
  std::string_view folders, files, one_of, list_of, setting, nothing;
};

// Each key as KEY=, and as KEY=VALUE for each value that has a name.
std::vector<std::string> Settings() {
  std::vector<std::string> settings;
  for (const SceneKey& key : SceneKeys()) {
    settings.push_back(key.path + "=");
    for (const std::string& name : key.names) settings.push_back(key.path + "=" + name);
  }
  return settings;
}

std::string ForValue(const Flag& flag, const Ways& ways) {
  const auto offer = [](std::string_view way, const auto& words) {
    return fmt::format(fmt::runtime(way), fmt::join(words, " "));
  };
  const std::string_view name = flag.name;
  if (name == "set") return offer(ways.setting, Settings());
  if (name == "outputs") {
    return offer(ways.list_of, std::ranges::find(SceneKeys(), name, &SceneKey::path)->names);
  }
  if (!flag.choices.empty()) return offer(ways.one_of, std::array{flag.choices});
  if (flag.value == "FOLDER") return std::string(ways.folders);
  return std::string(flag.value == "FILE" || flag.value == "PATH" ? ways.files : ways.nothing);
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
  constexpr Ways kWays = {.folders = "paths=dirnames",
                          .files = "paths=default",
                          .one_of = "words='{}'",
                          .list_of = "words='{}' earlier=${{word%\"${{word##*,}}\"}}",
                          .setting = "words='{}'",
                          .nothing = "paths="};
  std::string flags;
  std::string values;
  for (const Flag& flag : FlagsOf(command)) {
    flags += fmt::format(" --{}", flag.name);
    if (flag.value.empty()) continue;
    values += fmt::format("        {}) {} ;;\n", fmt::join(Spellings(flag), " | "),
                          ForValue(flag, kWays));
  }
  return fmt::format(
      "    {})\n      flags='{}' paths={}\n      case $flag in\n{}      esac\n      ;;\n",
      command.name, flags, command.operands.empty() ? "" : "default", values);
}

std::string ZshCase(const Command& command) {
  constexpr Ways kWays = {.folders = "_files -/",
                          .files = "_files",
                          .one_of = "({})",
                          .list_of = "_sequence compadd - {}",
                          .setting = "{{compadd -S \"\" - {}}}",
                          .nothing = " "};
  std::string words;
  for (const Flag& flag : FlagsOf(command)) {
    const std::string value =
        flag.value.empty() ? "" : fmt::format(":{}:{}", flag.value, ForValue(flag, kWays));
    for (const std::string& spelling : Spellings(flag)) {
      const bool may_join = !value.empty() && spelling.starts_with("--");
      words += fmt::format(" \\\n    '*{}{}['{}']{}'", spelling, may_join ? "=" : "",
                           Quote(flag.help, "[]"), value);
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
  local flags='--help --version' paths= words= earlier= unwanted=
  # COMP_WORDS is also split at each =, and $2 is only what follows the last.
  local line=${{COMP_LINE:0:COMP_POINT}} before
  local word=${{line##* }}
  read -ra before <<<"${{line%"$word"}}"
  local flag=${{before[-1]}}
  if [[ $word == --*=* ]]; then flag=${{word%%=*}} word=${{word#*=}}; fi
  case ${{COMP_WORDS[1]}} in
{}  esac
  if [[ $word == -* ]]; then
    words=$flags
  elif ((COMP_CWORD == 1)); then
    words='{}'
  elif [[ $flag == --set && $word != *=* ]]; then
    unwanted='*=?*'
    compopt -o nospace
  elif [[ $flag == --set ]]; then
    unwanted='*='
  elif [[ ! $words && $paths ]]; then
    compopt -o "$paths"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -X "$unwanted" -P "$earlier" -- "${{word#"$earlier"}}")
  COMPREPLY=("${{COMPREPLY[@]#"${{word%"$2"}}"}}")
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
  constexpr Ways kWays = {.folders = " -x -a '(__fish_complete_directories)'",
                          .files = " -r",
                          .one_of = " -x -a '{}'",
                          .list_of = " -x -a '(__fish_append , {})'",
                          .setting = " -x -a '{}'",
                          .nothing = " -x"};
  std::string script;
  for (const Command& command : AllCommands()) {
    script += fmt::format("complete -c rasterd -n __fish_use_subcommand -f -a {} -d {}\n",
                          command.name, Quote(command.summary));
    for (const Flag& flag : FlagsOf(command)) {
      script += fmt::format(
          "complete -c rasterd -n '__fish_seen_subcommand_from {}' -l {}{}{} -d {}\n", command.name,
          flag.name, flag.letter != 0 ? fmt::format(" -s {}", flag.letter) : "",
          flag.value.empty() ? "" : ForValue(flag, kWays), Quote(flag.help));
    }
  }
  return script;
}

}  // namespace rasterd
