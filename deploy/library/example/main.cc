// example MODEL PNG: draws a model, as `rasterd render MODEL -o PNG` does.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>

#include "core/image/encode.h"
#include "core/import/import.h"
#include "core/import/memory_files.h"
#include "core/output/renderer.h"
#include "core/scene/camera.h"
#include "core/scene/framing.h"
#include "core/scene/load_textures.h"
#include "core/scene/pose.h"

namespace {

rasterd::Bytes Draw(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(path + " cannot be read.");
  const auto bytes = rasterd::SharedBytes::Own({std::istreambuf_iterator<char>(file), {}});
  // core reads no files. Add a model's side files here, or write a FileSource of your own.
  const rasterd::MemoryFiles side_files;
  rasterd::Model model = rasterd::ImportModel({path, bytes, side_files, {}, {}});

  rasterd::Scene scene;
  scene.items = rasterd::Pose(model).items;
  scene.upright = rasterd::Upright(model.up);
  rasterd::LoadTextures(scene.items, rasterd::MapsNeeded::kAll, model.warnings);
  for (const rasterd::Warning& warning : model.warnings.List()) std::puts(warning.message.c_str());

  const auto camera = rasterd::ResolveCamera(rasterd::OrbitCamera(), scene, {}, 512, 512);
  rasterd::Renderer renderer(scene, rasterd::Pipeline());
  return rasterd::EncodePng(renderer.Draw(camera.view, Only(rasterd::Channel::kColor)).color);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error("Usage: example MODEL PNG");
    const rasterd::Bytes png = Draw(argv[1]);
    std::ofstream file(argv[2], std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << rasterd::AsText(png) << std::flush;
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
