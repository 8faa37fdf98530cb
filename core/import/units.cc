#include "core/import/units.h"

#include <fmt/core.h>

#include <map>

namespace rasterd {

std::string UnitName(double meters) {
  static const std::map<double, std::string> kUnits = {{0.001, "millimeter"},
                                                       {0.01, "centimeter"},
                                                       {0.0254, "inch"},
                                                       {0.3048, "foot"},
                                                       {1, "meter"}};
  const auto unit = kUnits.lower_bound(meters * 0.999);
  return unit != kUnits.end() && unit->first < meters * 1.001 ? unit->second
                                                              : fmt::format("{:g} meter", meters);
}

}  // namespace rasterd
