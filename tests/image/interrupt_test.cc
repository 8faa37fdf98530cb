#include "core/base/interrupt.h"

#include <gtest/gtest.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <string>

#include "core/base/stopwatch.h"
#include "core/image/decode.h"
#include "core/image/deflate.h"
#include "core/image/encode.h"
#include "core/image/inflate.h"
#include "tests/support/interrupts.h"
#include "tests/support/random.h"

namespace rasterd {
namespace {

constexpr size_t kManyBytes = SIZE_MAX;

void Spin(double seconds) {
  for (const Stopwatch watch; watch.Seconds() < seconds;) {
  }
}

Bytes Noise(size_t size, int values) {
  Random random(1);
  Bytes piece(1 << 20);
  for (uint8_t& byte : piece) byte = random.Below(values);
  Bytes noise(size);
  for (size_t at = 0; at < size; at += piece.size()) std::ranges::copy(piece, &noise[at]);
  return noise;
}

TEST(Interrupts, ComeThoughTheirSignalWasBlocked) {
  std::stop_source source;
  source.request_stop();
  const WorkScope scope({source.get_token()});
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGURG);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  EXPECT_EQ(ErrorOf([] { RunInterruptibly(kManyBytes, [] { Spin(30); }); }).kind,
            ErrorKind::kStopped);
}

TEST(Interrupts, WaitForHoldsAndLocksAndComeAgain) {
  std::stop_source source;
  source.request_stop();
  const WorkScope scope({source.get_token()});
  std::mutex mutex;
  for (int round = 0; round < 2; ++round) {
    std::atomic<int> stages = 0;
    const auto stage = [&] {
      Spin(0.05);
      ++stages;
    };
    const auto call = [&] {
      HoldInterrupts();
      stage();
      mutex.lock();
      ReleaseInterrupts();
      stage();
      mutex.unlock();
      while (stages < 100) stage();
    };
    EXPECT_EQ(ErrorOf([&] { RunInterruptibly(kManyBytes, call); }).kind, ErrorKind::kStopped);
    EXPECT_GE(stages, 2);
    EXPECT_LT(stages, 100);
  }
  Spin(0.05);  // no signal outlives its call
}

TEST(Interrupts, EndLibdeflatesCalls) {
  const Bytes plain = Noise(64 << 20, 16);
  // A sanitizer visits each byte of the output's buffer, outside the call. Other builds take no
  // time.
  const std::clock_t start = std::clock();
  EXPECT_EQ(Bytes(plain.size()).size(), plain.size());
  ExpectInterrupted([&] { DeflateRows(plain); }, std::clock() - start);
  const Bytes packed = DeflateRows(plain);
  Bytes unpacked(plain.size());
  ExpectInterrupted([&] { EXPECT_TRUE(Inflate(packed, DeflateFraming::kZlib, unpacked)); });
}

TEST(Interrupts, EndLibwebpsCallsAndLeaveItUsable) {
  constexpr int kSide = 3072;
  const Bytes noise = Noise(size_t{4} * kSide * kSide, 256);
  Image<Rgba8> image(kSide, kSide);
  std::ranges::copy(noise, &image.pixels[0].r);
  for (Rgba8& pixel : image.pixels) pixel.a = 255;
  ExpectInterrupted([&] { EncodeWebp(image); });
  const Bytes file = EncodeWebp(image);
  ExpectInterrupted([&] { DecodeImageInto(file, image.pixels.data(), kSide); });
}

TEST(Interrupts, EndStbsCalls) {
  constexpr int kSide = 6144;
  constexpr int kRun = 128;
  std::string tga = {0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, kSide >> 8, 0, kSide >> 8, 24, 0};
  for (int run = 0; run < kSide * kSide / kRun; ++run) tga += "\xFFrgb";
  Image<Rgba8> image(kSide, kSide);
  ExpectInterrupted([&] { DecodeImageInto(AsBytes(tga), image.pixels.data(), kSide); });
}

}  // namespace
}  // namespace rasterd
