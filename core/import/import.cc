#include "core/import/import.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lfs_pointer.h"
#include "core/base/text.h"
#include "core/base/utf16.h"
#include "core/base/work_limits.h"
#include "core/import/converter.h"
#include "core/import/limits.h"
#include "core/import/marks/mark_faces.h"

namespace rasterd {
namespace {

constinit Converter converter_in_use = nullptr;

Error UnknownFormat() {
  std::string extensions;
  for (const ModelFormat& format : ModelFormats()) {
    for (const std::string_view extension : format.extensions) {
      extensions += fmt::format("{}{}", extensions.empty() ? "" : ", ", extension);
    }
  }
  return {ErrorKind::kInvalid, "unknown_format",
          fmt::format("This is no model of a known format. Export it as one of {}.", extensions)};
}

void CheckHasGeometry(const Model& model) {
  for (const Node& node : model.nodes) {
    for (const Part& part : node.parts) {
      if (!part.mesh->indices.empty()) return;
    }
  }
  std::string detail = "The model has no triangles, lines or points to draw.";
  for (const Warning& warning : model.warnings.List()) detail += " " + warning.message;
  throw Error(ErrorKind::kInvalid, "empty_model", detail);
}

Model ReadConverted(const ModelFormat& format, const ModelFile& file) {
  if (converter_in_use == nullptr) {
    throw Error(ErrorKind::kSystem, "child_failed",
                fmt::format("This program cannot run {}, which reads the file.", format.program));
  }
  Model model = format.read({file.path, converter_in_use(format, file.bytes.view), file.files});
  model.format = format.name;
  return model;
}

Model Read(const ModelFile& file) {
  const ByteView bytes = file.bytes.view;
  if (bytes.empty()) throw Error(ErrorKind::kInvalid, "empty_model", "The file is empty.");
  RefuseLfsPointer(AsText(bytes), "the model", "unknown_format");
  const ModelFormat* format = FormatOfContent(bytes);
  if (format == nullptr) format = FormatOfName(file.path);
  if (format == nullptr) throw UnknownFormat();
  Model model = format->program.empty() ? format->read(file) : ReadConverted(*format, file);
  if (model.format.empty()) model.format = format->name;

  CheckHasGeometry(model);
  // An archive's model has been through here already.
  if (format->name != "zip") MarkFaces(model);
  return model;
}

}  // namespace

const ModelFormat* FormatOfName(std::string_view path) {
  const std::string lower = LowerCase(path);
  for (const ModelFormat& format : ModelFormats()) {
    for (const std::string_view extension : format.extensions) {
      if (lower.ends_with(extension)) return &format;
    }
  }
  return nullptr;
}

const ModelFormat* FormatOfContent(ByteView bytes) {
  constexpr size_t kLongestSought = 1 << 18;
  SharedBytes start;
  if (IsUtf16(bytes)) {
    start = Utf8Of({bytes.first(std::min(bytes.size(), kLongestSought))});
    bytes = start.view;
  }
  for (const ModelFormat& format : ModelFormats()) {
    if (format.recognizes(bytes)) return &format;
  }
  return nullptr;
}

ModelReference SplitModelReference(std::string_view reference) {
  const std::string lower = LowerCase(reference);
  size_t mark = std::string::npos;
  for (const std::string_view extension : FormatOfName(".zip")->extensions) {
    const size_t found = lower.find(std::string(extension) + '#');
    if (found != std::string::npos) mark = std::min(mark, found + extension.size());
  }
  if (mark == std::string::npos && reference.starts_with("sha256:")) mark = reference.find('#');
  if (mark == std::string::npos) return {std::string(reference), ""};
  return {std::string(reference.substr(0, mark)), std::string(reference.substr(mark + 1))};
}

void UseConverter(Converter converter) { converter_in_use = converter; }

Model ImportModel(const ModelFile& file) {
  const WorkLimits& outer = CurrentLimits();
  const WorkScope scope({file.stop.stop_possible() ? file.stop : outer.stop, outer.memory});
  try {
    CheckLimit(file.bytes.view.size(), kModelFileBytes);
    if (!IsUtf16(file.bytes.view)) return Read(file);
    return Read({file.path, Utf8Of(file.bytes), file.files, {}, file.member});
  } catch (const Error& error) {
    throw Error(error.kind, error.code, fmt::format("{}: {}", file.path, error.what()),
                error.pointer);
  }
}

}  // namespace rasterd
