#include "server/routes/bodies.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/import/import.h"
#include "server/http/multipart.h"
#include "server/http/problem.h"

namespace rasterd {
namespace {

using Files = std::map<std::string, SharedBytes>;

// What a file that is the whole body is called, in messages and in `objects.0.model`.
constexpr const char* kBodyName = "upload";

template <class Predicate>
std::vector<std::string> Select(const Files& files, const Predicate& matches) {
  std::vector<std::string> names;
  for (const auto& [name, bytes] : files) {
    if (matches(name, bytes.view)) names.push_back(name);
  }
  return names;
}

// For a form with no part called "scene".
void ImplyScene(Submission& submission) {
  const Files& files = submission.files;
  const auto scenes = Select(files, [](const std::string& name, ByteView bytes) {
    return LowerCase(name).ends_with(".json") && IsScene(bytes);
  });
  if (scenes.size() == 1) {
    submission.scene = files.at(scenes[0]);
    return;
  }
  auto models =
      Select(files, [](const std::string& name, ByteView /*bytes*/) { return FormatOfName(name); });
  if (models.empty()) {
    models = Select(files, [&](const std::string& /*name*/, ByteView bytes) {
      return files.size() == 1 || FormatOfContent(bytes) != nullptr;
    });
  }
  if (models.empty()) {
    throw Error(ErrorKind::kInvalid, "no_model",
                "The form holds neither a model nor a part called \"scene\". Add one.");
  }
  if (models.size() > 1) {
    throw Error(ErrorKind::kInvalid, "several_models",
                fmt::format("The form holds {} models, such as {} and {}. Add a part called "
                            "\"scene\" that says which to draw.",
                            models.size(), models[0], models[1]));
  }
  submission.model = models[0];
}

void AddFile(const FormPart& part, Files& files) {
  if (!part.file_name || part.file_name->empty()) {
    if (part.content.view.empty()) return;  // a browser's field in which no file was chosen
    throw BadRequest(
        fmt::format("The form part \"{}\" has no file name. Give a file one, as curl's -F "
                    "file=@part.stl does, and put settings in the query.",
                    part.name));
  }
  const auto [file, added] = files.try_emplace(NormalPath(*part.file_name), part.content);
  if (added || std::ranges::equal(file->second.view, part.content.view)) return;
  throw BadRequest(fmt::format(
      "Two different files are both called \"{0}\". Keep their folders: ;filename=wood/{0}",
      *part.file_name));
}

// Nothing if the body is no form.
std::optional<std::vector<FormPart>> PartsOf(const HttpRequest& request) {
  if (request.body.view.empty()) {
    throw BadRequest("The request has no body. Send a scene, a model or a multipart form.");
  }
  HeaderValue type(request.Header("content-type"));
  if (type.token != "multipart/form-data") return std::nullopt;
  return ParseMultipart(request.body, type.parameters["boundary"]);
}

}  // namespace

Submission ReadSubmission(const HttpRequest& request, const NamedTexts& settings) {
  Submission submission;
  for (const auto& [key, value] : settings) submission.settings.push_back({key, value});
  const ByteView body = request.body.view;
  if (const auto parts = PartsOf(request)) {
    bool has_scene = false;
    for (const FormPart& part : *parts) {
      if (part.name != "scene") {
        AddFile(part, submission.files);
      } else if (std::exchange(has_scene, true)) {
        throw BadRequest("The form has two parts called \"scene\". Send one.");
      } else {
        submission.scene = part.content;
      }
    }
    if (!has_scene) ImplyScene(submission);
  } else if (IsScene(body) ||
             (HeaderValue(request.Header("content-type")).token == "application/json" &&
              FormatOfContent(body) == nullptr)) {
    submission.scene = request.body;
  } else {
    submission.model = kBodyName;
    submission.files[kBodyName] = request.body;
  }
  return submission;
}

Files ReadFiles(const HttpRequest& request) {
  const auto parts = PartsOf(request);
  if (!parts) return {{kBodyName, request.body}};
  Files files;
  for (const FormPart& part : *parts) AddFile(part, files);
  if (files.empty()) throw BadRequest("The form holds no file. Add one.");
  return files;
}

}  // namespace rasterd
