#include "core/import/dae/textures.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/base/uri.h"
#include "core/import/dae/numbers.h"
#include "core/math/portable.h"

namespace rasterd::dae {
namespace {

// Skips whatever is no digit.
Bytes DecodeHex(std::string_view text) {
  Bytes bytes(text.size() / 2 + 1);
  size_t digits = 0;
  ForEachIndex(text.size(), [&](size_t i) {
    const char c = LowerCase(text[i]);
    if (!IsDigit(c) && (c < 'a' || c > 'f')) return;
    const int value = IsDigit(c) ? c - '0' : c - 'a' + 10;
    uint8_t& byte = bytes[digits / 2];
    byte = digits++ % 2 == 0 ? value << 4 : byte | value;
  });
  bytes.resize(digits / 2);
  return bytes;
}

double Setting(Element texture, std::string_view name, double absent) {
  return NumberIn(Extension(texture, name)).value_or(absent);
}

// Exporters write NONE where they have no opinion.
Wrap WrapOf(Element mode, bool maya_wraps, bool maya_mirrors) {
  if (maya_mirrors || TextOf(mode).starts_with("MIRROR")) return Wrap::kMirror;
  const bool clamps = !maya_wraps || TextOf(mode) == "CLAMP" || TextOf(mode) == "BORDER";
  return clamps ? Wrap::kClamp : Wrap::kRepeat;
}

// Maya's placement, which other programs write too: repeats, an offset, and then a turn about the
// middle. Its V runs upwards.
std::array<Vec3f, 2> UvTransformOf(Element texture) {
  const double repeat_u = Setting(texture, "repeatU", 1);
  const double repeat_v = Setting(texture, "repeatV", 1);
  const Vec3 u = {repeat_u, 0, Setting(texture, "offsetU", 0)};
  const Vec3 v = {0, repeat_v, 1 - repeat_v - Setting(texture, "offsetV", 0)};
  const double degrees = Setting(texture, "rotateUV", 0);
  const double sine = SinDegrees(degrees);
  const double cosine = CosDegrees(degrees);
  const Vec3 middle = {0, 0, 0.5};
  return {Narrow((u - middle) * cosine + (v - middle) * sine + middle),
          Narrow((v - middle) * cosine - (u - middle) * sine + middle)};
}

}  // namespace

Parameters::Parameters(const Document& document, std::initializer_list<Element> scopes) {
  for (const Element scope : scopes) {
    for (const Element child : scope) {
      document.Spend(16);
      if (KindOf(child) == "newparam") elements_[Attribute(child, "sid")] = child;
      if (KindOf(child) == "setparam") elements_[Attribute(child, "ref")] = child;
    }
  }
  elements_.erase("");
}

Element Parameters::Find(std::string_view name) const {
  const auto found = elements_.find(name);
  return found != elements_.end() ? found->second : Element();
}

TextureMap Textures::Read(Element texture, const Parameters& parameters) {
  // A sampler leads to a surface in 1.4 and to an image in 1.5. Exporters skip any of these steps.
  std::string_view name = Attribute(texture, "texture");
  const Element parameter = parameters.Find(name);
  const Element sampler = Child(parameter, "sampler2D");
  if (const Element source = Child(sampler, "source")) name = TextOf(source);
  if (const Element first = Descend(parameters.Find(name), {"surface", "init_from"})) {
    name = TextOf(first);
  }
  for (const Element link : {Child(sampler, "instance_image"), Child(parameter, "sampler_image")}) {
    if (link) name = Attribute(link, "url");
  }
  const Element image = document_.Find("image", name);
  TextureMap map = {.uv_transform = UvTransformOf(texture)};
  if (image) {
    const auto [known, is_new] = images_.try_emplace(image);
    if (is_new) known->second = Load(image);
    map.image = known->second;
  } else if (name.find('.') != std::string_view::npos) {  // a file in place of an image's id
    map.image = side_files_.FindImage(PathOfUri(name));
  } else {
    warnings_.Add(Document::Missing("missing_texture", texture, name));
  }
  map.sampler.wrap_u = WrapOf(Child(sampler, "wrap_s"), Setting(texture, "wrapU", 1) != 0,
                              Setting(texture, "mirrorU", 0) != 0);
  map.sampler.wrap_v = WrapOf(Child(sampler, "wrap_t"), Setting(texture, "wrapV", 1) != 0,
                              Setting(texture, "mirrorV", 0) != 0);
  if (TextOf(Child(sampler, "magfilter")) == "NEAREST") map.sampler.magnify = TexelFilter::kNearest;
  return map;
}

SharedImage Textures::Load(Element image) {
  const Element created = Descend(image, {"create_2d", "init_from"});
  const Element origin = created ? created : Child(image, "init_from");
  const std::string_view uri = TextOf(Child(origin, "ref") ? Child(origin, "ref") : origin);
  std::optional<SharedBytes> embedded = DataOfUri(uri);
  for (const Element hex : {Child(image, "data"), Child(origin, "hex")}) {
    if (!TextOf(hex).empty()) embedded = SharedBytes::Own(DecodeHex(TextOf(hex)));
  }
  if (embedded) {
    return std::make_shared<const EncodedImage>(
        EncodedImage{Quote(LabelOf(image)), std::move(*embedded)});
  }
  if (!PathOfUri(uri).empty()) return side_files_.FindImage(PathOfUri(uri));
  warnings_.Add({"missing_texture", fmt::format("{} names no file.", Describe(image))});
  return nullptr;
}

std::string_view PathOfUri(std::string_view uri) {
  // Exporters put relative paths after "file://" too, so what follows is never taken for a host.
  for (const std::string_view scheme : {"file://localhost", "file://", "file:"}) {
    if (IsKeyword(uri.substr(0, scheme.size()), scheme)) return uri.substr(scheme.size());
  }
  return uri;
}

}  // namespace rasterd::dae
