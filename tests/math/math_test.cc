#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/math/color.h"
#include "core/math/matrix.h"
#include "core/math/portable.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

TEST(Portable, AgreesWithTheCLibrary) {
  Random random(1);
  constexpr double kRadian = std::numbers::pi / 180;
  for (int i = 0; i < 2000; ++i) {
    const double x = random.Between(-720, 720);
    const double y = random.Between(-720, 720);
    EXPECT_NEAR(SinDegrees(x), std::sin(x * kRadian), 1e-14);
    EXPECT_NEAR(CosDegrees(x), std::cos(x * kRadian), 1e-14);
    EXPECT_NEAR(Atan2Degrees(y, x) * kRadian, std::atan2(y, x), 1e-14);
    EXPECT_NEAR(Exp2(x) / std::exp2(x), 1, 1e-14);
    EXPECT_NEAR(Log2(std::abs(x)), std::log2(std::abs(x)), 1e-14);
  }
}

TEST(Portable, RightAnglesAreExact) {
  EXPECT_EQ(SinDegrees(180), 0);
  EXPECT_EQ(CosDegrees(270), 0);
  EXPECT_EQ(SinDegrees(-90), -1);
  EXPECT_EQ(TanDegrees(45), 1);
}

TEST(Matrix, InverseUndoesATransform) {
  const Mat4 m = Translation({1, -2, 3}) * Rotation({1, 2, 3, 4}) * Scaling({2, 3, -4});
  const Vec3 back = TransformPoint(Inverse(m).value(), TransformPoint(m, {5, 6, 7}));
  EXPECT_NEAR(Length(back - Vec3{5, 6, 7}), 0, 1e-12);
  EXPECT_FALSE(Inverse(Scaling({1, 0, 1})).has_value());
}

TEST(Matrix, QuarterTurnAboutZTakesXToY) {
  EXPECT_EQ(TransformDirection(Rotation({0, 0, 1, 1}), {1, 0, 0}), (Vec3{0, 1, 0}));
}

TEST(Matrix, NormalsStayOutwardUnderAMirror) {
  EXPECT_EQ(Normalize(TransformDirection(NormalMatrix(Scaling({-2, 1, 1})), {1, 0, 0})),
            (Vec3{-1, 0, 0}));
}

TEST(Color, EveryCodeSurvivesARoundTrip) {
  for (int code = 0; code < 256; ++code) {
    EXPECT_NEAR(LinearToSrgb(LinearOfSrgb8()[code]) * 255, code, 1e-4);
  }
  EXPECT_NEAR(LinearToSrgb(0.5) * 255, 187.516, 1e-3);
}

}  // namespace
}  // namespace rasterd
