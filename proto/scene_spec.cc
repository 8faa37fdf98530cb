#include "proto/scene_spec.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/frame/passes/passes.h"
#include "core/scene/framing.h"

namespace rasterd {

bool IsChecker(std::string_view texture) { return LowerCase(texture) == "checker"; }

std::vector<std::string> SceneSpec::ViewNames() const {
  std::vector<std::string> names;
  for (int i = 0; i < views.round_size; ++i) {
    names.push_back(views.round == Round::kSides ? std::string(kSixSides[i].name)
                                                 : NumberedViewName(i, views.round_size));
  }
  for (const ViewSpec& view : views.list) names.push_back(view.name);
  if (names.empty()) names.emplace_back();
  return names;
}

std::vector<ViewSize> SceneSpec::ViewSizes() const {
  std::vector<ViewSize> sizes;
  for (const ViewSpec& view : views.list) sizes.push_back(view.size.value_or(size));
  if (sizes.empty()) sizes.push_back(size);
  return sizes;
}

std::set<std::string> SceneSpec::FileNames() const {
  std::set<std::string> names;
  for (const ObjectSpec& object : objects) {
    if (object.model) names.insert(*object.model);
    if (object.material.texture) names.insert(*object.material.texture);
  }
  if (default_material.texture) names.insert(*default_material.texture);
  const auto add = [&](const Surroundings& around) {
    if (around.environment.kind == EnvironmentKind::kImage) names.insert(around.environment.file);
    if (!around.background.image.empty()) names.insert(around.background.image);
  };
  add(surroundings);
  for (const ViewSpec& view : views.list) add(SurroundingsOf(&view));
  return names;
}

bool SceneSpec::HasOutput(std::string_view name) const {
  return std::ranges::find(outputs, name, &Output::name) != outputs.end();
}

bool SceneSpec::IsTraced() const { return rasterd::IsTraced(look, pipeline.shading); }

Channels SceneSpec::NeededChannels() const {
  Channels channels;
  for (const Output* output : outputs) channels |= output->channels;
  for (const Output* output : spanning_outputs) channels |= output->channels;
  return channels;
}

std::string NumberedViewName(size_t index, size_t count) {
  return fmt::format("{:0{}}", index, std::max<size_t>(3, std::to_string(count - 1).size()));
}

const Output& ColorOutput() { return *std::ranges::find(AllOutputs(), "color.png", &Output::name); }

std::string OutputName(const std::string& view, const Output& output) {
  return fmt::format("{}{}{}", view, view.empty() ? "" : "/", output.name);
}

}  // namespace rasterd
