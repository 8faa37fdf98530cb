#include "core/import/dae/dae.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/import/dae/animations.h"
#include "core/import/dae/numbers.h"
#include "core/import/units.h"

namespace rasterd {

bool IsDae(ByteView bytes) {
  constexpr size_t kSearched = 4096;
  const std::string_view start = TextOfFile(bytes).substr(0, kSearched);
  if (start.find("<COLLADA") != std::string_view::npos) return true;
  return Trim(start).starts_with('<') && start.find(":COLLADA") != std::string_view::npos;
}

MeasuredModel ReadMeasuredDae(const ModelFile& file) {
  const dae::Document document(file);
  MeasuredModel made;
  Model& model = made.model;
  model.format = "dae";
  const dae::Element asset = Child(document.Root(), "asset");
  const std::string_view up = dae::TextOf(Child(asset, "up_axis"));
  if (IsKeyword(up, "x_up")) model.up = {1, 0, 0};
  if (IsKeyword(up, "z_up")) model.up = {0, 0, 1};
  const double meters = dae::NumberIn(Attribute(Child(asset, "unit"), "meter")).value_or(0);
  if (meters > 0) made.meters = meters;
  model.unit = UnitName(made.meters);
  model.meters = made.meters;

  const dae::NodeTree tree = dae::ReadNodes(document, model);
  const dae::MorphedNodes morphed = dae::AddInstances(document, file, tree, model);
  dae::AddAnimations(document, tree, morphed, model);
  return made;
}

Model ReadDae(const ModelFile& file) { return ReadMeasuredDae(file).model; }

}  // namespace rasterd
