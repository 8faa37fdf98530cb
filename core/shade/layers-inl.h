#if defined(RASTERD_LAYERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_LAYERS_INL_H
#undef RASTERD_LAYERS_INL_H
#else
#define RASTERD_LAYERS_INL_H
#endif

#include "core/shade/fragments-inl.h"
#include "core/shade/layer_blocks.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// Lists the fragments of layers in one tile.
class BlockLister {
 public:
  explicit BlockLister(const Tile& tile)
      : pixel_bits_(2 * tile.layout->block_bits),
        shaded_lanes_(SharesShading(tile) ? 4 : kBlockSamples) {
    for (int lane = 0; lane < kBlockSamples; ++lane) {
      places_[lane] = tag::Make(lane % tile.layout->BlockPixels(), lane >> pixel_bits_, 0);
    }
  }

  // The first so many samples of a block are its fragments.
  [[nodiscard]] int ShadedLanes() const { return shaded_lanes_; }

  // The chosen ones of the vector at `lane`, as Append does.
  HWY_INLINE void Add(const LayerBlock& layer, int lane, IntMask chosen, Ints values,
                      FragmentList& list, int& count) const {
    Append(list, count, hn::And(chosen, hn::FirstN(kI, shaded_lanes_)), Splat(layer.slot),
           Load(&places_[lane]) + Splat(layer.block << pixel_bits_), values);
  }

 private:
  int pixel_bits_;
  int shaded_lanes_;
  std::array<int32_t, kBlockSamples> places_;
};

// Whether two depths are within DecalRule::Tolerance, and the first is before the far plane.
HWY_INLINE FloatMask AreClose(const DecalRule& decals, Floats depth, Floats other, float slack) {
  const Floats nearness = (depth - Splat(decals.FarOff())) * Splat(decals.NearnessSign());
  const Floats tolerance = Splat(slack) + Splat(DecalRule::kMostRounding) * nearness;
  return hn::And(hn::Abs(depth - other) <= tolerance, depth < Splat(kFarDepth));
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
