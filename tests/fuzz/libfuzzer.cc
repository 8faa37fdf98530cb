// rasterd-fuzz --target=NAME [libFuzzer's options]. It leaves options with two dashes to us.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

#include "core/base/buffer.h"
#include "tests/fuzz/targets.h"

namespace {

rasterd::FuzzTarget chosen = nullptr;

constexpr auto kEdgeNumbers = std::to_array<std::string_view>(
    {"0",          "1",          "2",          "3",
     "4",          "5",          "-1",         "0.5",
     "90",         "255",        "256",        "65535",
     "65536",      "1e-45",      "1e-20",      "1e19",
     "3e38",       "-3e38",      "1e-320",     "1e-160",
     "1e160",      "1e308",      "-1e308",     "2147483647",
     "2147483648", "4294967295", "4294967296", "9223372036854775807"});

// Changed bytes mostly break a text's syntax, while another number gets through to what uses it.
bool ReplaceNumber(std::string& text, std::minstd_rand& random) {
  constexpr std::string_view kNumeral = "0123456789.-";
  const size_t digit = text.find_first_of(kNumeral.substr(0, 10), random() % (text.size() + 1));
  if (digit == std::string::npos) return false;
  const size_t start = text.find_last_not_of(kNumeral, digit) + 1;
  text.replace(start, text.find_first_not_of(kNumeral, digit) - start,
               kEdgeNumbers[random() % kEdgeNumbers.size()]);
  return true;
}

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

const char* __ubsan_default_options() { return "halt_on_error=1:print_stacktrace=1"; }

int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  chosen = rasterd::ChooseTarget(*argc, *argv);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(rasterd::AsText({data, size}));
  if (random() % 2 == 0 || !ReplaceNumber(text, random) || text.size() > max_size) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  std::ranges::copy(text, data);
  return text.size();
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rasterd::RunTarget(chosen, rasterd::AsText({data, size}));
  return 0;
}

}  // extern "C"
