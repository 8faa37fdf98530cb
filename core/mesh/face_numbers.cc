#include "core/mesh/face_numbers.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "core/base/stopping.h"

namespace rasterd {
namespace {

using Run = FaceNumbers::Run;

uint32_t PlaceOf(const FaceNumbers& numbers, uint32_t primitive) {
  if (!numbers.list.empty()) return numbers.list[primitive];
  if (numbers.runs.empty()) return primitive;
  const Run& run =
      *std::prev(std::ranges::upper_bound(numbers.runs, primitive, {}, &Run::first_primitive));
  const uint32_t offset = primitive - run.first_primitive;
  constexpr size_t kLastBit = Run::kRepeatBits - 1;
  const uint64_t repeats_so_far = run.repeats << (kLastBit - std::min<size_t>(offset, kLastBit));
  return run.first_place + offset - std::popcount(repeats_so_far);
}

// A few runs are no reason to list the millions of primitives that may follow.
bool IsListSmaller(size_t runs, size_t primitives) {
  constexpr size_t kFewRuns = 1024;
  return runs > kFewRuns && runs * sizeof(Run) > primitives * sizeof(uint32_t);
}

}  // namespace

uint32_t FaceNumberOf(const Mesh& mesh, size_t primitive) {
  auto place = static_cast<uint32_t>(primitive);
  uint32_t earlier_faces = 0;
  for (const FaceNumbers* step = mesh.faces.get(); step != nullptr; step = step->source.get()) {
    place = PlaceOf(*step, place);
    earlier_faces += step->earlier_faces;
  }
  return earlier_faces + place + 1;
}

void FaceNumberer::StartRun(size_t place) {
  made_.runs.push_back({static_cast<uint32_t>(primitives_), static_cast<uint32_t>(place), 0});
  if (!IsListSmaller(made_.runs.size(), primitives_)) return;
  std::vector<uint32_t> list(primitives_);
  ForEachIndex(primitives_, [&](size_t i) { list[i] = PlaceOf(made_, i); });
  made_ = {.list = std::move(list)};
}

void FaceNumberer::Add(size_t first_place, size_t count) {
  if (count == 0) return;
  if (made_.list.empty() && (primitives_ == 0 || first_place != last_place_ + 1)) {
    const size_t offset = primitives_ == 0 ? 0 : primitives_ - made_.runs.back().first_primitive;
    if (first_place == last_place_ && offset > 0 && offset < Run::kRepeatBits) {
      made_.runs.back().repeats |= uint64_t{1} << offset;
    } else {
      StartRun(first_place);
    }
  }
  if (!made_.list.empty()) {
    ForEachIndex(count, [&](size_t i) { made_.list.push_back(first_place + i); });
  }
  primitives_ += count;
  next_place_ = first_place + count;
  last_place_ = next_place_ - 1;
}

void FaceNumberer::AddFace(size_t primitives) {
  const size_t place = next_place_++;
  // Nearly every face of a large mesh goes on with the last run.
  if (primitives > 0 && place == last_place_ + 1 && !made_.runs.empty()) {
    Run& run = made_.runs.back();
    const size_t offset = primitives_ - run.first_primitive;
    const bool fits = offset + primitives <= Run::kRepeatBits;
    if (fits) run.repeats |= ((uint64_t{1} << primitives) - 2) << offset;
    if (fits || primitives == 1) {
      primitives_ += primitives;
      last_place_ = place;
      return;
    }
  }
  ForEachIndex(primitives, [&](size_t /*primitive*/) { Add(place); });
}

SharedFaceNumbers FaceNumberer::Finish(SharedFaceNumbers source) {
  const auto changes_nothing = [](const Run& run) {
    return run.first_place == run.first_primitive && run.repeats == 0;
  };
  if (made_.list.empty() && std::ranges::all_of(made_.runs, changes_nothing)) return source;
  made_.runs.shrink_to_fit();
  made_.list.shrink_to_fit();
  made_.source = std::move(source);
  return std::make_shared<const FaceNumbers>(std::move(made_));
}

SharedFaceNumbers ListedFaces(std::span<const uint32_t> places, SharedFaceNumbers source) {
  FaceNumberer numberer;
  ForEachIndex(places.size(), [&](size_t i) { numberer.Add(places[i]); });
  return numberer.Finish(std::move(source));
}

SharedFaceNumbers FacesAfter(size_t earlier_faces, SharedFaceNumbers own) {
  if (earlier_faces == 0) return own;
  // Only meshes that are never read can claim more. This keeps the sum from wrapping round to 0.
  constexpr size_t kMostEarlier = size_t{1} << 31;
  return std::make_shared<const FaceNumbers>(
      FaceNumbers{.source = std::move(own),
                  .earlier_faces = static_cast<uint32_t>(std::min(earlier_faces, kMostEarlier))});
}

}  // namespace rasterd
