#include "server/routes/playground_route.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "server/http/problem.h"
#include "server/routes/program_facts.h"

namespace rasterd {
namespace {

struct PageFile {
  std::string_view name;
  std::string_view media_type;
  std::string_view text;
};

constexpr std::array kFiles = {
#include "embedded/playground.inc"
};

// The page runs its own files alone, talks to this service alone, and parses no string as HTML.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

PageFile FileAt(const HttpRequest& request) {
  const std::string name = request.parameters.empty() ? "index.html" : request.parameters[0];
  if (name == "program.js") {
    static const std::string kModule = ProgramFactsModule();
    return {"program.js", "text/javascript; charset=utf-8", kModule};
  }
  const auto* file = std::ranges::find(kFiles, name, &PageFile::name);
  if (file == kFiles.end()) {
    throw Refuse(Refusal::kNotFound,
                 fmt::format("There is nothing at {}. The playground is at /.", request.path));
  }
  return *file;
}

}  // namespace

HttpResponse HandlePlayground(const HttpRequest& request) {
  const PageFile file = FileAt(request);
  // Files of two releases must never meet in a browser's cache.
  return {200,
          std::string(file.media_type),
          {AsBytes(file.text)},
          {{"Content-Security-Policy", kPolicy}, {"Cache-Control", "no-cache"}}};
}

}  // namespace rasterd
