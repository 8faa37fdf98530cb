#include "core/import/gltf/vertex_codec.h"

#include <gtest/gtest.h>
#include <meshoptimizer.h>

#include <bit>
#include <cstring>
#include <optional>
#include <vector>

#include "tests/support/random.h"
#include "tests/support/scenes.h"

namespace rasterd {
namespace {

using Stream = std::vector<uint8_t>;

// Columns that stay, creep, walk or jump, so that every packing has its use.
Stream Elements(Random& random, size_t count, size_t stride) {
  Stream elements(count * stride);
  for (size_t column = 0; column < stride; ++column) {
    const uint32_t step = std::array{1U, 2U, 3U, 12U, 256U}[random.Below(5)];
    uint8_t value = random.Below(256);
    for (size_t i = 0; i < count; ++i) {
      value += step > 1 && random.Below(20) == 0 ? random.Below(256) : random.Below(step);
      elements[i * stride + column] = value;
    }
  }
  return elements;
}

// The specification's version 1, with each choice of the encoder made by chance.
class Encoder {
 public:
  Encoder(Random& random, const Stream& elements, size_t stride) : random_(random) {
    Stream modes(stride / 4);
    for (uint8_t& mode : modes) {
      mode = random.Below(3);
      if (mode == 2) mode |= random.Below(16) << 4;
    }
    Stream deltas(elements.size());
    for (size_t at = 0; at < elements.size(); at += 4) {
      const uint32_t delta =
          Delta(modes[at % stride / 4], &elements[at], &elements[at < stride ? at : at - stride]);
      std::memcpy(&deltas[at], &delta, 4);
    }
    const size_t block = std::min<size_t>(8192 / stride & ~15, 256) * stride;
    for (size_t start = 0; start < deltas.size(); start += block) {
      const size_t controls = stream.size();
      stream.resize(controls + stride / 4);
      for (size_t byte = 0; byte < stride; ++byte) {
        Stream plane;
        for (size_t at = start + byte; at < std::min(start + block, deltas.size()); at += stride) {
          plane.push_back(deltas[at]);
        }
        const int control = AddPlane(plane);
        stream[controls + byte / 4] |= control << byte % 4 * 2;
      }
    }
    stream.resize(stream.size() + 24 - std::min<size_t>(24, stride + modes.size()));
    stream.insert(stream.end(), elements.data(), elements.data() + stride);
    stream.insert(stream.end(), modes.begin(), modes.end());
  }

  Stream stream = {0xA1};

 private:
  static uint32_t Delta(int mode, const uint8_t* element, const uint8_t* before) {
    uint32_t now = 0;
    uint32_t then = 0;
    std::memcpy(&now, element, 4);
    std::memcpy(&then, before, 4);
    if (mode % 16 == 2) return std::rotl(now ^ then, mode / 16);
    const int bits = mode == 0 ? 8 : 16;
    uint32_t delta = 0;
    for (int shift = 0; shift < 32; shift += bits) {
      const uint32_t v = (now >> shift) - (then >> shift);
      delta |= (((v >> (bits - 1) & 1) != 0 ? ~(v << 1) : v << 1) & ((1 << bits) - 1)) << shift;
    }
    return delta;
  }

  static bool AreZeros(std::span<const uint8_t> bytes) { return std::ranges::max(bytes) == 0; }

  // Returns the control mode.
  int AddPlane(Stream plane) {
    int control = static_cast<int>(random_.Below(4));
    if (control == 2 && !AreZeros(plane)) control = 0;
    if (control == 3) stream.insert(stream.end(), plane.begin(), plane.end());
    if (control >= 2) return control;
    const size_t groups = (plane.size() + 15) / 16;
    plane.resize(groups * 16);
    const size_t header = stream.size();
    stream.resize(header + (groups + 3) / 4);
    for (size_t group = 0; group < groups; ++group) {
      const auto deltas = std::span(plane).subspan(group * 16, 16);
      int choice = static_cast<int>(random_.Below(4));
      if (control + choice == 0 && !AreZeros(deltas)) choice = 1;
      stream[header + group / 4] |= choice << group % 4 * 2;
      AddGroup(deltas, std::array{0, 1, 2, 4, 8}[control + choice]);
    }
    return control;
  }

  void AddGroup(std::span<const uint8_t> deltas, int bits) {
    if (bits == 8) stream.insert(stream.end(), deltas.begin(), deltas.end());
    if (bits % 8 == 0) return;
    const size_t fields = stream.size();
    stream.resize(fields + 2 * static_cast<size_t>(bits));
    const int sentinel = (1 << bits) - 1;
    for (int i = 0; i < 16; ++i) {
      const int shift = bits == 1 ? i % 8 : 8 - bits * (i % (8 / bits) + 1);
      stream[fields + i * bits / 8] |= std::min<int>(deltas[i], sentinel) << shift;
      if (deltas[i] >= sentinel) stream.push_back(deltas[i]);
    }
  }

  Random& random_;
};

Stream InVersion0(const Stream& elements, size_t stride) {
  const size_t count = elements.size() / stride;
  Stream stream(meshopt_encodeVertexBufferBound(count, stride));
  stream.resize(
      meshopt_encodeVertexBuffer(stream.data(), stream.size(), elements.data(), count, stride));
  return stream;
}

std::optional<Stream> Decode(const Stream& stream, size_t stride, size_t size) {
  Stream elements(size);
  if (!gltf::DecodeVertices(stream, stride, elements)) return std::nullopt;
  return elements;
}

TEST(VertexCodec, BothVersionsComeBackOnEveryInstructionSet) {
  Random random(1);
  for (const size_t stride : {4, 8, 12, 20, 36, 64, 256}) {
    for (const size_t count : {1, 15, 16, 17, 256, 257, 700}) {
      const Stream elements = Elements(random, count, stride);
      for (const Stream& stream :
           {InVersion0(elements, stride), Encoder(random, elements, stride).stream}) {
        ForEachIsa([&](const std::string& isa) {
          EXPECT_TRUE(Decode(stream, stride, elements.size()) == elements)
              << isa << ' ' << +stream[0] << ' ' << stride << ' ' << count;
        });
      }
    }
  }
}

TEST(VertexCodec, StreamsOfAnotherLengthVersionOrModeAreRefused) {
  Random random(2);
  const Stream elements = Elements(random, 300, 8);
  for (Stream stream : {InVersion0(elements, 8), Encoder(random, elements, 8).stream}) {
    for (auto end = stream.begin(); end != stream.end(); ++end) {
      ASSERT_FALSE(Decode({stream.begin(), end}, 8, elements.size()));
    }
    stream.push_back(0);
    EXPECT_FALSE(Decode(stream, 8, elements.size()));
  }
  Stream stream = Encoder(random, elements, 8).stream;
  stream[0] = 0xA2;
  EXPECT_FALSE(Decode(stream, 8, elements.size()));
  stream[0] = 0xA1;
  for (const uint8_t mode : {0x03, 0x10, 0x11}) {
    stream.back() = mode;
    EXPECT_FALSE(Decode(stream, 8, elements.size()));
  }
}

}  // namespace
}  // namespace rasterd
