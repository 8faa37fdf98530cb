#include <fmt/format.h>

#include "manual.h"
#include "scene_keys.h"
#include "server/cli/commands.h"
#include "server/system/text.h"

namespace rasterd {
namespace {

// One line of text. Dashes and quotes stay as they are typed, so that examples can be pasted.
std::string Roff(std::string_view line) {
  std::string text = line.starts_with('.') ? "\\&" : "";
  for (const char c : line) {
    switch (c) {
      case '\\':
        text += "\\e";
        break;
      case '-':
        text += "\\-";
        break;
      case '\'':
        text += "\\(aq";
        break;
      case '`':
        text += "\\(ga";
        break;
      case '~':
        text += "\\(ti";
        break;
      default:
        text += c;
    }
  }
  return text;
}

// Indented lines are examples, which keep their form.
std::string Paragraphs(std::string_view text) {
  std::string page;
  while (!text.empty()) {
    const std::string_view line = TakeUntil(text, "\n");
    page += line.empty()            ? ".PP\n"
            : line.starts_with(' ') ? fmt::format(".EX\n{}\n.EE\n", Roff(line))
                                    : Roff(line) + "\n";
  }
  return page;
}

std::string Options(const std::vector<Flag>& flags, bool have_variables) {
  std::string page;
  for (const Flag& flag : flags) {
    page += ".TP\n";
    if (flag.letter != 0) page += fmt::format("\\fB\\-{}\\fR, ", flag.letter);
    page += fmt::format("\\fB\\-\\-{}\\fR", Roff(flag.name));
    if (!flag.value.empty()) page += fmt::format(" \\fI{}\\fR", Roff(flag.value));
    page += fmt::format("\n{}.\n", Roff(DescriptionOf(flag)));
    // serve ignores RASTERD_JOB.
    if (have_variables && !flag.value.empty() && VariableOf(flag) != "RASTERD_JOB") {
      page += fmt::format("Variable: \\fB{}\\fR.\n", VariableOf(flag));
    }
  }
  return page;
}

std::string Scenes() {
  std::string page = Paragraphs(R"(A scene is a JSON file:

  {"size": 256, "objects": [{"model": "chair.glb"}], "camera": {"azimuth": 90}}

Its keys follow, as --set and a request's query name them. 0 stands for any position in a list.
The service gives their JSON Schema, with types and limits, at /v1/schema.)");
  for (const SceneKey& key : SceneKeys()) {
    page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", Roff(key.path), Roff(key.description));
    if (key.names.empty()) continue;
    page += Roff(fmt::format("Names: {}.", fmt::join(key.names, ", "))) + "\n";
  }
  return page;
}

constexpr std::string_view kPlaygroundAndFiles = R"(.SH PLAYGROUND
While \fBrasterd serve\fR runs, http://localhost:8080/ is a page on which to drop a model, edit its
scene, and look at each stage of the pipeline. /openapi.json describes the service's routes.
.SH FILES
.TP
.I /etc/default/rasterd
Variables for the systemd unit, such as RASTERD_PORT=9000, one on each line. Start the unit with
\fBsystemctl enable \-\-now rasterd\fR.
.TP
.I /var/lib/rasterd
The unit's assets and jobs.
.TP
.I \(ti/.local/share/rasterd
Those of a service that you start yourself. It follows XDG_DATA_HOME.
)";

}  // namespace

std::string ManPage() {
  std::string page = fmt::format(R"(.TH RASTERD 1 "" "rasterd {}" "User Commands"
.nr HY 0
.nh
.ad l
.SH NAME
rasterd \- render 3D models and JSON scenes to images
.SH SYNOPSIS
)",
                                 RASTERD_VERSION);
  for (const Command& command : AllCommands()) page += Roff(UsageOf(command)) + "\n.br\n";
  page += ".SH DESCRIPTION\n" + Paragraphs(kAbout);
  page += ".SH OPTIONS\nEvery command takes these.\n" + Options(CommonFlags(), false);
  page += ".SH COMMANDS\n";
  for (const Command& command : AllCommands()) {
    page += fmt::format(".SS {}\n{}.\n{}.PP\n{}", Roff(UsageOf(command)), Roff(command.summary),
                        Options(command.flags, command.is_service), Paragraphs(command.details));
  }
  page += ".SH SCENES\n" + Scenes();
  page += kPlaygroundAndFiles;
  return page + ".SH EXIT STATUS\n" + Paragraphs(kExitStatuses);
}

}  // namespace rasterd
