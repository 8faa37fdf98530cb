#include "core/import/gltf/document.h"

#include <fmt/core.h>

#include <cstring>

#include "core/base/stopping.h"
#include "core/base/text.h"
#include "core/base/uri.h"
#include "core/import/bad_model.h"
#include "core/import/gltf/meshopt.h"
#include "core/import/limits.h"

namespace rasterd::gltf {
namespace {

uint32_t WordAt(ByteView bytes, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

// A GLB's first chunk of this type.
std::optional<SharedBytes> FindChunk(const SharedBytes& file, std::string_view type) {
  constexpr size_t kFileHeader = 12;
  constexpr size_t kChunkHeader = 8;
  const ByteView bytes = file.view;
  if (bytes.size() >= kFileHeader && WordAt(bytes, 4) != 2) {
    throw BadModel(
        fmt::format("This is GLB version {}. Convert it to glTF 2.0.", WordAt(bytes, 4)));
  }
  for (size_t at = kFileHeader + kChunkHeader; at <= bytes.size();) {
    ThrowIfStopped();
    const size_t size = WordAt(bytes, at - kChunkHeader);
    if (AsText(bytes.subspan(at - 4)).starts_with(type)) {
      if (size > bytes.size() - at) break;
      return file.Slice(at, size);
    }
    at += size + kChunkHeader;
  }
  return std::nullopt;
}

Error CutShort() { return BadModel("The GLB file is cut short. Copy or export it again."); }

Component ComponentOf(const Field& holder) {
  const auto component = static_cast<Component>(holder["componentType"].IndexBelow(INT32_MAX));
  if (SizeOf(component) == 0) holder["componentType"].Fail("is no component type");
  return component;
}

template <class T, class Make>
const T& Cached(std::map<size_t, T>& cache, const Field& index, const Make& make) {
  const auto found = cache.find(index.Count());
  return found != cache.end() ? found->second : cache.emplace(index.Count(), make()).first->second;
}

}  // namespace

Accessor LayoutOf(const Field& accessor) {
  static const std::map<std::string_view, size_t> kWidths = {
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  const auto width = kWidths.find(accessor["type"].Text());
  if (width == kWidths.end()) accessor["type"].Fail("must be SCALAR, VEC2, VEC3, VEC4 or MAT4");
  const Component component = ComponentOf(accessor);
  return {.count = accessor["count"].Count(),
          .stride = width->second * SizeOf(component),
          .width = width->second,
          .component = component,
          .normalized = accessor["normalized"].Flag()};
}

Document::Document(const ModelFile& file, Warnings& warnings)
    : warnings_(warnings), side_files_(file, warnings), loaded_bytes_(file.bytes.view.size()) {
  std::optional<SharedBytes> text = file.bytes;
  if (AsText(file.bytes.view).starts_with("glTF")) {
    text = FindChunk(file.bytes, "JSON");
    binary_chunk_ = FindChunk(file.bytes, "BIN");
    if (!text || (!binary_chunk_ && WordAt(file.bytes.view, 8) > loaded_bytes_)) throw CutShort();
  }
  json_ = ParseDocument(TextOfFile(text->view));
}

void Document::Spend(uint64_t bytes) {
  // Hundreds of sparse morph targets, or of skinned instances, stay below this.
  constexpr uint64_t kMostTimes = 2000;
  CheckExpansion(spent_bytes_ += bytes, loaded_bytes_, kMostTimes);
}

std::string Document::FileNameOf(std::string_view uri) {
  const std::string decoded = PercentDecode(uri);
  const bool literal = decoded != uri && !side_files_.Find(decoded) && side_files_.Find(uri);
  return literal ? std::string(uri) : decoded;
}

const SharedBytes& Document::BufferAt(const Field& index) {
  return Cached(buffers_, index, [&] {
    const Field uri = Root()["buffers"].At(index)["uri"];
    if (!uri && !binary_chunk_) uri.Fail("is missing");
    if (!uri) return *binary_chunk_;
    if (std::optional<SharedBytes> data = DataOfUri(uri.Text())) return *data;
    const SideFile file = side_files_.Require("buffer", FileNameOf(uri.Text()));
    loaded_bytes_ += file.bytes.view.size();
    return file.bytes;
  });
}

SharedBytes Document::Range(const Field& range) {
  const SharedBytes& buffer = BufferAt(range["buffer"]);
  const size_t offset = range["byteOffset"].Count(0);
  const size_t size = range["byteLength"].Count();
  if (offset + size > buffer.view.size()) {
    range.Fail(fmt::format("ends at byte {}, but its buffer is cut short at {}", offset + size,
                           buffer.view.size()));
  }
  return buffer.Slice(offset, size);
}

const SharedBytes& Document::View(const Field& index) {
  return Cached(views_, index, [&] {
    const Field view = Root()["bufferViews"].At(index);
    Field packed = view.Extension("EXT_meshopt_compression");
    // The newer extension may use a codec that is not packaged, so its fallback comes first.
    if (!packed && !Root()["buffers"].At(view["buffer"])["uri"]) {
      packed = view.Extension("KHR_meshopt_compression");
    }
    if (!packed) return Range(view);
    const SharedBytes stream = Range(packed);
    Spend(packed["count"].Count() * packed["byteStride"].IndexBelow(kMaxStride + 1));
    return SharedBytes::Own(DecodeMeshopt(packed, stream.view));
  });
}

Accessor Document::Locate(const Field& source, Accessor layout) {
  const SharedBytes& view = View(source["bufferView"]);
  const Field stride = Root()["bufferViews"].At(source["bufferView"])["byteStride"];
  const size_t element = layout.stride;
  if (stride.Count(0) != 0) layout.stride = std::max(element, stride.IndexBelow(kMaxStride + 1));
  const size_t offset = source["byteOffset"].Count(0);
  const size_t size = layout.count == 0 ? 0 : (layout.count - 1) * layout.stride + element;
  if (offset + size > view.view.size()) {
    source.Fail(fmt::format("needs {} bytes for its {} elements, but its buffer view has {}",
                            offset + size, layout.count, view.view.size()));
  }
  layout.bytes = view.Slice(offset, size);
  return layout;
}

Accessor Document::FillSparse(const Field& accessor, const Accessor& base) {
  // Zeros take no room in the file, but the vertices that they belong to do.
  constexpr size_t kMostElementsPerByte = 64;
  if (base.count > loaded_bytes_ * kMostElementsPerByte) {
    accessor["count"].Fail("is far more than the file holds");
  }
  Accessor dense = LayoutOf(accessor);
  const size_t element = dense.stride;
  Spend(dense.count * element);
  Bytes bytes(dense.count * element);
  ForEachStretch(dense.count, [&](size_t begin, size_t end) {
    std::memset(&bytes[begin * element], 0, (end - begin) * element);
    for (size_t i = begin; i < end && !base.bytes.view.empty(); ++i) {
      std::memcpy(&bytes[i * element], &base.bytes.view[i * base.stride], element);
    }
  });
  if (const Field sparse = accessor["sparse"]) {
    Accessor values = dense;
    values.count = sparse["count"].Count();
    values = Locate(sparse["values"], values);
    const Component type = ComponentOf(sparse["indices"]);
    const Buffer<uint32_t> places =
        Locate(sparse["indices"],
               {.count = values.count, .stride = SizeOf(type), .component = type})
            .ReadIndices();
    ForEachIndex(places.size(), [&](size_t i) {
      if (places[i] >= dense.count) sparse["indices"].Fail("points past the accessor's end");
      std::memcpy(&bytes[places[i] * element], &values.bytes.view[i * values.stride], element);
    });
  }
  dense.bytes = SharedBytes::Own(std::move(bytes));
  return dense;
}

Accessor Document::Access(const Field& index) {
  if (!index) return {};
  return Cached(accessors_, index, [&] {
    const Field accessor = Root()["accessors"].At(index);
    if (!accessor["bufferView"]) return FillSparse(accessor, LayoutOf(accessor));
    const Accessor base = Locate(accessor, LayoutOf(accessor));
    return accessor["sparse"] ? FillSparse(accessor, base) : base;
  });
}

std::shared_ptr<const EncodedImage> Document::ImageAt(const Field& index) {
  return Cached(images_, index, [&] {
    const Field image = Root()["images"].At(index);
    const std::string_view uri = image["uri"].Text();
    const std::optional<SharedBytes> data =
        uri.empty() ? View(image["bufferView"]) : DataOfUri(uri);
    if (!data) return side_files_.FindImage(FileNameOf(uri));
    std::string name(image["name"].Text());
    if (name.empty()) name = fmt::format("image {}", index.Count());
    return std::make_shared<const EncodedImage>(EncodedImage{name, *data});
  });
}

}  // namespace rasterd::gltf
