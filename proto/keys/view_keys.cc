#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/parsing.h"
#include "core/base/text.h"
#include "proto/keys/declarations.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

constexpr NumberType kSide = WholeNumber(1, kMaxImageSide);

std::optional<int> ParseSide(std::string_view text) {
  return ParseNumber(TrimSpaces(text), 1, kMaxImageSide);
}

// A view's name becomes a folder's, in a zip that may be unpacked on any system.
struct ViewNameType : TextType {
  static std::string Read(const Value& value) {
    constexpr std::string_view kReserved = R"(/\:*?"<>|)";
    std::string name = value.AsText().value_or("");
    const bool has_control =
        std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 127; });
    if (name.empty() || name.size() > 100 || name.starts_with('.') || has_control ||
        name.find_first_of(kReserved) != std::string::npos || LowerCase(name) == "manifest.json") {
      throw value.NotA("a plain file name",
                       fmt::format(" It has 1 to 100 bytes, no dot at its start and none of {}, "
                                   "and is not manifest.json.",
                                   kReserved));
    }
    return name;
  }
};

void DeclareView(Keys& keys, ViewSpec& view) {
  keys.Add("name", view.name, ViewNameType{},
           "The folder of the view's outputs. By default, its position: 000, 001 and so on.");
  keys.Add("camera", view.camera, CameraKinds(), "By default, an orbit camera.");
  keys.Add("size", view.size, SizeType{}, "By default, the scene's.");
}

void DeclareTurntable(Keys& keys, ViewsSpec& views) {
  keys.AddRequired("turntable", views.turntable, WholeNumber(1, kSceneViews.most),
                   "It is the number of views in one turn of the scene's orbit camera.");
}

constexpr ListType<RecordType<ViewSpec>> kViewList = {{DeclareView}, kSceneViews};
constexpr RecordType<ViewsSpec> kTurntable = {DeclareTurntable};

}  // namespace

ViewSize SizeType::Read(const Value& value) {
  const auto side = [](const Value& number) { return static_cast<int>(kSide.Read(number)); };
  if (value.AsNumber()) return {side(value), side(value)};
  if (value.Size() == 2) return {side(value[0]), side(value[1])};
  const std::string text = LowerCase(value.AsText().value_or(""));
  const size_t cross = text.find('x');
  const std::optional<int> width = ParseSide(text.substr(0, cross));
  const std::optional<int> height = ParseSide(text.substr(cross + 1));
  if (width && height) return {*width, *height};
  throw value.NotA(
      fmt::format(R"(one number, [width, height] or "WxH", each from 1 to {})", kMaxImageSide));
}

Json SizeType::Schema() {
  return AnyOf(
      {kSide.Schema(), ListSchema(kSide.Schema(), 2, 2), PatternSchema("^[0-9]+([xX][0-9]+)?$")});
}

Json SizeType::Write(ViewSize size) { return {size.width, size.height}; }

ViewsSpec ViewsType::Read(const Value& value) {
  if (value.IsObject()) return kTurntable.Read(value);
  if (value.Size() == 0) throw value.NotA(R"(a list of views, or {"turntable": N})");
  ViewsSpec views = {kViewList.Read(value)};
  std::set<std::string> taken;
  for (size_t i = 0; i < views.list.size(); ++i) {
    std::string& name = views.list[i].name;
    if (name.empty()) name = NumberedViewName(i, views.list.size());
    if (taken.insert(LowerCase(name)).second) continue;
    const std::string pointer = value[i].Pointer() + "/name";
    throw Error(ErrorKind::kInvalid, "duplicate_view",
                fmt::format("{} is {}, as an earlier view's is. Give each view a name of its own, "
                            "whatever the letter case.",
                            pointer, Excerpt(name)),
                pointer);
  }
  return views;
}

Json ViewsType::Schema() { return AnyOf({kViewList.Schema(), kTurntable.Schema()}); }

}  // namespace rasterd
