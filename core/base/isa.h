#pragma once
#include <string_view>
#include <vector>

namespace rasterd {

// The instruction sets that kernels are compiled for. All give the same bytes.
enum class Isa { kBaseline, kSse4, kAvx2, kAvx512, kNeon };

std::string_view IsaName(Isa isa);

// Those that this CPU runs, slowest first.
std::vector<Isa> SupportedIsas();

// The one in use by the whole process: the fastest, until UseIsa picks another supported one.
Isa CurrentIsa();
void UseIsa(Isa isa);

}  // namespace rasterd
