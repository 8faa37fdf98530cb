#include "proto/load/assets.h"

#include <fmt/core.h>

#include <functional>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/image/decode.h"
#include "proto/load/locate.h"

namespace rasterd {
namespace {

TextureMap OpenTexture(const std::string& name, const Source& source) {
  if (LowerCase(name) == "checker") return {.texture = MakeChecker()};
  return {.image =
              std::make_shared<const EncodedImage>(EncodedImage{name, source.Open(name).bytes})};
}

std::shared_ptr<const EnvironmentMap> LoadEnvironment(const std::string& name,
                                                      const Source& source) {
  const SourceFile file = source.Open(name);
  try {
    return std::make_shared<const EnvironmentMap>(DecodeHdr(file.bytes.view));
  } catch (const Error& error) {
    throw Error(error.kind, error.code, fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace

Assets LoadAssets(const SceneSpec& spec, const Source& source) {
  struct Task {
    std::string pointer;
    std::function<void()> load;
  };
  Assets assets;
  std::vector<Task> tasks;
  for (size_t i = 0; i < spec.objects.size(); ++i) {
    const std::optional<std::string>& model = spec.objects[i].model;
    const std::optional<std::string>& texture = spec.objects[i].material.texture;
    const std::optional<Shape> shape = spec.objects[i].shape;
    if (model && assets.models.try_emplace(*model).second) {
      tasks.push_back({fmt::format("/objects/{}/model", i),
                       [&] { assets.models.at(*model) = source.LoadModel(*model); }});
    }
    if (texture && assets.textures.try_emplace(*texture).second) {
      tasks.push_back({fmt::format("/objects/{}/material/texture", i),
                       [&] { assets.textures.at(*texture) = OpenTexture(*texture, source); }});
    }
    if (shape && !assets.shapes.contains(*shape)) assets.shapes[*shape] = MakeShape(*shape);
  }
  if (spec.environment.kind == EnvironmentKind::kImage) {
    tasks.push_back({"/environment",
                     [&] { assets.environment = LoadEnvironment(spec.environment.file, source); }});
  }
  ParallelFor(tasks.size(), [&](size_t i) {
    ThrowIfStopped();
    Locate(tasks[i].pointer, tasks[i].load);
  });
  return assets;
}

}  // namespace rasterd
