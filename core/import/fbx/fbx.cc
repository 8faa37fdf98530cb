#include "core/import/fbx/fbx.h"

#include "core/import/fbx/cameras.h"
#include "core/import/fbx/instances.h"
#include "core/import/fbx/parse.h"
#include "core/import/units.h"

namespace rasterd {
namespace {

void ReadAxesAndUnit(const fbx::Properties& settings, Model& model) {
  const double axis = settings.Number("UpAxis", 1);
  model.up = {0, 0, 0};
  model.up[axis == 0 ? 0 : axis == 2 ? 2 : 1] = settings.Number("UpAxisSign", 1) < 0 ? -1 : 1;
  const double centimeters = settings.Number("UnitScaleFactor", 1);
  model.meters = (centimeters > 0 ? centimeters : 1) / 100;
  model.unit = UnitName(*model.meters);
}

}  // namespace

bool IsFbx(ByteView bytes) {
  const std::string_view start = AsText(bytes).substr(0, 4096);
  return start.starts_with(fbx::kBinarySignature) ||
         start.find("FBXHeaderExtension:") != std::string_view::npos;
}

Model ReadFbx(const ModelFile& file) {
  const fbx::Document document(file.bytes.view);
  Model model;
  ReadAxesAndUnit(document.Settings(), model);
  const fbx::Hierarchy hierarchy = fbx::ReadHierarchy(document, model);
  const std::vector<fbx::Take> takes = fbx::ReadTakes(document);
  const fbx::WeightPlaces weights = fbx::AddInstances(document, file, hierarchy, takes, model);
  fbx::AddAnimations(document, hierarchy, takes, weights, model);
  fbx::ReadCameras(document, hierarchy, model);
  return model;
}

}  // namespace rasterd
