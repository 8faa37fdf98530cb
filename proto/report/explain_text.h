#pragma once
#include <string>
#include <string_view>

#include "core/inspect/explain.h"

namespace rasterd {

// As the JSON spells them.
std::string_view OutcomeName(Outcome outcome);
std::string_view ShapeName(Topology shape);

std::string ExplanationText(int x, int y, const Explanation& explanation);

}  // namespace rasterd
