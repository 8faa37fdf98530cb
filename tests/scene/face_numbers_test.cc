#include "core/mesh/face_numbers.h"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "core/mesh/split.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

using Numbers = std::vector<uint32_t>;

Numbers NumbersOf(SharedFaceNumbers faces, size_t primitives) {
  const Mesh mesh = {.faces = std::move(faces)};
  Numbers numbers(primitives);
  for (size_t i = 0; i < primitives; ++i) numbers[i] = FaceNumberOf(mesh, i);
  return numbers;
}

size_t BytesOf(const FaceNumbers& faces) {
  return faces.runs.capacity() * sizeof(faces.runs[0]) + faces.list.capacity() * sizeof(uint32_t);
}

TEST(FaceNumbers, GiveBackAnyMixOfFacesAndJumps) {
  for (uint32_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    // From nearly all jumps, which make a list, to hardly any.
    const int steps_per_jump = 1 + (1 << seed % 8);
    const int longest = seed % 3 == 0 ? 150 : 4;
    FaceNumberer numberer;
    Numbers expected;
    uint32_t faces = 0;
    while (expected.size() < 8000) {
      const int count = random.Below(longest);
      if (random.Below(steps_per_jump) == 0) {
        faces = random.Below(100000);
        numberer.Add(faces, count + 1);
        for (int i = 0; i <= count; ++i) expected.push_back(++faces);
      } else if (random.Below(2) == 0) {
        numberer.AddSingles(count);
        for (int i = 0; i < count; ++i) expected.push_back(++faces);
      } else {
        numberer.AddFace(count);
        expected.insert(expected.end(), count, ++faces);
      }
    }
    EXPECT_EQ(NumbersOf(numberer.Finish(), expected.size()), expected) << "seed " << seed;
  }
}

TEST(FaceNumbers, TakeNoMemoryForTrianglesAndLittleForAnythingElse) {
  constexpr size_t kFaces = 20000;
  Random random(1);
  FaceNumberer triangles;
  FaceNumberer polygons;
  FaceNumberer shuffled;
  for (size_t i = 0; i < kFaces; ++i) {
    triangles.AddFace(1);
    polygons.AddFace(1 + random.Below(2));
    shuffled.Add(random.Below(kFaces));
  }
  EXPECT_EQ(triangles.Finish(), nullptr);
  EXPECT_LE(BytesOf(*polygons.Finish()), kFaces / 2);
  EXPECT_LE(BytesOf(*shuffled.Finish()), kFaces * 4);
}

TEST(FaceNumbers, FollowEachPrimitiveIntoItsPiece) {
  constexpr uint32_t kPoints = 9000;
  constexpr uint32_t kEarlier = 70;
  Random random(2);
  Mesh whole = {.topology = Topology::kPoints};
  Numbers places;
  Numbers groups;
  for (uint32_t i = 0; i < kPoints; ++i) {
    places.push_back(i / 3);
    groups.push_back(i < kPoints / 2 ? random.Below(2) : 2 + i / 100 % 2);
    whole.indices.push_back(i);
    whole.positions.push_back({static_cast<float>(kEarlier + places.back() + 1), 0, 0});
  }
  whole.faces = FacesAfter(kEarlier, ListedFaces(places));
  size_t checked = 0;
  SplitMesh(whole, groups, [&](uint32_t /*group*/, const Mesh& piece, auto /*vertices*/) {
    for (size_t i = 0; i < piece.PrimitiveCount(); ++i, ++checked) {
      ASSERT_EQ(FaceNumberOf(piece, i), piece.positions[piece.indices[i]].x);
    }
  });
  EXPECT_EQ(checked, kPoints);
}

}  // namespace
}  // namespace rasterd
