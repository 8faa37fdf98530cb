#include <cstring>

#include "core/import/zip/archive.h"
#include "mesh_helpers.h"
#include "tests/support/errors.h"
#include "tests/support/limits.h"
#include "zip_file.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kOneTriangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

TEST(Zip, ModelFindsItsSideFilesInTheArchiveAlone) {
  const std::string obj = std::string("mtllib a.mtl\nusemtl m\n") + kOneTriangle;
  const Model model =
      ImportText(Zip({{"kit/a.obj", obj},
                      {"kit\\A.MTL", "newmtl m\nKd 1 0 0\nmap_Ke ../../outside.png"},
                      {"__MACOSX/kit/._a.obj", std::string(999, 'x')}}),
                 {{"outside.png", "x"}});
  EXPECT_EQ(model.format, "obj");
  EXPECT_EQ(OnlyPart(model).material->base_color, kPureRed);
  EXPECT_THAT(WarningCodes(model), ElementsAre("missing_texture"));
}

TEST(Zip, LargestModelIsDrawnUnlessOneIsPicked) {
  const std::string zip =
      Zip({{"a/small.obj", kOneTriangle}, {"big.obj", std::string(kOneTriangle) + "f 3 2 1"}});
  EXPECT_EQ(CountTriangles(ImportText(zip)), 2);
  EXPECT_THAT(WarningCodes(ImportText(zip)), ElementsAre("several_models"));
  const Model picked = ImportText(zip, {}, "kit.zip", "small.obj");
  EXPECT_EQ(CountTriangles(picked), 1);
  EXPECT_THAT(WarningCodes(picked), ElementsAre());
  EXPECT_THAT(ErrorOf([&] { ImportText(zip, {}, "kit.zip", "b.obj"); }).what(),
              HasSubstr("a/small.obj"));
}

TEST(Zip, IsNotMistakenForAFormatWhoseMarkItHolds) {
  // A member's name is never compressed.
  for (const char* mark : {"<COLLADA", "FBXHeaderExtension:"}) {
    EXPECT_EQ(ImportText(Zip({{mark, "x"}, {"a.obj", kOneTriangle}})).format, "obj") << mark;
  }
}

TEST(Zip, BombsAndArchivesWithoutAModelAreRefused) {
  std::string bomb = Zip({{"a.obj", std::string(1000, ' ')}});
  bomb = ReplaceAll(bomb, BytesOf(uint32_t{1000}), BytesOf(uint32_t{1} << 30));
  EXPECT_EQ(ImportError(bomb).kind, ErrorKind::kTooLarge);
  EXPECT_THAT(ImportError(Zip({{"a.obj", Zip({{"b.obj", kOneTriangle}})}})).what(),
              HasSubstr("zip within a zip"));
  EXPECT_EQ(ImportError(Zip({{"readme.txt", "x"}})).code, "no_model");
}

TEST(Zip, SurvivesDamage) {
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE, ZIP_CM_BZIP2}) {
    ExpectSurvivesDamage(Zip({{"a.obj", kOneTriangle}}, method),
                         [](const std::string& damaged) { return ImportText(damaged); });
  }
}

TEST(Zip, EachMethodIsReadAndChecked) {
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE, ZIP_CM_BZIP2}) {
    std::string zip = Zip({{"a.obj", kOneTriangle + std::string(1 << 20, ' ')}}, method);
    EXPECT_EQ(CountTriangles(ImportText(zip)), 1) << method;
    ExpectStops(4, [&] { static_cast<void>(Archive({AsBytes(zip)}).Open("a.obj")); });
    zip[zip.rfind("PK\x01\x02") + 16] ^= 1;
    EXPECT_THAT(ImportError(zip).what(), HasSubstr("it is damaged")) << method;
  }
}

TEST(Zip, APasswordOrAnUnknownMethodIsNamed) {
  for (const auto& [field, cause] :
       std::map<size_t, std::string>{{8, "password"}, {10, "method"}}) {
    std::string zip = Zip({{"a.obj", kOneTriangle}});
    zip[zip.rfind("PK\x01\x02") + field] |= 1;
    EXPECT_THAT(ImportError(zip).what(), HasSubstr(cause));
  }
}

// The archive's one record gets these extra fields.
std::string WithExtras(std::string zip, const std::string& extras) {
  const size_t record = zip.rfind("PK\x01\x02");
  const size_t end = zip.rfind("PK\x05\x06");
  zip.replace(record + 30, 2, BytesOf(static_cast<uint16_t>(extras.size())));
  zip.replace(end + 12, 4, BytesOf(static_cast<uint32_t>(end - record + extras.size())));
  return zip.insert(end, extras);
}

TEST(Zip, NamesAreInUtf8OrCodePage437OrAnExtraField) {
  const std::string zip = Zip({{"12345", "x"}});
  const auto names = [](const std::string& bytes) { return Archive({AsBytes(bytes)}).List(); };
  EXPECT_THAT(names(ReplaceAll(zip, "12345", "bär.")), ElementsAre("bär."));
  EXPECT_THAT(names(ReplaceAll(zip, "12345", "\x84\xB0\xE1x\xFF")), ElementsAre("ä░ßx\u00A0"));
  const std::string unicode =
      WithExtras(zip, "up" + BytesOf(uint16_t{8}) + '\1' + BytesOf(uint32_t{0xCBF53A1C}) + "猫");
  EXPECT_THAT(names(unicode), ElementsAre("猫"));
  EXPECT_THAT(names(ReplaceAll(unicode, "12345", "other")), ElementsAre("other"));
}

TEST(Zip, WideNumbersAndACommentAreRead) {
  const uint64_t size = std::strlen(kOneTriangle);
  std::string zip = WithExtras(
      Zip({{"a.obj", kOneTriangle}}, ZIP_CM_STORE),
      BytesOf(std::array<uint16_t, 2>{1, 24}) + BytesOf(std::array<uint64_t, 3>{size, size, 0}));
  const uint64_t record = zip.rfind("PK\x01\x02");
  const uint64_t end = zip.rfind("PK\x05\x06");
  zip.replace(record + 20, 8, 8, '\xFF').replace(record + 42, 4, 4, '\xFF').resize(end);
  zip += "PK\x06\x06" + BytesOf(uint64_t{44}) + std::string(12, '\0') +
         BytesOf(std::array<uint64_t, 4>{1, 1, end - record, record});
  zip += "PK\x06\x07" + BytesOf(uint32_t{0}) + BytesOf(end) + BytesOf(uint32_t{1});
  zip += "PK\x05\x06" + std::string(16, '\xFF') + BytesOf(uint16_t{22});
  EXPECT_EQ(CountTriangles(ImportText(zip + "PK\x05\x06" + std::string(18, '\0'))), 1);
}

}  // namespace
}  // namespace rasterd
