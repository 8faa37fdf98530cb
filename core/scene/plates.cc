#include "core/scene/plates.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rasterd {
namespace {

std::set<uint32_t> FilledPlates(const Model& model) {
  std::set<uint32_t> filled;
  for (const Node& node : model.nodes) {
    if (node.plate != Node::kNoPlate && !node.parts.empty()) filled.insert(node.plate);
  }
  return filled;
}

Error PlateError(const char* code, const std::string& detail) {
  return {ErrorKind::kInvalid, code, detail, "/plate"};
}

}  // namespace

uint32_t ChoosePlate(const Model& model, std::optional<uint32_t> asked) {
  if (asked == kAllPlates || (model.plate_count == 0 && asked.value_or(1) == 1)) return kAllPlates;
  if (model.plate_count == 0) {
    throw PlateError("unknown_plate",
                     fmt::format("The model has no plate {}: it is no slicer project with several "
                                 "plates, so leave the key out.",
                                 *asked));
  }
  const std::set<uint32_t> filled = FilledPlates(model);
  if (!asked) return filled.empty() ? kAllPlates : *filled.begin();
  if (filled.contains(*asked)) return *asked;

  const std::string choices =
      fmt::format(R"(Choose {}{}"all".)", fmt::join(filled, ", "), filled.empty() ? "" : " or ");
  if (*asked > model.plate_count) {
    throw PlateError("unknown_plate", fmt::format("The project has no plate {}: it has {}. {}",
                                                  *asked, model.plate_count, choices));
  }
  throw PlateError("empty_plate", fmt::format("Plate {} of the project's {} is empty. {}", *asked,
                                              model.plate_count, choices));
}

std::optional<Warning> OffPlateWarning(const Model& model, uint32_t plate) {
  const auto is_off = [](const Node& node) {
    return node.plate == Node::kNoPlate && !node.parts.empty();
  };
  if (plate == kAllPlates || std::ranges::none_of(model.nodes, is_off)) return std::nullopt;
  return Warning{"off_plate", R"(Objects that lie on none of the project's plates are not drawn. )"
                              R"(Set the object's plate to "all" to see them.)"};
}

}  // namespace rasterd
