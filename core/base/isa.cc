#include "core/base/isa.h"

#include <array>
#include <atomic>

namespace rasterd {
namespace {

std::atomic<Isa>& Chosen() {
  static std::atomic<Isa> chosen = SupportedIsas().back();
  return chosen;
}

}  // namespace

std::string_view IsaName(Isa isa) {
  constexpr std::array kNames = {"baseline", "sse4", "avx2", "avx512", "neon"};
  return kNames[static_cast<size_t>(isa)];
}

// Asks the compiler's runtime and not libhwy, which takes 3 ms to load.
std::vector<Isa> SupportedIsas() {
  std::vector<Isa> isas = {Isa::kBaseline};
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("sse4.2")) return isas;
  isas.push_back(Isa::kSse4);
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("fma")) {
    return isas;
  }
  isas.push_back(Isa::kAvx2);
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw")) {
    isas.push_back(Isa::kAvx512);
  }
#elif defined(__aarch64__)
  isas.push_back(Isa::kNeon);
#endif
  return isas;
}

Isa CurrentIsa() { return Chosen().load(std::memory_order_relaxed); }
void UseIsa(Isa isa) { Chosen() = isa; }

}  // namespace rasterd
