#include "server/http/submission.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/import/import.h"
#include "core/import/side_files.h"
#include "core/import/text.h"
#include "server/http/multipart.h"
#include "server/http/problem.h"

namespace rasterd {
namespace {

constexpr std::string_view kUploadHint =
    "A request reads only the files that it uploads: send it too, in a form or a zip.";

// What a model that is the whole body is called, in messages and in `objects.0.model`.
constexpr const char* kBodyName = "upload";

// The parts for which `matches` holds, without repeats of one name.
template <class Predicate>
std::vector<const FormPart*> Select(const std::vector<FormPart>& files, const Predicate& matches) {
  std::map<std::string_view, const FormPart*> by_name;
  for (const FormPart& file : files) {
    if (matches(file)) by_name.emplace(*file.file_name, &file);
  }
  std::vector<const FormPart*> selected;
  for (const auto& [name, file] : by_name) selected.push_back(file);
  return selected;
}

// For a form with no part called "scene".
Request ImpliedRequest(const std::vector<FormPart>& files, const std::vector<Setting>& settings) {
  const auto scenes = Select(files, [](const FormPart& file) {
    return LowerCase(*file.file_name).ends_with(".json") && IsScene(file.content.view);
  });
  if (scenes.size() == 1) return Request::FromScene(AsText(scenes[0]->content.view), settings);

  auto models = Select(files, [](const FormPart& file) { return FormatOfName(*file.file_name); });
  if (models.empty()) {
    models = Select(files, [&](const FormPart& file) {
      return files.size() == 1 || FormatOfContent(file.content.view) != nullptr;
    });
  }
  if (models.size() == 1) return Request::FromModel(*models[0]->file_name, settings);
  if (models.empty()) {
    throw Error(ErrorKind::kInvalid, "no_model",
                "The form holds neither a model nor a part called \"scene\". Add one.");
  }
  throw Error(
      ErrorKind::kInvalid, "several_models",
      fmt::format("The form holds {} models, such as {} and {}. Add a part called \"scene\" "
                  "that says which to draw.",
                  models.size(), *models[0]->file_name, *models[1]->file_name));
}

Submission ReadForm(const SharedBytes& body, std::string_view boundary,
                    const std::vector<Setting>& settings) {
  std::optional<std::string_view> scene;
  std::vector<FormPart> files;
  Uploads uploads;
  for (FormPart& part : ParseMultipart(body, boundary)) {
    const bool is_file = part.file_name && !part.file_name->empty();
    if (part.name == "scene") {
      if (scene) throw BadRequest("The form has two parts called \"scene\". Send one.");
      scene = AsText(part.content.view);
    } else if (is_file) {
      uploads.Add(*part.file_name, part.content);
      files.push_back(std::move(part));
    } else if (!part.content.view.empty()) {
      throw BadRequest(
          fmt::format("The form part \"{}\" has no file name. Give a file one, as curl's -F "
                      "file=@part.stl does, and put settings in the query.",
                      part.name));
    }
  }
  return {scene ? Request::FromScene(*scene, settings) : ImpliedRequest(files, settings), uploads};
}

}  // namespace

Uploads::Uploads() : files_(std::make_shared<MemoryFiles>(std::string(kUploadHint))) {}

void Uploads::Add(const std::string& name, const SharedBytes& bytes) {
  if (files_->Add(name, bytes)) return;
  throw BadRequest(fmt::format(
      "Two different files are both called \"{0}\". Keep their folders: ;filename=wood/{0}", name));
}

SourceFile Uploads::Open(const std::string& name) const {
  const ModelFile scene = {"", {}, *files_};
  Warnings none;
  if (std::optional<SideFile> file = SideFiles(scene, none).Find(name)) {
    return {std::move(file->path), std::move(file->bytes), files_};
  }
  throw Error(ErrorKind::kInvalid, "file_not_found",
              fmt::format("The file \"{}\" was not found. {}", name, kUploadHint));
}

Submission ReadSubmission(const HttpRequest& request, const NamedTexts& settings) {
  const ByteView body = request.body.view;
  if (body.empty()) {
    throw BadRequest("The request has no body. Send a scene, a model or a multipart form.");
  }
  std::vector<Setting> overrides;
  for (const auto& [key, value] : settings) overrides.push_back({key, value});

  HeaderValue type(request.Header("content-type"));
  if (type.token == "multipart/form-data") {
    return ReadForm(request.body, type.parameters["boundary"], overrides);
  }
  if (IsScene(body) || (type.token == "application/json" && FormatOfContent(body) == nullptr)) {
    return {Request::FromScene(AsText(body), overrides), Uploads()};
  }
  Uploads uploads;
  uploads.Add(kBodyName, request.body);
  return {Request::FromModel(kBodyName, overrides), uploads};
}

}  // namespace rasterd
