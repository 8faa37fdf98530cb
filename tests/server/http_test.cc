#include <gmock/gmock.h>

#include <latch>

#include "server/http/message.h"
#include "server/http/multipart.h"
#include "server/http/task_threads.h"
#include "server/routes/render_route.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

std::vector<FormPart> Parse(std::string_view body) { return ParseMultipart({AsBytes(body)}, "b"); }

constexpr std::string_view kForm =
    "preamble\r\n--b \r\n"
    "content-disposition: form-data; filename=\"a;b \\\"c\\\" d\\e.stl\"; NAME=file\r\n"
    "Content-Type: model/stl\r\n\r\n"
    "one\r\n\r\n-b--b\r\n--b\r\n"
    "Content-Disposition: form-data; name=\"x\"; filename=y; filename*=utf-8''%C3%A9.obj\r\n\r\n"
    "\r\n--b--";

TEST(Multipart, ReadsNamesAsClientsSpellThemAndContentExactly) {
  const std::vector<FormPart> parts = Parse(kForm);
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts[0].name, "file");
  EXPECT_EQ(parts[0].file_name, "a;b \"c\" d\\e.stl");
  EXPECT_EQ(AsText(parts[0].content.view), "one\r\n\r\n-b--b");
  EXPECT_EQ(parts[1].file_name, "é.obj");
  EXPECT_TRUE(parts[1].content.view.empty());
}

TEST(Multipart, DecodesAFileNameOnce) {
  const auto name_of = [](const std::string& parameter) {
    return Parse("--b\r\nContent-Disposition: form-data; " + parameter + "\r\n\r\n\r\n--b--")[0]
        .file_name;
  };
  EXPECT_EQ(name_of("filename=\"maps%2Fa%2520b.png\""), "maps/a%20b.png");
  EXPECT_EQ(name_of("filename*=UTF-8'en'it's%2520.png"), "it's%20.png");
  EXPECT_EQ(name_of("filename*=ISO-8859-1''%E9.png"), "é.png");
  EXPECT_EQ(name_of("filename=a%00.png"), "a%00.png");
}

TEST(Multipart, RefusesAFormCutAnywhere) {
  for (size_t size = 0; size < kForm.size(); ++size) {
    EXPECT_EQ(ErrorOf([&] { Parse(kForm.substr(0, size)); }).kind, ErrorKind::kUnreadable) << size;
  }
}

TEST(Multipart, RefusesTooManyParts) {
  std::string body;
  for (size_t part = 0; part < kMostFormParts; ++part) body += "--b\r\n\r\n\r\n";
  EXPECT_EQ(Parse(body + "--b--").size(), kMostFormParts);
  EXPECT_EQ(ErrorOf([&] { Parse(body + "--b\r\n\r\n\r\n--b--"); }).kind, ErrorKind::kTooLarge);
}

TEST(HttpRequest, DecodesItsTargetOnce) {
  HttpRequest request;
  request.SetTarget("/a%20b+c?x=1%262&&y=a+b%2541=&z&w=%4%-1");
  EXPECT_EQ(request.path, "/a b+c");
  EXPECT_THAT(request.query, ElementsAre(Pair("x", "1&2"), Pair("y", "a b%41="), Pair("z", ""),
                                         Pair("w", "%4%-1")));
}

TEST(Accept, JsonMustBePreferredToFiles) {
  EXPECT_TRUE(PrefersJson("Application/JSON; charset=utf-8"));
  EXPECT_TRUE(PrefersJson("application/json, */*;q=0.5"));
  EXPECT_TRUE(PrefersJson("application/json, application/problem+json"));
  EXPECT_FALSE(PrefersJson(""));
  EXPECT_FALSE(PrefersJson("application/json, text/plain, */*"));
  EXPECT_FALSE(PrefersJson("application/json;q=0"));
}

TEST(WarningsHeader, FitsAProxyAndCountsTheRest) {
  Warnings warnings;
  for (int i = 0; i < 100; ++i) warnings.Add({"code", std::to_string(i) + std::string(1000, 'x')});
  const std::string header = WarningsHeader(warnings);
  EXPECT_LT(header.size(), 3500);
  EXPECT_THAT(header, HasSubstr("98 warnings"));
}

TEST(TaskThreads, AStoppedTaskLeavesTheQueueWithoutRunning) {
  std::latch started(1);
  std::latch release(1);
  std::latch finished(2);
  const auto finish = [&] { finished.count_down(); };
  const auto block = [&] {
    started.count_down();
    release.wait();
  };
  TaskThreads threads(/*count=*/1, /*arena_threads=*/1, /*queue_limit=*/1);
  ASSERT_TRUE(threads.TrySubmit({}, block, finish));
  started.wait();

  std::stop_source stop;
  bool stopped_finished = false;
  EXPECT_TRUE(threads.TrySubmit(
      stop.get_token(), [] { ADD_FAILURE(); }, [&] { stopped_finished = true; }));
  const auto nothing = [] {};
  EXPECT_FALSE(threads.TrySubmit({}, nothing, nothing));
  stop.request_stop();
  threads.FinishStopped();
  EXPECT_TRUE(stopped_finished);
  EXPECT_TRUE(threads.TrySubmit({}, nothing, finish));
  release.count_down();
  finished.wait();
}

}  // namespace
}  // namespace rasterd
