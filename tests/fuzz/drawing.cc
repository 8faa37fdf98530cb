#include "tests/fuzz/drawing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/image/decode.h"
#include "proto/render.h"
#include "proto/report/explain.h"
#include "proto/report/inspect.h"
#include "proto/scene_spec.h"
#include "tests/fuzz/bundle.h"

namespace rasterd {
namespace {

constexpr std::array kScenes = {
    R"({"size": [9, 7]})",
    R"({"size": 4, "quality": "high", "samples": 2, "outline": true})",
    R"({"size": 6, "objects": [{"time": 0.4}], "shadow": true, "ambient_occlusion": false})",
    R"({"size": 8, "objects": [{"normals": "smooth"}], "pipeline": {"preset": "ps1"}})",
    R"({"size": 8, "objects": [{"time": 9}], "pipeline": {"shading": "lambert", "wireframe": true},
        "outputs": ["color.png", "depth.png", "normal.npy", "mip.npy", "barycentric.npy",
                    "face_id.npy", "position.npy"]})",
};
constexpr const char* kOwnCameraScene = R"({"size": 6, "camera": {"type": "model"}})";
constexpr const char* kVariantScene = R"({"size": 6, "objects": [{"variant": 0}]})";

void Require(bool holds, std::string_view rule) {
  if (holds) return;
  fmt::print(stderr, "A model breaks the rule that {}.\n", rule);
  std::abort();
}

void CheckPart(const Part& part) {
  Require(part.mesh && part.material, "a part has a mesh and a material");
  const Mesh& mesh = *part.mesh;
  const size_t vertices = mesh.positions.size();
  for (const size_t size : {mesh.normals.size(), mesh.tangents.size(), mesh.uvs[0].size(),
                            mesh.uvs[1].size(), mesh.colors.size()}) {
    Require(size == 0 || size == vertices, "an attribute has one entry for each position");
  }
  Require(mesh.indices.size() % static_cast<size_t>(mesh.topology) == 0, "primitives are whole");
  Require(mesh.indices.empty() || std::ranges::max(mesh.indices) < vertices,
          "each index names a position");
}

bool IsLarge(const std::shared_ptr<const EncodedImage>& image) {
  try {
    const ImageSize size = MeasureImage(image->bytes.view);
    return size.width * size.height > 1 << 18;
  } catch (const Error&) {
    return false;
  }
}

class OneModel : public Bundle {
 public:
  explicit OneModel(Model model)
      : Bundle(""), model_(std::make_shared<const Model>(std::move(model))) {}

  [[nodiscard]] std::shared_ptr<const Model> LoadModel(const std::string& /*name*/) const override {
    return model_;
  }

 private:
  std::shared_ptr<const Model> model_;
};

void Draw(const Request& request, const Source& source) {
  ManifestJson(Render(request, source, [](const std::string&, const Bytes&) {}));
}

}  // namespace

void CheckAndDraw(Model model, size_t choice) {
  constexpr size_t kItemCost = 20;
  constexpr size_t kMostCost = 20'000;
  size_t cost = 0;
  for (const Node& node : model.nodes) {
    for (const Part& part : node.parts) {
      CheckPart(part);
      cost += (kItemCost + part.mesh->PrimitiveCount()) * (1 + node.instances.size());
      if (cost > kMostCost) return;
    }
  }
  if (std::ranges::any_of(ImagesOf(model), IsLarge)) return;

  std::vector<const char*> scenes(kScenes.begin(), kScenes.end());
  if (!model.cameras.empty()) scenes.push_back(kOwnCameraScene);
  if (!model.variants.empty()) scenes.push_back(kVariantScene);
  const Request request = Request::FromTemplate(scenes[choice % scenes.size()], "model");
  const OneModel source(std::move(model));
  Draw(request, source);
  if (choice % scenes.size() == 0) Inspect(request, source);
}

void DrawIfSmall(const Request& request, const Source& source) {
  const SceneSpec& spec = request.Spec();
  int64_t pixels = int64_t{spec.size.width} * spec.size.height * std::max(spec.views.round_size, 1);
  for (const ViewSpec& view : spec.views.list) {
    const ViewSize size = view.size.value_or(spec.size);
    pixels += int64_t{size.width} * size.height;
  }
  if (spec.IsTraced()) pixels *= spec.look.samples;
  if (pixels > 2048 || spec.views.round_size > 6 || spec.objects.size() > 16) return;
  Draw(request, source);
  Explain(request, source, {"0", "0"});
}

}  // namespace rasterd
