#pragma once
#include <string>

namespace rasterd {

// For Model::unit, of a format that gives its unit's length: "inch", or such as "0.5 meter".
std::string UnitName(double meters);

}  // namespace rasterd
