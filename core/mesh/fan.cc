#include "core/mesh/fan.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/stopping.h"

namespace rasterd {

inline void Fan::Collect(std::span<const uint32_t> corners) {
  blades_.clear();
  spokes_.clear();
  // Growing would copy a huge fan in one step.
  blades_.reserve(corners.size());
  spokes_.reserve(2 * corners.size());
  StopCheck check;
  for (const uint32_t corner : corners) {
    check.Step();
    const uint32_t* index = facets_.CornersOf(corner / 3);
    const Facet facet = facets_.Measure(index);
    if (!facet.HasArea()) continue;
    spokes_.push_back(index[(corner + 1) % 3]);
    spokes_.push_back(index[(corner + 2) % 3]);
    blades_.push_back({facet, Packed{}, corner, static_cast<uint32_t>(blades_.size()), 1});
  }
}

// Makes the first blade of its patch the blade's parent, and shortens the path on the way.
inline const Fan::Blade& Fan::Resolve(uint32_t index) {
  Blade& blade = blades_[index];
  do {
    Blade& parent = blades_[blade.parent];
    parent.sign *= blades_[parent.parent].sign;
    parent.parent = blades_[parent.parent].parent;
    blade.sign *= parent.sign;
    blade.parent = parent.parent;
  } while (blades_[blade.parent].parent != blade.parent);
  return blade;
}

inline void Fan::Join(uint32_t spoke_a, uint32_t spoke_b) {
  // Facets that are wound alike run along their shared edge in opposite directions.
  const float sign = spoke_a % 2 == spoke_b % 2 ? -1.0F : 1.0F;
  const Facet& a = blades_[spoke_a / 2].facet;
  const Facet& b = blades_[spoke_b / 2].facet;
  constexpr float kFoldedFlat = -0.999F;  // the two sides of a sheet, which would cancel
  const float least = creases_ == Creases::kKept ? CreaseCosine(a, b) : kFoldedFlat;
  if (sign * Dot(a.cross, b.cross) < least * a.area * b.area) return;
  const Blade& blade_a = Resolve(spoke_a / 2);
  const Blade& blade_b = Resolve(spoke_b / 2);
  if (blade_a.parent == blade_b.parent) return;
  const float between = sign * blade_a.sign * blade_b.sign;
  const uint32_t first = std::min(blade_a.parent, blade_b.parent);
  Blade& later = blades_[std::max(blade_a.parent, blade_b.parent)];
  later.parent = first;
  later.sign = between;
}

// Offers each spoke to the last few before it that have the same far end.
inline void Fan::JoinAcrossEdges() {
  constexpr uint32_t kNone = UINT32_MAX;
  constexpr size_t kLeastSlots = 64;
  constexpr int kMostOffers = 3;
  const auto count = static_cast<uint32_t>(spokes_.size());
  const size_t slots = std::bit_ceil(std::max(kLeastSlots, size_t{2} * count));
  const int shift = 32 - std::countr_zero(slots);
  latest_.assign(slots, kNone);
  earlier_.resize(std::max<size_t>(earlier_.size(), count));
  StopCheck check;
  for (uint32_t spoke = 0; spoke < count; ++spoke) {
    check.Step();
    size_t slot = (spokes_[spoke] * 0x9E3779B1U) >> shift;
    while (latest_[slot] != kNone && spokes_[latest_[slot]] != spokes_[spoke]) {
      check.Step();  // indices can be chosen to collide
      slot = (slot + 1) & (slots - 1);
    }
    uint32_t other = earlier_[spoke] = std::exchange(latest_[slot], spoke);
    for (int offers = 0; other != kNone && offers < kMostOffers; ++offers) {
      Join(other, spoke);
      other = earlier_[other];
    }
  }
}

inline void Fan::SumPatches() {
  StopCheck check;
  for (uint32_t i = 0; i < blades_.size(); ++i) {
    check.Step();
    const Blade& blade = Resolve(i);
    const float weight = blade.facet.Weights()[blade.corner % 3] * blade.sign;
    blades_[blade.parent].normal += blade.facet.cross * weight;
  }
  for (uint32_t i = 0; i < blades_.size(); ++i) {
    check.Step();
    if (blades_[i].parent == i) blades_[i].normal = Direction(blades_[i].normal);
  }
}

inline Vec3f Fan::NormalOf(const Blade& blade) const {
  const Packed normal = blades_[blade.parent].normal * blade.sign;
  // At a cone's tip no edge is sharp, yet no one normal fits.
  constexpr float kCos55 = 0.57F;
  const float least = blade.facet.IsFine() || creases_ == Creases::kSmoothed ? 0 : kCos55;
  const bool fits = Dot(normal, blade.facet.cross) > least * blade.facet.area;
  return Unpack(fits ? normal : Direction(blade.facet.cross));
}

Vec3f Fan::Split(std::span<const uint32_t> corners, Splits& splits) {
  Collect(corners);
  if (blades_.empty()) return Unpack(Direction(Packed{}));
  JoinAcrossEdges();
  SumPatches();
  const Vec3f own = NormalOf(blades_[0]);
  const size_t first = splits.normals.size();
  StopCheck check;
  for (size_t i = 1; i < blades_.size(); ++i) {
    check.Step();
    const Vec3f normal = NormalOf(blades_[i]);
    if (normal == own) continue;
    constexpr size_t kMostSearched = 8;
    size_t place = splits.normals.size();
    place -= std::min(place - first, kMostSearched);
    while (place < splits.normals.size() && splits.normals[place] != normal) ++place;
    if (place == splits.normals.size()) splits.normals.push_back(normal);
    splits.moves.push_back({blades_[i].corner, static_cast<uint32_t>(place)});
  }
  return own;
}

}  // namespace rasterd
