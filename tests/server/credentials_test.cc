#include <gtest/gtest.h>

#include "server/store/s3/credential_sources.h"
#include "tests/support/errors.h"

namespace rasterd {
namespace {

// These are only texts: nothing is contacted.
TEST(ContainerUrl, IsTheAgentsForAPathAndThatComesFirst) {
  EXPECT_EQ(ContainerUrl("/v2/a", "https://keys.invalid"), "http://169.254.170.2/v2/a");
  EXPECT_EQ(ErrorOf([] { ContainerUrl("@keys.invalid/", ""); }).code, "usage");
}

TEST(ContainerUrl, IsPlainHttpOnlyOnThisMachine) {
  for (const char* url : {"https://keys.invalid/a", "http://127.0.0.2:81/a", "http://[::1]/",
                          "http://LOCALHOST/", "http://169.254.170.23/v1/credentials"}) {
    EXPECT_EQ(ContainerUrl("", url), url);
  }
  for (const char* url : {"http://keys.invalid/", "http://127.0.0.1.invalid/", "127.0.0.1",
                          "http://127.0.0.1@keys.invalid/", "file:///keys"}) {
    EXPECT_EQ(ErrorOf([&] { ContainerUrl("", url); }).code, "usage") << url;
  }
}

}  // namespace
}  // namespace rasterd
