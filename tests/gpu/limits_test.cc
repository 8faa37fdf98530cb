// The real driver, made to report the limits of lesser ones.
#include <gmock/gmock.h>

#include <functional>
#include <map>

#include "proto/render.h"
#include "server/gpu/client.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using Lessen = std::function<void(GpuLimits&)>;

class LesserSession : public GpuSession {
 public:
  LesserSession(std::unique_ptr<GpuSession> real, const Lessen& lessen)
      : real_(std::move(real)), limits_(real_->Limits()) {
    lessen(limits_);
  }

  [[nodiscard]] const GpuLimits& Limits() const override { return limits_; }
  void AddTexture(const Texture& texture) override { real_->AddTexture(texture); }
  void Begin(const GpuPass& pass) override {
    const auto side = [](const Box& b) { return std::max(b.right - b.left, b.bottom - b.top) + 1; };
    EXPECT_LE(side(pass.viewport), limits_.viewport_side);
    EXPECT_LE(side(pass.window), limits_.target_side);
    real_->Begin(pass);
  }
  void Draw(const GpuMaterial& material, std::span<const GpuCorner> corners) override {
    real_->Draw(material, corners);
  }
  void Finish(std::span<GpuSample> samples) override { real_->Finish(samples); }

 private:
  std::unique_ptr<GpuSession> real_;
  GpuLimits limits_;
};

// A comparison of a textured cube.
struct Compared : GpuDriver, Source {
  explicit Compared(Lessen lessen_limits, const std::vector<Setting>& settings = {})
      : lessen(std::move(lessen_limits)) {
    const Request request = Request::FromScene(
        R"({"size": [200, 150], "objects": [{"shape": "cube", "material": {"texture": "checker"}}],
            "pipeline": {"shading": "lambert"}, "outputs": ["color.png", "gpu.png"]})",
        settings);
    const auto keep = [&](const std::string& name, Bytes bytes) { files[name] = std::move(bytes); };
    const Manifest manifest = Render(request, *this, keep, this);
    for (const Warning& warning : manifest.warnings.List()) warnings.push_back(warning.code);
    const auto& by_cause = manifest.views[0].diff->by_cause;
    other_triangles = by_cause[0] + by_cause[1];
  }

  std::unique_ptr<GpuSession> Open() final {
    return std::make_unique<LesserSession>(GpuWorker()->Open(), lessen);
  }
  [[nodiscard]] SourceFile Open(const std::string& name) const final {
    throw Error(ErrorKind::kInvalid, "file_not_found", name);
  }

  Lessen lessen;
  std::map<std::string, Bytes> files;
  std::vector<std::string> warnings;
  uint64_t other_triangles = 0;
};

void Keep(GpuLimits& /*limits*/) {}

TEST(DriverLimits, AnImageLargerThanTheFramebufferIsDrawnInParts) {
  const Compared compared([](GpuLimits& limits) { limits.target_side = 64; });
  EXPECT_THAT(compared.warnings, ElementsAre());
  EXPECT_LE(compared.other_triangles, 2);
}

TEST(DriverLimits, AnImageLargerThanTheViewportIsDrawnInPartsWithAWarning) {
  for (const char* mode : {"none", "msaa4", "ssaa4"}) {
    const Compared compared([](GpuLimits& limits) { limits.viewport_side = 100; },
                            {{"pipeline.antialias", mode}});
    EXPECT_THAT(compared.warnings, ElementsAre("gpu_viewport"));
    EXPECT_LE(compared.other_triangles, 10) << mode;
  }
}

TEST(DriverLimits, OurGridIsTheDriversUnlessTheSceneSetsOne) {
  const Lessen coarse = [](GpuLimits& limits) { limits.subpixel_bits = 2; };
  const Bytes fine = Compared(Keep).files.at("color.png");
  const Bytes adopted = Compared(coarse).files.at("color.png");
  EXPECT_NE(adopted, fine);
  EXPECT_EQ(adopted, Compared(Keep, {{"pipeline.subpixel_bits", "2"}}).files.at("color.png"));
  EXPECT_EQ(fine, Compared(coarse, {{"pipeline.subpixel_bits", "8"}}).files.at("color.png"));
}

TEST(DriverLimits, RulesThatWeCannotFollowAreWarnings) {
  const Compared compared([](GpuLimits& limits) {
    limits.subpixel_bits = 12;
    limits.standard_samples = false;
  });
  EXPECT_THAT(compared.warnings, ElementsAre("gpu_subpixel_bits", "gpu_sample_positions"));
}

TEST(DriverLimits, ATextureThatIsTooLargeIsRefused) {
  EXPECT_THAT(
      [] { return Compared([](GpuLimits& limits) { limits.texture_side = 128; }).warnings; },
      testing::ThrowsMessage<Error>(testing::HasSubstr("takes 128 texels a side")));
}

}  // namespace
}  // namespace rasterd
