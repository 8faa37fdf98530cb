#pragma once
// Include before <hwy/foreach_target.h> in a file of kernels. It picks Highway's targets, one for
// each Isa, and defines RASTERD_DISPATCH(Function): that function as compiled for CurrentIsa().

// The baseline is Highway's four emulated lanes: the kernels cannot run on one lane.
#define HWY_BROKEN_EMU128 0
#if defined(__clang_analyzer__)
// clang-tidy finds the same faults for each target, so it reads one.
#define HWY_COMPILE_ONLY_EMU128
#else
#define HWY_COMPILE_ALL_ATTAINABLE
#endif
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLED_TARGETS (~(HWY_EMU128 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_NEON))

#include "core/base/isa.h"

#if defined(__x86_64__) && !defined(__clang_analyzer__)
#define RASTERD_DISPATCH(function)                  \
  (CurrentIsa() == Isa::kAvx512 ? &N_AVX3::function \
   : CurrentIsa() == Isa::kAvx2 ? &N_AVX2::function \
   : CurrentIsa() == Isa::kSse4 ? &N_SSE4::function \
                                : &N_EMU128::function)
#elif defined(__aarch64__) && !defined(__clang_analyzer__)
#define RASTERD_DISPATCH(function) \
  (CurrentIsa() == Isa::kNeon ? &N_NEON::function : &N_EMU128::function)
#else
#define RASTERD_DISPATCH(function) (&N_EMU128::function)
#endif
