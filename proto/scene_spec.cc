#include "proto/scene_spec.h"

#include <fmt/core.h>

#include <algorithm>

namespace rasterd {

std::vector<std::string> SceneSpec::ViewNames() const {
  std::vector<std::string> names;
  for (int i = 0; i < views.turntable; ++i) names.push_back(NumberedViewName(i, views.turntable));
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
  if (environment.kind == EnvironmentKind::kImage) names.insert(environment.file);
  return names;
}

bool SceneSpec::HasOutput(std::string_view name) const {
  return std::ranges::find(outputs, name, &Output::name) != outputs.end();
}

Channels SceneSpec::NeededChannels() const {
  Channels channels;
  for (const Output* output : outputs) channels |= output->channels;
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
