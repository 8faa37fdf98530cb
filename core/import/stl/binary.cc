#include "core/import/stl/binary.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/import/bad_model.h"
#include "core/import/colors.h"
#include "core/import/limits.h"
#include "core/import/recentre.h"
#include "core/import/surface.h"
#include "core/mesh/vertices.h"
#include "core/mesh/weld.h"

namespace rasterd {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kTitleBytes = 80;
constexpr size_t kHeaderBytes = 84;
// A normal, which is ignored, three corners and an attribute.
constexpr size_t kRecordBytes = 50;
constexpr size_t kCornersOffset = 12;
constexpr size_t kAttributeOffset = 48;

template <class T>
T Load(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

ByteView Records(ByteView file, size_t first, size_t count) {
  return file.subspan(kHeaderBytes + first * kRecordBytes, count * kRecordBytes);
}

// Whether the first few records hold numbers of a size that coordinates have.
bool LookLikeFacets(ByteView records) {
  constexpr size_t kChecked = 64;
  size_t sensible = 0;
  size_t strange = 0;
  for (size_t i = 0; i < std::min(kChecked, records.size() / kRecordBytes); ++i) {
    const uint8_t* corners = &records[i * kRecordBytes + kCornersOffset];
    for (const float value : Load<std::array<float, 9>>(corners)) {
      // Tiny numbers say nothing: they are rounding errors, or text in UTF-16.
      if (!(std::abs(value) < 1e-7F)) ++(std::abs(value) < 1e12F ? sensible : strange);
    }
  }
  return sensible > 9 * strange;
}

// Some programs write attributes only between facets. The last facet gets that of the one before.
SharedBytes WithLastAttribute(const SharedBytes& file, Warnings& warnings) {
  constexpr size_t kAttributeBytes = kRecordBytes - kAttributeOffset;
  const ByteView bytes = file.view;
  if (bytes.size() < kHeaderBytes + kRecordBytes) return file;
  const size_t whole_size = kHeaderBytes + Load<uint32_t>(&bytes[kTitleBytes]) * kRecordBytes;
  if (bytes.size() + kAttributeBytes != whole_size) return file;
  Bytes whole;
  whole.reserve(whole_size);
  AppendBytes(whole, bytes);
  AppendBytes(whole, bytes.last(kRecordBytes).first(kAttributeBytes));
  warnings.Add({"size_mismatch", "The STL file lacks its last two bytes, which hold no geometry."});
  return SharedBytes::Own(std::move(whole));
}

size_t CountFacets(ByteView bytes, Warnings& warnings) {
  if (bytes.size() < kHeaderBytes) {
    throw BadModel("This is no text STL, and too short for a binary one. Export it again.");
  }
  const size_t declared = Load<uint32_t>(&bytes[kTitleBytes]);
  const size_t whole = (bytes.size() - kHeaderBytes) / kRecordBytes;
  const bool ragged = (bytes.size() - kHeaderBytes) % kRecordBytes != 0;
  if (declared == whole && !ragged) return declared;
  if (!IsBinaryStl(bytes)) {
    throw BadModel("This is neither a text nor a binary STL file. Export or download it again.");
  }
  if (declared > whole && ragged) {
    throw BadModel(fmt::format(
        "The file is truncated: it ends within facet {} of {}. Export or download it again.",
        whole + 1, declared));
  }
  const bool count_is_wrong =
      declared == 0 || declared > whole ||
      (!ragged && LookLikeFacets(Records(bytes, declared, whole - declared)));
  const size_t count = count_is_wrong ? whole : declared;
  warnings.Add({"size_mismatch",
                fmt::format("The STL header counts {} facets, which does not fit the file's {} "
                            "bytes; {} were read.",
                            declared, bytes.size(), count)});
  return count;
}

// The colour of the whole object, in a file that follows Materialise's convention.
std::optional<Rgba8> HeaderColor(ByteView bytes) {
  constexpr std::string_view kMarker = "COLOR=";
  const size_t place = AsText(bytes.first(kTitleBytes - 3)).find(kMarker);
  if (place == std::string_view::npos) return std::nullopt;
  const uint8_t* color = &bytes[place + kMarker.size()];
  return Rgba8{color[0], color[1], color[2], 255};
}

// Materialise puts red in the low bits, and clears the top bit of a facet with its own colour.
// VisCAM and SolidView do the opposite of both.
Rgba8 FacetColor(uint16_t attribute, const std::optional<Rgba8>& header_color) {
  if ((attribute >> 15 != 0) == header_color.has_value()) return header_color.value_or(kPlainColor);
  const auto channel = [&](int shift) {
    return static_cast<uint8_t>((((attribute >> shift) & 31) * 255 + 15) / 31);
  };
  return header_color ? Rgba8{channel(0), channel(5), channel(10), 255}
                      : Rgba8{channel(10), channel(5), channel(0), 255};
}

// The bits that are set in any attribute, and those set in all.
struct AttributeBits {
  std::atomic<uint16_t> any = 0;
  std::atomic<uint16_t> all = UINT16_MAX;
};

Welded<Vec3f> WeldCorners(const SharedBytes& file, size_t facets, AttributeBits& bits) {
  return Weld<Vec3f>(3 * facets, [&](size_t first, std::span<Vec3f> keys) {
    const ByteView records = Records(file.view, first / 3, keys.size() / 3);
    uint16_t any = 0;
    uint16_t all = UINT16_MAX;
    const uint8_t* record = records.data();
    for (size_t i = 0; i < keys.size(); i += 3, record += kRecordBytes) {
#pragma GCC unroll 3
      for (size_t corner = 0; corner < 3; ++corner) {
        keys[i + corner] = WeldKeyOf(Load<Vec3f>(record + kCornersOffset + corner * sizeof(Vec3f)));
      }
      any |= Load<uint16_t>(record + kAttributeOffset);
      all &= Load<uint16_t>(record + kAttributeOffset);
    }
    bits.any |= any;
    bits.all &= all;
    file.EvictIfLarge(records);
  });
}

// Programs that know nothing of colours fill these fields with one or the other.
bool IsBlackOrWhite(Rgba8 color) {
  return color == Rgba8{0, 0, 0, 255} || color == Rgba8{255, 255, 255, 255};
}

// Null for the default material.
std::shared_ptr<const Material> UniformMaterial(uint16_t attribute,
                                                std::optional<Rgba8> header_color) {
  if (!header_color && attribute >> 15 == 0) return nullptr;
  Rgba8 color = FacetColor(attribute, header_color);
  if (IsBlackOrWhite(color)) color = header_color.value_or(color);
  if (IsBlackOrWhite(color)) return nullptr;
  return std::make_shared<const Material>(Material{.base_color = ColorFromSrgb(color)});
}

}  // namespace

bool IsBinaryStl(ByteView bytes) {
  if (bytes.size() < kHeaderBytes + kRecordBytes) return false;
  const size_t declared = Load<uint32_t>(&bytes[kTitleBytes]);
  if (bytes.size() == kHeaderBytes + declared * kRecordBytes) return true;
  // Text can pass for floats, but holds no zero byte.
  constexpr size_t kSearched = 1024;
  if (AsText(bytes).substr(kTitleBytes, kSearched).find('\0') == std::string_view::npos) {
    return false;
  }
  const size_t declared_bytes = declared == 0 ? bytes.size() : declared * kRecordBytes;
  return LookLikeFacets(AsBytes(AsText(bytes).substr(kHeaderBytes, declared_bytes)));
}

Model ReadBinaryStl(const ModelFile& file) {
  Warnings warnings;
  const SharedBytes whole = WithLastAttribute(file.bytes, warnings);
  const ByteView bytes = whole.view;
  const size_t facets = CountFacets(bytes, warnings);
  CheckLimit(facets, kModelPrimitives);
  AttributeBits bits;
  Welded<Vec3f> corners = WeldCorners(whole, facets, bits);
  Recentred placed = Recentre(std::move(corners.keys));
  RawSurface surface = {.welded = true};
  surface.mesh.positions = std::move(placed.positions);
  surface.mesh.indices = std::move(corners.ids);

  const std::optional<Rgba8> header_color = HeaderColor(bytes);
  std::shared_ptr<const Material> material;
  Buffer<Color> palette;
  if (bits.any == bits.all) {
    material = UniformMaterial(bits.any, header_color);
  } else if (header_color || bits.any >> 15 != 0) {
    const auto color_of = [&](size_t facet) {
      return FacetColor(Load<uint16_t>(&Records(bytes, facet, 1)[kAttributeOffset]), header_color);
    };
    surface.SetFaceColors(MakeBuffer(facets, color_of), palette);
  }
  whole.EvictIfLarge(bytes);
  return MakeModel(MakeParts(std::move(surface), {&material, 1}), placed.origin,
                   std::move(warnings));
}

}  // namespace rasterd
