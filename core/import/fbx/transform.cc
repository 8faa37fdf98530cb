#include "core/import/fbx/transform.h"

namespace rasterd::fbx {
namespace {

// The axes, in the order in which they turn a point.
using Order = std::array<int, 3>;
constexpr std::array<Order, 6> kOrders = {
    {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
constexpr Order kXyz = kOrders[0];
constexpr Order kZyx = kOrders[5];

// Returns the places of the three angles.
std::array<size_t, 3> AddEuler(NodePlacement& placement, Vec3 degrees, const Order& order) {
  std::array<size_t, 3> places{};
  for (size_t i = order.size(); i-- > 0;) {
    std::array<double, 4> turn = {0, 0, 0, degrees[order[i]]};
    turn[order[i]] = 1;
    places[order[i]] = placement.Add(StepKind::kTurn, turn) + 3;
  }
  return places;
}

void AddFixedEuler(NodePlacement& placement, Vec3 degrees, const Order& order) {
  if (degrees != Vec3{0, 0, 0}) AddEuler(placement, degrees, order);
}

void AddFixedOffset(NodePlacement& placement, Vec3 offset) {
  if (offset != Vec3{0, 0, 0}) placement.Add(StepKind::kTranslation, offset);
}

std::array<size_t, 3> ThreeFrom(size_t first) { return {first, first + 1, first + 2}; }

}  // namespace

// T · Roff · Rp · Rpre · R · Rpost⁻¹ · Rp⁻¹ · Soff · Sp · S · Sp⁻¹, as the FBX SDK's manual has it.
TransformPlaces ReadTransform(const Properties& properties, Node& node) {
  // Otherwise the order and the turns before and after are kept in the file, but not used.
  const bool active = properties.Number("RotationActive", 1) != 0 &&
                      properties.Number("RotationSpaceForLimitOnly", 0) == 0;
  const double order = active ? properties.Number("RotationOrder", 0) : 0;
  const Vec3 rotation_pivot = properties.Vector("RotationPivot");
  const Vec3 scaling_pivot = properties.Vector("ScalingPivot");

  NodePlacement& placement = node.placement.emplace();
  TransformPlaces places{};
  places.translation =
      ThreeFrom(placement.Add(StepKind::kTranslation, properties.Vector("Lcl Translation")));
  AddFixedOffset(placement, properties.Vector("RotationOffset") + rotation_pivot);
  if (active) AddFixedEuler(placement, properties.Vector("PreRotation"), kXyz);
  places.rotation =
      AddEuler(placement, properties.Vector("Lcl Rotation"),
               order >= 0 && order < kOrders.size() ? kOrders[static_cast<size_t>(order)] : kXyz);
  if (active) AddFixedEuler(placement, -properties.Vector("PostRotation"), kZyx);
  AddFixedOffset(placement, properties.Vector("ScalingOffset") + scaling_pivot - rotation_pivot);
  places.scaling =
      ThreeFrom(placement.Add(StepKind::kScale, properties.Vector("Lcl Scaling", {1, 1, 1})));
  AddFixedOffset(placement, -scaling_pivot);
  node.transform = placement.Matrix();

  const double inheritance = properties.Number("InheritType", 1);
  if (inheritance == 0) node.scale_inheritance = ScaleInheritance::kAlongOwnAxes;
  if (inheritance == 2) node.scale_inheritance = ScaleInheritance::kNotOfParent;
  return places;
}

Mat4 GeometricTransform(const Properties& properties) {
  NodePlacement placement;
  AddFixedOffset(placement, properties.Vector("GeometricTranslation"));
  AddFixedEuler(placement, properties.Vector("GeometricRotation"), kXyz);
  placement.Add(StepKind::kScale, properties.Vector("GeometricScaling", {1, 1, 1}));
  return placement.Matrix();
}

}  // namespace rasterd::fbx
