#include "proto/request.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/base/utf16.h"
#include "core/import/import.h"
#include "proto/json/document.h"
#include "proto/keys/declarations.h"
#include "proto/keys/schema.h"
#include "proto/scene_spec.h"

namespace rasterd {
namespace {

SceneSpec ReadScene(Document& document, std::span<const Setting> settings) {
  for (const Setting& setting : settings) document.Set(setting.key, setting.value);
  return kSceneType.Read(document.Root());
}

// Settles it when a scene holds a word by which glTF is known, such as a view named "asset".
bool HasObjects(ByteView bytes) {
  const SharedBytes utf8 = Utf8Of({bytes});
  const std::string_view text = AsText(utf8.view);
  if (text.find(R"("objects")") == std::string::npos) return false;
  try {
    return Document(text).Root().Member("objects").has_value();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Request::Request(SceneSpec spec) : spec_(std::make_shared<const SceneSpec>(std::move(spec))) {}

Request Request::FromScene(std::string_view text, std::span<const Setting> settings) {
  Document document(text);
  return Request(ReadScene(document, settings));
}

Request Request::FromDocument(const Document& document) {
  return Request(kSceneType.Read(document.Root()));
}

Request Request::FromModel(const std::string& model, std::span<const Setting> settings) {
  return FromTemplate("", model, settings);
}

Request Request::FromTemplate(std::string_view text, const std::string& model,
                              std::span<const Setting> settings) {
  Document document(text.empty() ? "{}" : text);
  document.SetString("objects.0.model", model);
  document.Set("objects.0.shape", "null");
  document.Set("objects.0.mesh", "null");
  return Request(ReadScene(document, settings));
}

Request Request::WithColorAlone() const {
  SceneSpec spec = *spec_;
  spec.outputs = {&ColorOutput()};
  spec.spanning_outputs.clear();
  return Request(std::move(spec));
}

std::vector<std::string> Request::OutputNames() const {
  std::vector<std::string> names;
  for (const std::string& view : spec_->ViewNames()) {
    for (const Output* output : spec_->outputs) names.push_back(OutputName(view, *output));
  }
  for (const Output* output : spec_->spanning_outputs) names.push_back(output->name);
  return names;
}

bool Request::DependsOnDriver() const {
  const bool by_shader = spec_->gpu.rasterizer == GpuRasterizer::kShader;
  return Has(spec_->NeededChannels(), by_shader ? Channel::kColor : Channel::kGpu);
}

FrameSizes Request::Frames() const {
  FrameSizes frames = {spec_->ViewCount()};
  const Channels channels = spec_->NeededChannels();
  for (const auto [width, height] : spec_->ViewSizes()) {
    frames.most_pixels = std::max(frames.most_pixels, uint64_t{1} * width * height);
    frames.most_bytes = std::max(frames.most_bytes, BytesOfBuffers(channels, width, height));
  }
  return frames;
}

bool IsScene(ByteView bytes) {
  // Past blanks, byte-order marks and the zeros of UTF-16, JSON starts with a bracket or a comment.
  using std::string_view_literals::operator""sv;
  const std::string_view text = AsText(bytes);
  const std::string_view start =
      text.substr(std::min(text.find_first_not_of(" \t\r\n\0\xEF\xBB\xBF\xFE\xFF"sv), text.size()));
  if (start.substr(0, 1).find_first_of("{[/") != 0) return false;
  return FormatOfContent(bytes) == nullptr || HasObjects(bytes);
}

bool IsSceneFile(std::string_view path, ByteView bytes) {
  return IsScene(bytes) ||
         (LowerCase(path).ends_with(".json") && FormatOfContent(bytes) == nullptr);
}

std::string SceneSchema() { return SceneSchemaTree().dump(2); }

}  // namespace rasterd
