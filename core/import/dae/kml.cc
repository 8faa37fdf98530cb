#include "core/import/dae/kml.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/import/dae/numbers.h"
#include "core/import/limits.h"
#include "core/math/portable.h"

namespace rasterd::dae {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
void FindModels(Element element, size_t depth, bool hidden_too, std::vector<Element>& models) {
  CheckLimit(depth, kModelNesting);
  if (KindOf(element) == "Model") return models.push_back(element);
  if (!hidden_too && NumberIn(Child(element, "visibility")) == 0) return;
  for (const Element child : element) FindModels(child, depth + 1, hidden_too, models);
}

Vec3 VectorIn(Element parent, const std::array<const char*, 3>& names, double absent) {
  const auto at = [&](int i) { return NumberIn(Child(parent, names[i])).value_or(absent); };
  return {at(0), at(1), at(2)};
}

Vec3 LocationOf(Element model) {
  return VectorIn(Child(model, "Location"), {"longitude", "latitude", "altitude"}, 0);
}

// On the plane that touches the WGS 84 ellipsoid at `origin`.
Vec3 MetersFrom(Vec3 origin, Vec3 location) {
  constexpr double kEquatorDegree = 6378137 * std::numbers::pi / 180;
  constexpr double kEccentricitySquared = 0.00669438;
  const double sine = SinDegrees(origin.y);
  const double flattening = 1 - kEccentricitySquared * sine * sine;
  const double across = kEquatorDegree / std::sqrt(flattening);
  return {std::remainder(location.x - origin.x, 360) * across * CosDegrees(origin.y),
          (location.y - origin.y) * across * (1 - kEccentricitySquared) / flattening,
          location.z - origin.z};
}

// The angles are clockwise. The roll acts first, and the heading last.
Mat4 PlacementOf(Element model, Vec3 origin) {
  const Vec3 angles = VectorIn(Child(model, "Orientation"), {"tilt", "roll", "heading"}, 0);
  NodePlacement placement;
  placement.Add(StepKind::kTranslation, MetersFrom(origin, LocationOf(model)));
  placement.Add(StepKind::kTurn, {0, 0, -1, angles.z});
  placement.Add(StepKind::kTurn, {-1, 0, 0, angles.x});
  placement.Add(StepKind::kTurn, {0, -1, 0, angles.y});
  placement.Add(StepKind::kScale, VectorIn(Child(model, "Scale"), {"x", "y", "z"}, 1));
  return placement.Matrix();
}

}  // namespace

std::vector<KmlModel> ReadKmlModels(std::string_view text) {
  pugi::xml_document xml;
  ParseXml(text, xml);
  std::vector<Element> elements;
  FindModels(xml, 0, /*hidden_too=*/false, elements);
  if (elements.empty()) FindModels(xml, 0, /*hidden_too=*/true, elements);
  if (elements.empty()) return {};
  const Vec3 origin = LocationOf(elements[0]);
  std::vector<KmlModel> models;
  for (const Element element : elements) {
    KmlModel& model = models.emplace_back();
    model.href = TextOf(Descend(element, {"Link", "href"}));
    model.placement = PlacementOf(element, origin);
    for (const Element alias : Children(Child(element, "ResourceMap"), "Alias")) {
      model.aliases.emplace(TextOf(Child(alias, "sourceHref")), TextOf(Child(alias, "targetHref")));
    }
  }
  return models;
}

}  // namespace rasterd::dae
