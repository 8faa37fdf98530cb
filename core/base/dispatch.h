#pragma once
// Include before <hwy/foreach_target.h> in a file of kernels. It picks Highway's targets, one for
// each Isa, and defines RASTERD_DISPATCH(Function): that function as compiled for CurrentIsa().

// The baseline is Highway's four emulated lanes: the kernels cannot run on one lane.
// Highway refuses them under GCC before 12.3, for its bug 106322: on a CPU with no vector multiply,
// such as i686, the vectorizer gets the high half of a product wrong. x86-64 and AArch64 have those
// instructions, no kernel calls MulHigh, and the tests compare this target's bytes with the
// others'.
#define HWY_BROKEN_EMU128 0
#if defined(__clang_analyzer__)
// clang-tidy finds the same faults for each target, so it reads one.
#define HWY_COMPILE_ONLY_EMU128
#else
#define HWY_COMPILE_ALL_ATTAINABLE
#endif
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLED_TARGETS (~(HWY_EMU128 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_NEON))

#include <array>

#include "core/base/isa.h"

#if defined(__x86_64__) && !defined(__clang_analyzer__)
#define RASTERD_KERNELS(f) &N_EMU128::f, &N_SSE4::f, &N_AVX2::f, &N_AVX3::f
#elif defined(__aarch64__) && !defined(__clang_analyzer__)
#define RASTERD_KERNELS(f) &N_EMU128::f, &N_EMU128::f, &N_EMU128::f, &N_EMU128::f, &N_NEON::f
#else
#define RASTERD_KERNELS(f) &N_EMU128::f
#endif

#if defined(HWY_COMPILE_ONLY_STATIC)
#define RASTERD_DISPATCH(function) HWY_STATIC_DISPATCH(function)
#else
#define RASTERD_DISPATCH(function) \
  std::array{RASTERD_KERNELS(function)}[static_cast<size_t>(CurrentIsa())]
#endif
