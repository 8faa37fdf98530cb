#include "core/base/json_tree.h"

#include <gmock/gmock.h>

#include <string>

#include "proto/json/document.h"
#include "tests/support/limits.h"

namespace rasterd {
namespace {

constexpr size_t kCount = 1 << 18;  // a list of this many is just full
constexpr int64_t kListBytes = kCount * sizeof(Json);

std::string LongList() {
  std::string list = "[0";
  for (size_t i = 1; i < kCount; ++i) list += ",0";
  return list + "]";
}

// Growing a list takes half as much again as the list. Destroying or copying it would take double.
template <class Work>
void ExpectNoSecondList(const Work& work) {
  WatchedWork watched;
  watched.Run(work);
  EXPECT_GT(watched.peak, kListBytes);
  EXPECT_LT(watched.peak, kListBytes * 7 / 4);
}

TEST(JsonTree, IsTakenApartWithoutAllocating) {
  const std::string start = R"({"a": {"b": )" + LongList() + "}";
  const std::string growing = start + R"(, "c": 1, "d": 1, "e": 1, "f": 1, "g": 1})";
  const std::string repeating = start + R"(, "a": 1})";
  ExpectNoSecondList([&] { const Document document(growing); });
  ExpectNoSecondList([&] { Document(growing).Set("a", "1"); });
  ExpectNoSecondList([&] { EXPECT_EQ(ErrorOf([&] { Document{start}; }).code, "invalid_json"); });
  ExpectNoSecondList([&] { EXPECT_EQ(ErrorOf([&] { Document{repeating}; }).pointer, "/a"); });
  ExpectNoSecondList([&] { EXPECT_EQ(JsonTree<nlohmann::json>(repeating, {}).root["a"], 1); });
}

TEST(JsonTree, AShortageIsAnException) {
  const std::string text = LongList();
  ExpectCharged(kListBytes, [&] { const Document document(text); });
}

TEST(JsonTree, StopsWithinAString) {
  const std::string text = '"' + std::string(1 << 20, 'x') + '"';
  ExpectStops(16, [&] { const Document document(text); });
}

}  // namespace
}  // namespace rasterd
