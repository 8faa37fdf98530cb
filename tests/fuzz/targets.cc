#include "tests/fuzz/targets.h"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <vector>

#include "core/base/parallel.h"
#include "core/image/animation.h"
#include "core/image/decode.h"
#include "core/import/assimp/assimp.h"
#include "core/import/import.h"
#include "server/http/zip_writer.h"
#include "server/routes/bodies.h"
#include "server/system/text.h"
#include "tests/fuzz/bundle.h"
#include "tests/fuzz/drawing.h"

namespace rasterd {
namespace {

// Settings stand in a file "query", as in a URL.
void FuzzScene(std::string_view input) {
  const Bundle bundle(input);
  HttpRequest http;
  http.SetTarget(bundle.Text("query"));
  std::vector<Setting> settings;
  for (const auto& [key, value] : http.query) settings.push_back({key, value});
  if (!IsScene(bundle.main.view)) return;
  DrawIfSmall(Request::FromScene(AsText(bundle.main.view), settings), bundle);
}

// The first line is the Content-Type.
void FuzzMultipart(std::string_view input) {
  HttpRequest http;
  http.AddHeader("Content-Type", TakeUntil(input, "\n"));
  http.body = ExactCopy(input);
  static_cast<void>(ReadSubmission(http, {}).Parse());
}

// A file "member" picks one model of a zip.
void FuzzModel(const char* name, std::string_view input) {
  const Bundle bundle(input);
  CheckAndDraw(
      ImportModel({name, bundle.main, *bundle.others, {}, std::string(bundle.Text("member"))}),
      input.size());
}

// Packed here, as no change to a packed file would get past its checksum.
void FuzzThreeMf(std::string_view input) {
  const Bundle bundle(input);
  ZipWriter zip;
  zip.Add("3D/3dmodel.model", bundle.main);
  for (const std::string& name : bundle.others->List()) zip.Add(name, bundle.Open(name).bytes);
  zip.Finish();
  std::string package;
  for (const SharedBytes& piece : zip.Take()) package += AsText(piece.view);
  CheckAndDraw(ImportModel({"a.3mf", ExactCopy(package), MemoryFiles()}), input.size());
}

void FuzzAssimpReply(std::string_view input) {
  const Bundle bundle(input);
  CheckAndDraw(ReadAssimpReply({"a.3ds", bundle.main, *bundle.others}), input.size());
}

std::string BigEndian(uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

// An IDAT chunk of one uncompressed block.
std::string DataChunk(std::string_view rows) {
  rows = rows.substr(0, UINT16_MAX);
  uint32_t low = 1;
  uint32_t high = 0;
  for (const uint8_t byte : AsBytes(rows)) {
    constexpr uint32_t kAdlerPrime = 65521;
    low = (low + byte) % kAdlerPrime;
    high = (high + low) % kAdlerPrime;
  }
  const size_t size = rows.size();
  const std::string lengths = {static_cast<char>(size), static_cast<char>(size >> 8),
                               static_cast<char>(~size), static_cast<char>(~size >> 8)};
  const std::string stream =
      "\x78\x01\x01" + lengths + std::string(rows) + BigEndian(high << 16 | low);
  return BigEndian(stream.size()) + "IDAT" + stream + BigEndian(0);
}

void FuzzImage(std::string_view input) {
  for (const StillFrame& frame : SplitFrames(ExactCopy(input))) {
    const ImageSize size = MeasureImage(frame.file.view);
    if (size.width * size.height > 1 << 20) return;
    std::vector<Rgba8> pixels(size_t{1} * size.width * size.height);
    DecodeImageInto(frame.file.view, pixels.data(), size.width);
  }
}

// A file "rows" is packed into it, so that changed rows get past zlib's checksum.
void FuzzPng(std::string_view input) {
  const Bundle bundle(input);
  std::string file(AsText(bundle.main.view));
  if (const std::string_view rows = bundle.Text("rows"); !rows.empty()) {
    file += DataChunk(rows) + BigEndian(0) + "IEND" + BigEndian(0);
  }
  FuzzImage(file);
}

void FuzzHdr(std::string_view input) {
  const Image<Vec3f> image = DecodeLinear(ExactCopy(input).view);
  // Lighting from an image takes a hundred times as long as decoding it.
  if (input.size() % 16 != 0) return;
  Bundle files("");
  files.others->Add("a.hdr", ExactCopy(input));
  DrawIfSmall(Request::FromScene(R"({"size": 4, "objects": [{"shape": "cube"}],
                                     "environment": "a.hdr", "background": "environment"})"),
              files);
}

}  // namespace

FuzzTarget ChooseTarget(int argc, char** argv) {
  const std::map<std::string, FuzzTarget> targets = {
      {"3mf", FuzzThreeMf},
      {"assimp", FuzzAssimpReply},
      {"dae", [](std::string_view input) { FuzzModel("a.dae", input); }},
      {"fbx", [](std::string_view input) { FuzzModel("a.fbx", input); }},
      {"gltf", [](std::string_view input) { FuzzModel("a.gltf", input); }},
      {"hdr", FuzzHdr},
      {"image", FuzzImage},
      {"multipart", FuzzMultipart},
      {"obj", [](std::string_view input) { FuzzModel("a.obj", input); }},
      {"off", [](std::string_view input) { FuzzModel("a.off", input); }},
      {"ply", [](std::string_view input) { FuzzModel("a.ply", input); }},
      {"png", FuzzPng},
      {"scene", FuzzScene},
      {"stl", [](std::string_view input) { FuzzModel("a.stl", input); }},
      {"zip", [](std::string_view input) { FuzzModel("a.zip", input); }},
  };
  for (const auto& [name, target] : targets) {
    if (argc > 1 && argv[1] == "--target=" + name) return target;
  }
  for (const auto& [name, target] : targets) fmt::print(stderr, "--target={}\n", name);
  std::exit(2);
}

std::string RunTarget(FuzzTarget target, std::string_view input) {
  std::string outcome = "ok";
  RunWithThreads(1, [&] {
    try {
      target(input);
    } catch (const Error& error) {
      outcome = error.code + ": " + Printable(error.what());
    }
  });
  return outcome;
}

}  // namespace rasterd
