#pragma once
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"

namespace rasterd {

class Document;
struct SceneSpec;

// One `--set` or query parameter. `key` is a dotted path, such as "objects.0.scale". `value` is
// JSON, plain text, or a list with commas, as that key takes it.
struct Setting {
  std::string key;
  std::string value;
};

// Of a scene's views.
struct FrameSizes {
  uint64_t count = 0;
  uint64_t most_pixels = 0;
  uint64_t most_bytes = 0;  // of the buffers that its outputs need
};

// A scene that has been parsed and checked, with no file read yet. Immutable, and cheap to copy.
// Settings apply in order, over the text. Bad input throws an Error: kUnreadable for text that is
// not JSON, else kInvalid or kTooLarge with a JSON Pointer.
class Request {
 public:
  static Request FromScene(std::string_view text, std::span<const Setting> settings = {});
  static Request FromDocument(const Document& document);
  // The scene {"objects": [{"model": model}]}.
  static Request FromModel(const std::string& model, std::span<const Setting> settings = {});
  // The scene in `text`, whose first object gets `model` in place of any geometry that it has.
  // The text may be empty, or have no objects.
  static Request FromTemplate(std::string_view text, const std::string& model,
                              std::span<const Setting> settings = {});

  // The same scene, with color.png as its only output.
  [[nodiscard]] Request WithColorAlone() const;

  // What Render will write, in its order: "color.png", or "VIEW/color.png" when there are views,
  // and then the files that span the views. Each is a safe relative path.
  [[nodiscard]] std::vector<std::string> OutputNames() const;

  // Whether a GPU driver has a part in any output. Such results vary from machine to machine, so
  // they may not be cached or kept as goldens.
  [[nodiscard]] bool DependsOnDriver() const;

  [[nodiscard]] FrameSizes Frames() const;

  [[nodiscard]] const SceneSpec& Spec() const { return *spec_; }

 private:
  explicit Request(SceneSpec spec);

  std::shared_ptr<const SceneSpec> spec_;
};

// Whether the bytes are meant as a scene, even a broken one, and not as a model. A .gltf file is
// JSON too, and is a model.
bool IsScene(ByteView bytes);

// The same for a file that a user names, which may also be a scene by its extension.
bool IsSceneFile(std::string_view path, ByteView bytes);

// The JSON Schema of a scene.
std::string SceneSchema();

}  // namespace rasterd
