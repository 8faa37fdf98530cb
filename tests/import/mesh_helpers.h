#pragma once
#include <gmock/gmock.h>

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/import/import.h"

namespace rasterd {

inline constexpr Color kPureRed = {1, 0, 0, 1};
inline constexpr Color kPureBlue = {0, 0, 1, 1};

using FileContents = std::map<std::string, std::string>;
using Triangle = std::array<Vec3f, 3>;

// Imports `content` under the name `path`, with `others` beside it.
Model ImportText(const std::string& content, const FileContents& others = {},
                 const std::string& path = "upload", const std::string& member = "");
Error ImportError(const std::string& content, const FileContents& others = {});

std::vector<Part> AllParts(const Model& model);
// The model must have one part.
const Part& OnlyPart(const Model& model);
std::vector<std::string> WarningCodes(const Model& model);
size_t CountTriangles(const Model& model);
Bounds WorldBounds(const Model& model);
double AreaOf(const Mesh& mesh);

// Whether both draw the same vertices, attributes and base colours in the same order.
testing::AssertionResult DrawSame(const Model& a, const Model& b);

// Counter-clockwise from outside.
std::vector<Triangle> CubeTriangles(Vec3f low = {0, 0, 0});
// A wavy sheet with sharp steps, of 2 * n * n triangles.
std::vector<Triangle> SteppedSheet(int n);

std::string ReplaceAll(const std::string& text, std::string_view from, std::string_view to);
// An image file one pixel high.
std::string ImageFile(const std::vector<Rgba8>& pixels);

template <class T>
std::string BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

// Many cuts and one-byte changes of `content` must give a sound model or an Error.
void ExpectSurvivesDamage(const std::string& content,
                          const std::function<Model(const std::string&)>& import);

}  // namespace rasterd
