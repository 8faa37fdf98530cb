#include "server/routes/program_facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/import/import.h"
#include "core/output/outputs.h"
#include "core/scene/framing.h"
#include "proto/json/text.h"

namespace rasterd {
namespace {

// The first two hold numbers that look black, and the others have places of their own on the page.
constexpr std::array<std::string_view, 5> kNotBrowsed = {"depth", "object_id", "stages", "gpu",
                                                         "diff"};

Json Formats() {
  Json formats;
  for (const ModelFormat& format : ModelFormats()) formats[format.name] = format.extensions;
  return formats;
}

Json BufferFacts() {
  Json buffers;
  for (const Output& output : AllOutputs()) {
    const std::string name = output.name.substr(0, output.name.rfind('.'));
    if (output.encode && output.name.ends_with(".png") &&
        std::ranges::count(kNotBrowsed, name) == 0) {
      buffers.push_back(name);
    }
  }
  return buffers;
}

}  // namespace

std::string ProgramFactsModule() {
  const Json angles = {{"azimuth", kThreeQuarters.azimuth},
                       {"elevation", kThreeQuarters.elevation}};
  return fmt::format(
      "export const FORMATS = {};\nexport const BUFFERS = {};\nexport const DEFAULT_ANGLES = {};\n",
      JsonText(Formats()), JsonText(BufferFacts()), JsonText(angles));
}

}  // namespace rasterd
